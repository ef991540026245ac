"""Outputs that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from .errors import LipshadeError

PathLike: TypeAlias = str | os.PathLike[str]


def refuse_overwriting(path: Path, inputs: Iterable[Path | None]) -> None:
    for source in inputs:
        with suppress(OSError, ValueError):  # a path that does not exist is nobody's input
            if source is not None and path.samefile(source):
                raise LipshadeError(f"{str(path)!r} is an input; choose another name for the output")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` once the block ends without error."""
    draft = path.parent / f".lipshade-{secrets.token_hex(8)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode & 0o777)  # a private file stays private
            yield file
        draft.replace(path)
    except (OSError, ValueError) as error:
        raise LipshadeError(f"cannot write {str(path)!r}: {getattr(error, 'strerror', None) or error}") from error
    finally:
        with suppress(OSError, ValueError):
            draft.unlink()


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise LipshadeError(f"cannot read {str(path)!r}: {getattr(error, 'strerror', None) or error}") from error
