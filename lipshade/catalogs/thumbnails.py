"""Small pictures for the index page, in a format that every browser shows."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from .._util.arrays import Array
from ..face.face import Box, Face
from ..photos.metadata import NO_METADATA
from ..photos.photo import shrunk
from .writing import PictureFolder

FOLDER = "thumbnails"
SIDE = 360
_QUALITY = 85
_SHOWN_BY_BROWSERS = (".jpg", ".jpeg", ".webp", ".avif")  # and compressed enough
_SMALL_PHOTO = 1024  # pixels on the longer side; its mouth is seldom larger than a thumbnail
_MARGIN = 1.1


def thumbnail_of(name: str) -> str:
    return f"{name.rpartition('.')[0]}.jpg"


def is_own_thumbnail(suffix: str, side: int) -> bool:
    return suffix in _SHOWN_BY_BROWSERS and side <= SIDE


def crops_are_own_thumbnails(suffix: str, size: int | None, photo: bytes) -> bool:
    """Whether mouths cropped from this file are so small that a thumbnail would only be a second copy."""
    if is_own_thumbnail(suffix, size or SIDE + 1):
        return True
    try:
        with Image.open(io.BytesIO(photo), formats=["JPEG", "PNG", "WEBP"]) as header:
            return suffix in _SHOWN_BY_BROWSERS and max(header.size) <= _SMALL_PHOTO
    except Exception:  # the worker that decodes it says what is wrong
        return False


class Thumbnails:
    """Writes them into `folder`: of whole pictures or, given a `face`, of its mouth with a little skin around it."""

    def __init__(self, folder: Path, face: Face | None = None) -> None:
        self._face = face
        self._folder = PictureFolder(folder, "jpg", _QUALITY, None, face._photo.metadata if face else NO_METADATA)
        if face:
            box = face.box
            half = max(box.right - box.left, box.bottom - box.top) * _MARGIN / 2
            centre = np.add(box[:2], box[2:]) / 2
            frame = Box(*np.floor(centre - half).clip(0).astype(int), *np.ceil(centre + half).astype(int))
            self._canvas, self._mouth = face._photo.pixels[frame.slices].copy(), box.within(frame).slices

    def write(self, name: str, picture: Array) -> None:
        """`picture` is a render of the face's box; or else 8-bit sRGB, whose transparent parts turn white."""
        if self._face:
            self._canvas[self._mouth] = picture
            picture = self._face._photo.space.srgb8(np.ascontiguousarray(shrunk(self._canvas, SIDE)[..., :3]))
        self._folder.write(thumbnail_of(name), shrunk(picture, SIDE))
