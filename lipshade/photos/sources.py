"""Paths, bytes and file objects as open files, and the format that a file's first bytes show."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

from .._util.files import PathLike
from ..errors import PhotoError

type FileSource = PathLike | bytes | bytearray | memoryview | IO[bytes]

MAX_STREAM = 2_000_000_000  # bytes; the largest photo, uncompressed at 16 bits with alpha, has 1.6 GB
HEAD = 64  # bytes that tell a format
# Photo formats only, by Pillow's names: some of its others, such as EPS, run programs.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....)+?avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "BMP": rb"BM.{13}\0\0\0",
    "GIF": rb"GIF8[79]a",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PPM": rb"P[1-6f]\s+[#\d]",
}


def format_in(head: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


def is_file_source(source: object) -> bool:
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(source, "read")


def path_of(source: Any) -> Path | None:
    """The file on disk behind a path or a file object. An upload's or an archive member's name is no such file."""
    if isinstance(source, str | os.PathLike):
        return Path(source)
    with suppress(AttributeError, OSError, TypeError, ValueError):
        if os.path.samestat((path := Path(os.fsdecode(source.name))).stat(), os.fstat(source.fileno())):
            return path
    return None


@contextmanager
def opened(source: Any) -> Iterator[BinaryIO]:
    """A file that can seek, at its start. The user's own file object stays open."""
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            yield file if file.seekable() else _copy(file)
    else:
        yield _copy(source) if hasattr(source, "read") else io.BytesIO(source)


def _copy(file: Any) -> io.BytesIO:
    if isinstance(file, io.TextIOBase):
        raise PhotoError("the file is open as text; open it with mode 'rb'")
    if getattr(file, "closed", False) or (isinstance(file, io.IOBase) and not file.readable()):
        raise PhotoError("the file is not open for reading; open it with mode 'rb'")
    with suppress(AttributeError, OSError):  # a stream is read from where it stands
        file.seek(0)
    copy = io.BytesIO()
    while block := file.read(1 << 20):
        copy.write(block)
        if copy.tell() > MAX_STREAM:
            raise PhotoError(f"the file is past the limit of {MAX_STREAM // 10**9} GB; give its path")
    copy.seek(0)
    return copy
