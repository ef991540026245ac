"""Small helpers for the NumPy arrays that pictures are held in."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

type Array = NDArray[Any]


def white_of(dtype: DTypeLike) -> int:
    """The value of full intensity: the largest integer, or 1 for floats."""
    kind = np.dtype(dtype)
    return (1 << 8 * kind.itemsize) - 1 if kind.kind == "u" else 1


def floats(values: ArrayLike) -> Array:
    return np.asarray(values, np.float32)


def to_unit(pixels: Array) -> Array:
    """As float32 in 0..1."""
    return np.multiply(pixels, 1 / white_of(pixels.dtype), dtype=np.float32)


def from_unit(values: Array, dtype: DTypeLike = np.uint8) -> Array:
    """Values in 0..1, clipped and rounded to `dtype`."""
    white = white_of(dtype)
    return (values.clip(0, 1) * white + (0.5 if white > 1 else 0)).astype(dtype)


def median(values: Array) -> Array:
    """Along the first axis, without the tens of microseconds that `np.median` takes to start."""
    ordered = np.sort(values, axis=0)
    return ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2  # their sum could overflow 8 bits


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
