"""Writing many small pictures into a folder that the job has locked."""

import io
import os
import secrets
from contextlib import suppress
from pathlib import Path

from PIL import Image

from .._util import drafts
from .._util.arrays import Array
from ..photos.metadata import NO_METADATA, Metadata
from ..photos.write import encode_picture, format_named, write_picture


class PictureFolder:
    """Like `write_picture`, each file appears whole or not at all. But that takes longer than encoding a mouth does."""

    def __init__(self, folder: Path, quality: int, icc: bytes | None = None, metadata: Metadata = NO_METADATA) -> None:
        self._folder, self._settings = folder, (icc, quality, metadata)
        # Named as other drafts are, so that the next job removes one that a kill leaves.
        draft = folder / drafts.PATTERN.replace("*", secrets.token_hex(8))
        self._draft = str(draft) if isinstance(folder, Path) else None

    def write(self, name: str, picture: Array | Image.Image) -> None:
        if self._draft and not os.path.lexists(target := f"{self._folder}{os.sep}{name}"):
            with suppress(OSError, ValueError):
                encode_picture(picture, encoded := io.BytesIO(), format_named(name.rpartition(".")[2]), *self._settings)
                with open(self._draft, "xb") as file:  # noqa: PTH123
                    file.write(encoded.getbuffer())
                os.rename(self._draft, target)  # noqa: PTH104
                return
        # This makes the folder, keeps a replaced file's permissions, and says what went wrong.
        write_picture(picture, self._folder / name, *self._settings)
