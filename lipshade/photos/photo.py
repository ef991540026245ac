"""A decoded photo, and the crops that analysis takes from it."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from .._util.arrays import Array
from .metadata import NO_METADATA, Metadata
from .spaces import SRGB, RgbSpace

_HALVED_UP_TO = 8_000_000  # values; in a larger photo, skipping pixels is faster


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: Array
    """Upright H x W x 3 or 4, as uint8, uint16 or floats in 0..1."""
    space: RgbSpace = SRGB
    path: Path | None = None
    metadata: Metadata = NO_METADATA

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def view(self, affine: Array, size: tuple[int, int]) -> Array:
        """An 8-bit sRGB crop of `size`; `affine` takes photo coordinates to the crop's. Black beyond the photo."""
        pixels = self.pixels
        if scale_of(affine) < 1 / 1.9 and pixels.size <= _HALVED_UP_TO and min(self.size) > 1:
            pixels, affine = self._halved, rebased(affine, 0.5, 0.5, 2)
        return self.space.srgb8(np.ascontiguousarray(warp(pixels, affine, size)[..., :3]))

    @cached_property
    def _halved(self) -> Array:
        """Most views of a face start with this step, which costs more than all the rest."""
        return _half(self.pixels)


def transform(points: Array, affine: Array) -> Array:
    """... x 2 points through a 2 x 3 affine. Further coordinates are dropped."""
    return points[..., :2] @ affine[:, :2].T + affine[:, 2]


def scale_of(affine: Array) -> float:
    """By how much a 2 x 3 similarity enlarges."""
    return math.hypot(affine[0, 0], affine[0, 1])


def moved(landmarks: Array, affine: Array) -> Array:
    """`transform` for N x 3 points with a depth, which is scaled alike."""
    return np.column_stack([transform(landmarks, affine), landmarks[:, 2] * scale_of(affine)])


def rebased(affine: Array, left: float, top: float, step: float = 1) -> Array:
    """`affine`, for coordinates whose origin is at `left`, `top`, and whose unit is `step` pixels."""
    return np.array([[a * step, b * step, a * left + b * top + c] for a, b, c in affine.tolist()])


def similarity(centre: Array, width: float, roll: float, size: tuple[int, int]) -> Array:
    """The 2 x 3 affine from a window, `width` across and turned clockwise by `roll` radians, to a crop of `size`."""
    cos, sin, (x, y) = math.cos(roll) * size[0] / width, math.sin(roll) * size[0] / width, centre.tolist()
    return np.array(
        [[cos, sin, (size[0] - 1) / 2 - cos * x - sin * y], [-sin, cos, (size[1] - 1) / 2 + sin * x - cos * y]]
    )


def footprint(affine: Array, size: tuple[int, int], within: tuple[int, int], margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns of a picture of size `within` that a crop covers."""
    spans = []
    for (a, b, c), length in zip(cv2.invertAffineTransform(affine).tolist(), within):
        centre = (a * (size[0] - 1) + b * (size[1] - 1)) / 2 + c
        reach = (abs(a) * size[0] + abs(b) * size[1]) / 2 + margin
        start, stop = math.floor(centre - reach), math.ceil(centre + reach + 1)
        spans.append(slice(min(max(start, 0), length), min(max(stop, 0), length)))
    return spans[1], spans[0]


def _half(pixels: Array) -> Array:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    return cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def skipped(pixels: Array, step: int) -> Array:
    """Every `step`th row and column, from the first. NumPy would copy them five times slower."""
    rows, width = pixels[::step], pixels.shape[1] // step
    if step == 1 or not width or not len(rows):
        return rows[:, ::step]
    return cv2.resize(rows[:, : width * step], (width, len(rows)), interpolation=cv2.INTER_NEAREST)


def warp(pixels: Array, affine: Array, size: tuple[int, int]) -> Array:
    """`cv2.warpAffine` without aliasing, reading only the part of `pixels` that the crop covers."""
    shrink = 1 / scale_of(affine)
    rows, columns = footprint(affine, size, (pixels.shape[1], pixels.shape[0]), int(2 * shrink))
    # Skipping pixels first bounds the cost on huge photos; 16 or more are still averaged into each.
    skip = max(1, int(shrink / 6))
    part, step = skipped(pixels[rows, columns], skip), skip
    if not part.size:
        return np.zeros((size[1], size[0], *pixels.shape[2:]), pixels.dtype)
    while shrink / step > 1.9 and min(part.shape[:2]) > 1:
        part = _half(part)
        step *= 2
    middle = (step - skip) / 2  # of the pixels that were averaged into the first
    return cv2.warpAffine(part, rebased(affine, columns.start + middle, rows.start + middle, step), size)


def shrunk(pixels: Array, longest: int | None) -> Array:
    """H x W x C pixels, scaled down if a side is longer than `longest`."""
    if not longest or (scale := longest / max(pixels.shape[:2])) >= 1:
        return pixels
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
