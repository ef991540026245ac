"""Writing thousands of small files, for which `atomic_write` would take longer than making them does."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from . import drafts
from .files import atomic_write


class ManyFiles:
    """For one thread at a time. Each file appears whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Named as other drafts are, so that the next job removes one that a kill leaves.
        draft = folder / drafts.PATTERN.replace("*", secrets.token_hex(8))
        self._draft = str(draft) if isinstance(folder, Path) else None

    def write(self, name: str, content: bytes) -> None:
        if self._draft and not os.path.lexists(target := f"{self._folder}{os.sep}{name}"):
            with suppress(OSError, ValueError):
                with open(self._draft, "xb") as draft:  # noqa: PTH123
                    draft.write(content)
                return os.rename(self._draft, target)  # noqa: PTH104
        # This makes the folder, keeps a replaced file's permissions, and says what went wrong.
        with atomic_write(self._folder / name) as file:
            file.write(content)
