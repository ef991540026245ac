"""Files, PIL images and arrays, as upright photos in a known RGB space."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from .._util.arrays import Array, frozen
from ..errors import LipshadeError, PhotoError, import_extra
from .decoders import Decoded, decode_file, decode_image
from .metadata import metadata_of
from .origins import origin_of
from .photo import Photo
from .pixels import checked_pixels
from .sources import FileSource, is_file_source, opened, path_of
from .tags import in_known_space

__all__ = ["Source", "checked_pixels", "decode_photo", "read_photo", "register_heic"]

type Source = FileSource | Image.Image | Array

# EXIF orientation: quarter turns anticlockwise, after a mirroring or not.
_UPRIGHTING = {2: (0, True), 3: (2, False), 4: (2, True), 5: (1, True), 6: (3, False), 7: (3, True), 8: (1, False)}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def read_photo(source: Source | Photo) -> Photo:
    """The result never shares memory with an array or image of the user's."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        return Photo(frozen(checked_pixels(source, copy=True)), *origin_of(source))
    if isinstance(source, Image.Image):
        name = getattr(source, "filename", None)
        with _refusing("the PIL image"):
            return _photo(decode_image(source), Path(os.fsdecode(name)).absolute() if name else None)
    if not is_file_source(source):
        raise PhotoError(
            f"a photo is a path, bytes, a binary file, a PIL image or a NumPy array, not {type(source).__name__}"
        )
    path = path_of(source)
    with _refusing(repr(str(path)) if path else "the photo's data"), opened(source) as file:
        return _photo(decode_file(file), path and path.absolute(), own=True)


def decode_photo(data: bytes, name: str) -> Photo:
    """From a file's bytes. `name` is for messages."""
    with _refusing(repr(name)), opened(data) as file:
        return _photo(decode_file(file), Path(name), own=True)


def register_heic() -> None:
    import_extra("pillow_heif", "heic", "HEIC").register_heif_opener()


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (LipshadeError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise PhotoError(f"{name} is empty, damaged or no picture; give a JPEG, PNG, WebP or TIFF") from error
    except Exception as error:  # decoders raise every kind for a damaged file
        detail = " ".join(str(error).split())
        fault = "damaged: it is cut short" if "truncated" in detail.lower() else f"damaged ({detail})"
        cause = getattr(error, "strerror", None) or f"the file is {fault}"
        raise PhotoError(f"cannot read {name}: {cause}") from error


def _photo(decoded: Decoded, path: Path | None, own: bool = False) -> Photo:
    """An image of our `own` is closed, to free its memory before the pixels are turned."""
    pixels, space = in_known_space(decoded.picture, decoded.info, decoded.tags)
    if own and isinstance(decoded.picture, Image.Image):
        decoded.picture.close()
    metadata = metadata_of(decoded.tags, decoded.info)
    turns, mirrored = _UPRIGHTING.get(decoded.tags.get(ExifTags.Base.Orientation, 1), (0, False))
    if mirrored and not decoded.upright:
        pixels = cv2.flip(pixels, 1)
    if turns and not decoded.upright:
        pixels = cv2.rotate(pixels, _TURNS[turns])
    if turns % 2 and metadata.dpi:
        metadata = metadata._replace(dpi=metadata.dpi[::-1])
    return Photo(frozen(pixels), space, path, metadata)
