"""Paths, and outputs that appear whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import LipshadeError, import_extra
from . import drafts

type PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """Absolute, so that it means the same to a worker. A URL gives fsspec's stand-in for a `Path`."""
    if "://" not in str(path):
        return Path(path).resolve()
    upath = import_extra("upath", "cluster", "a URL")
    try:
        return upath.UPath(path)
    except (ImportError, ValueError) as error:
        raise LipshadeError(f"cannot use {str(path)!r}: {error}") from error


def _destination(path: Path) -> Path:
    """Where writing to `path` lands. The system cannot follow `nodir/..` until that folder has been made."""
    return Path(os.path.realpath(path.parent), path.name) if isinstance(path, Path) else path


def _identity(path: Path) -> object:
    """The same for every link to a file. None if there is no such file."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return (status.st_dev, status.st_ino) if isinstance(path, Path) else str(path)
    return None


def refuse_overwriting(outputs: Path | list[Path], inputs: Iterable[Path | None]) -> None:
    sources = {_identity(source) for source in inputs if source is not None} - {None}
    for path in outputs if isinstance(outputs, list) else [outputs]:
        if sources and _identity(_destination(path)) in sources:
            raise LipshadeError(f"{str(path)!r} is an input; choose another name for the output")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` once the block ends without error. Drafts that killed runs left beside it go."""
    try:
        target, local = _destination(path), isinstance(path, Path)
        target.parent.mkdir(parents=True, exist_ok=True)
        if replacing := local and target.exists():
            if not target.is_file():
                raise OSError("it is a directory or a device; name a file")
            permissions = target.stat().st_mode & 0o777
        if local:
            drafts.sweep(target.parent)
        with drafts.new_draft(target.parent) as (draft, file):
            with file:
                if replacing:
                    draft.chmod(permissions | 0o600)  # a private file stays private
                yield file
            if replacing:
                draft.chmod(permissions)
            draft.replace(target) if local else path.fs.mv(draft.path, path.path)  # type: ignore[attr-defined]
    except (OSError, ValueError) as error:
        raise LipshadeError(f"cannot write {str(path)!r}: {getattr(error, 'strerror', None) or error}") from error


def remove_drafts(folder: Path) -> None:
    """Those that killed runs left, in `folder` and below. A live run's stay."""
    drafts.remove_abandoned(folder.rglob(drafts.PATTERN) if folder.is_dir() else ())


def stamps(files: Iterable[Path]) -> str:
    """Changes when any of the files does."""
    return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise LipshadeError(f"cannot read {str(path)!r}: {getattr(error, 'strerror', None) or error}") from error
