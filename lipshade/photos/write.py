"""Encoding pictures, with a colour profile, credits and resolution, and no other metadata."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image, PngImagePlugin
from PIL.ExifTags import Base

from .._util.arrays import Array, from_unit
from .._util.files import atomic_write
from ..errors import PhotoError, import_extra, unknown_name, whole_number
from .jpegs import Jpegs, is_plain
from .metadata import NO_METADATA, Metadata
from .read import register_heic

SUFFIXES = {
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif"), "JPEG"),
    ".png": "PNG",
    ".webp": "WEBP",
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    ".avif": "AVIF",
    **dict.fromkeys((".heic", ".heif", ".hif"), "HEIF"),
}
_LARGE = 1 << 20  # values


def format_of(path: Path) -> str:
    """Pillow's name for the format that the suffix names."""
    if path.suffix.lower() not in SUFFIXES:
        raise PhotoError(f"cannot tell what format {str(path)!r} should be; end it with one of {', '.join(SUFFIXES)}")
    return format_named(path.suffix)


def format_named(word: str) -> str:
    """Pillow's name for "jpg", ".png", "WebP" and the like."""
    if (name := SUFFIXES.get(f".{word.lower().removeprefix('.')}")) is None:
        raise unknown_name("format", word, (suffix[1:] for suffix in SUFFIXES))
    if name == "HEIF":
        register_heic()
    return name


def write_picture(
    pixels: Array | Image.Image, path: Path, icc: bytes | None, quality: int, metadata: Metadata = NO_METADATA
) -> None:
    name = format_of(path)
    quality = whole_number("quality", quality, 1, 100)
    with atomic_write(path) as file:
        encode_picture(pixels, file, name, icc, quality, metadata)


def encode_picture(
    pixels: Array | Image.Image,
    file: BinaryIO,
    name: str,
    icc: bytes | None,
    quality: int,
    metadata: Metadata = NO_METADATA,
) -> None:
    """H x W x 3 or 4 pixels in the format that Pillow calls `name`.

    Of 16 bits, PNG and TIFF keep all, and HEIC 10. Floats are written as 8.
    """
    extras: dict[str, Any] = {"icc_profile": icc} if icc else {}
    if metadata != NO_METADATA:
        extras["exif"] = metadata.exif().tobytes()
    if isinstance(pixels, Image.Image):
        picture = pixels
    elif name == "JPEG" and pixels.size > _LARGE and is_plain(pixels):
        file.write(jpegs_with(icc, quality, metadata).in_bands(pixels))
        return None
    elif pixels.dtype == np.uint16 and name == "PNG":
        return _write_deep_png(pixels, file, icc, metadata)
    elif pixels.dtype == np.uint16 and name == "HEIF":
        return _write_deep_heic(pixels, file, quality=quality, chroma=444, **extras)
    elif pixels.dtype == np.uint16 and name == "TIFF":
        return _write_deep_tiff(pixels, file, icc, metadata)
    elif pixels.dtype == np.uint16:
        picture = Image.fromarray(cv2.convertScaleAbs(pixels, alpha=1 / 257))
    else:
        picture = Image.fromarray(pixels if pixels.dtype == np.uint8 else from_unit(pixels))
    if name == "JPEG" and picture.mode == "RGBA":
        picture, layer = Image.new("RGB", picture.size, "white"), picture
        picture.paste(layer, mask=layer)
    if metadata.dpi:
        extras["dpi"] = metadata.dpi
    # Chroma is kept whole: halving it would smear the edge of a saturated lip.
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": quality, "subsampling": "4:4:4"},
        "PNG": {"compress_level": 3, "pnginfo": _png_text(metadata)},
        "WEBP": {"quality": quality, "exact": True},
        "TIFF": {"exif": metadata.exif()},  # given as bytes, its text would be reduced to ASCII
        "AVIF": {"quality": quality, "subsampling": "4:4:4"},
        "HEIF": {"quality": quality, "chroma": 444},
    }
    with _as_os_error():
        picture.save(file, name, **extras | options[name])


def jpegs_with(icc: bytes | None, quality: int, metadata: Metadata) -> Jpegs:
    encode_picture(np.zeros((1, 1, 3), np.uint8), sample := io.BytesIO(), "JPEG", icc, quality, metadata)
    return Jpegs(sample.getvalue(), quality)


@contextmanager
def _as_os_error() -> Iterator[None]:
    """The AVIF and HEIC encoders raise `RuntimeError`, such as for a picture that is too wide."""
    try:
        yield
    except RuntimeError as error:
        raise OSError(" ".join(str(error).split())) from error


def _png_text(metadata: Metadata) -> PngImagePlugin.PngInfo:
    """Beside EXIF, which many readers of PNG pass over. Text that is not UTF-8 is left to EXIF."""
    text = PngImagePlugin.PngInfo()
    for key, value in ("Author", metadata.artist), ("Copyright", metadata.copyright):
        with suppress(UnicodeDecodeError):
            if value:
                text.add_text(key, value.replace(b"\0", b" ").decode())
    return text


def _write_deep_heic(pixels: Array, file: BinaryIO, **options: Any) -> None:
    mode = "RGB;16" if pixels.shape[2] == 3 else "RGBA;16"
    with _as_os_error():
        import_extra("pillow_heif", "heic", "HEIC").encode(mode, pixels.shape[1::-1], pixels.tobytes(), file, **options)


def _write_deep_tiff(pixels: Array, file: BinaryIO, icc: bytes | None, metadata: Metadata) -> None:
    import tifffile

    texts = {Base.Artist: metadata.artist, Base.Copyright: metadata.copyright}
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb",
        iccprofile=icc,
        metadata=None,
        resolution=metadata.dpi,
        extratags=[(int(tag), "s", 0, text, True) for tag, text in texts.items() if text],
    )


def _write_deep_png(pixels: Array, file: BinaryIO, icc: bytes | None, metadata: Metadata) -> None:
    """Pillow has no 16-bit colour."""

    def chunk(kind: bytes, body: bytes) -> None:
        file.write(struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)))

    # OpenCV would hold two more copies of the picture, so the PNG is streamed (ISO/IEC 15948, sections 9 and 11).
    height, width, channels = pixels.shape
    file.write(b"\x89PNG\r\n\x1a\n")
    chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, 2 if channels == 3 else 6, 0, 0, 0))
    if icc:
        chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(icc))
    if metadata.dpi:
        chunk(b"pHYs", struct.pack(">IIB", *(round(dpi / 0.0254) for dpi in metadata.dpi), 1))
    if metadata != NO_METADATA:
        chunk(b"eXIf", metadata.exif().tobytes().removeprefix(b"Exif\0\0"))
    for kind, body, _ in _png_text(metadata).chunks:
        chunk(kind, body)
    stream = zlib.compressobj(1)
    for top in range(0, height, 64):
        rows = pixels[top : top + 64].astype(">u2").view(np.uint8)
        filtered = np.diff(rows, axis=1, prepend=np.uint8(0)).reshape(len(rows), -1)
        chunk(b"IDAT", stream.compress(np.pad(filtered, ((0, 0), (1, 0)), constant_values=1).tobytes()))  # 1 is Sub
    chunk(b"IDAT", stream.flush())
    chunk(b"IEND", b"")
