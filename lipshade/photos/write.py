"""Encoding pictures, with a colour profile and no other metadata."""

from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image

from ..arrays import Array, from_unit
from ..errors import PhotoError, whole_number
from ..files import atomic_write
from .read import register_heic

SUFFIXES = {
    **dict.fromkeys((".jpg", ".jpeg"), "JPEG"),
    ".png": "PNG",
    ".webp": "WEBP",
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    ".avif": "AVIF",
    **dict.fromkeys((".heic", ".heif"), "HEIF"),
}


def format_of(path: Path) -> str:
    if (name := SUFFIXES.get(path.suffix.lower())) is None:
        raise PhotoError(f"cannot tell what format {str(path)!r} should be; end it with one of {', '.join(SUFFIXES)}")
    if name == "HEIF":
        register_heic()
    return name


def write_picture(pixels: Array, path: Path, icc: bytes | None, quality: int) -> None:
    """PNG and TIFF keep 16 bits. Floats are written as 8."""
    name = format_of(path)
    quality = whole_number("quality", quality, 1, 100)
    with atomic_write(path) as file:
        if pixels.dtype == np.uint16 and name in ("PNG", "TIFF"):
            _write_deep(pixels, file, name, icc)
            return
        if pixels.dtype != np.uint8:
            pixels = cv2.convertScaleAbs(pixels, alpha=1 / 257) if pixels.dtype == np.uint16 else from_unit(pixels)
        picture = Image.fromarray(pixels)
        if name == "JPEG" and picture.mode == "RGBA":
            picture, layer = Image.new("RGB", picture.size, "white"), picture
            picture.paste(layer, mask=layer)
        # Chroma is kept whole: halving it would smear the edge of a saturated lip.
        options: dict[str, dict[str, Any]] = {
            "JPEG": {"quality": quality, "subsampling": "4:4:4"},
            "PNG": {"compress_level": 3},
            "WEBP": {"quality": quality, "exact": True},
            "TIFF": {},
            "AVIF": {"quality": quality, "subsampling": "4:4:4"},
            "HEIF": {"quality": quality, "chroma": 444},
        }
        picture.save(file, name, **options[name], **({"icc_profile": icc} if icc else {}))


def _write_deep(pixels: Array, file: BinaryIO, name: str, icc: bytes | None) -> None:
    """Pillow has no 16-bit colour."""
    if name == "TIFF":
        import tifffile

        tifffile.imwrite(file, pixels, photometric="rgb", iccprofile=icc, metadata=None)
        return
    swapped = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    kinds, profiles = ([cv2.IMAGE_METADATA_ICCP], [np.frombuffer(icc, np.uint8)]) if icc else ([], [])
    file.write(cv2.imencodeWithMetadata(".png", swapped, kinds, profiles)[1])
