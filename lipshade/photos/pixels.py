"""Arrays of pixels, checked and brought to one layout."""

from typing import Any

import numpy as np

from .._util.arrays import Array, from_unit
from ..errors import PhotoError

MAX_PIXELS = 200_000_000


def checked_pixels(array: Array, copy: bool = False) -> Array:
    """`array` as contiguous H x W x 3 or 4, or a refusal."""
    dtype = checked_type(array)
    if (channels := np.atleast_3d(array).shape[2]) < 3:
        array, copy = np.atleast_3d(array).take([0, 0, 0, 1][: channels + 2], axis=2), False
    return np.array(array, dtype, order="C", copy=copy or None)


def checked_type(array: Array) -> np.dtype[Any]:
    """The type in which to keep these pixels. Refuses an array that is no picture."""
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or not 1 <= channels <= 4 or not array.size:
        raise PhotoError(f"an array of shape {array.shape} is no picture; give height x width x 1 to 4 channels")
    check_size(array.shape[1], array.shape[0])
    dtype = array.dtype.newbyteorder("=")
    if dtype.kind == "f":
        low, high = array.min(), array.max()
        if not np.isfinite([low, high]).all():
            raise PhotoError("the picture has NaN or infinite pixels; give values in 0..1")
        if low < -0.25 or high > 1.25:  # resampling overshoots a little
            raise PhotoError(f"float pixels lie in 0..1, not {low:g}..{high:g}; scale them, or convert to uint8")
        dtype = np.promote_types(dtype, np.float32)
    elif dtype not in (np.uint8, np.uint16):
        raise PhotoError(f"pixels of type {dtype} have no known range; give uint8, uint16, or floats in 0..1")
    return dtype


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PhotoError(f"{width} x {height} is past the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")


def unpremultiplied(pixels: Array) -> Array:
    """H x W x 4 unsigned pixels with straight alpha."""
    result = pixels.copy()
    for row in result:  # by rows, so that a large photo's floats stay small
        row[:, :3] = from_unit(row[:, :3] / np.maximum(row[:, 3:], 1), pixels.dtype)
    return result


def widened(samples: Array, bits: int) -> Array:
    """10- or 12-bit samples at the full scale of uint16, by repeating their top bits below."""
    return (samples << (16 - bits)) | (samples >> (2 * bits - 16))
