"""Pictures that hold no mouth, though some of their shapes and colours are a mouth's."""

import cv2
import numpy as np
from numpy.random import Generator

from lipshade_kernels.ops import lerp

from ..._util.arrays import Array, floats, to_unit
from .camera import pixel_grid, smooth_noise
from .occluders import plain, scrap

_LETTERS = list("abcdeghimnorsuvwABDEMOSUW0389 =-()")


def clutter(rng: Generator, heads: Array, side: int) -> Array:
    """`side` x `side` sRGB in 0..1: shapes laid over one another (the dead leaves of Lee et al. 2001)."""
    shape = (side, side, 3)

    def filling() -> Array:
        if (kind := rng.random()) < 0.45:
            return plain(rng, shape)
        if kind < 0.8:
            return scrap(rng, heads[rng.integers(len(heads))], shape, skin=kind < 0.62)
        return plain(rng, shape) * np.exp(0.35 * smooth_noise(rng, (side, side, 1), int(rng.integers(8, side // 2))))

    picture = filling() if rng.random() < 0.75 else np.ones(shape, np.float32)
    for _ in range(int(np.exp(rng.uniform(1, 3.6)))):
        coverage = cv2.GaussianBlur(_shape(rng, side), (0, 0), rng.uniform(0.3, 1.2))
        relief = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(1, 3))
        slope = np.roll(relief, rng.integers(-2, 3, 2).tolist(), (0, 1)) - relief
        picture = lerp(picture, filling(), coverage[..., None]) * (1 + rng.uniform(0, 1.2) * slope[..., None])
    return floats(picture.clip(0, 1))


def _shape(rng: Generator, side: int) -> Array:
    """The coverage of a petal, an oval, a polygon, a stroke or some writing."""
    canvas, centre, size = np.zeros((side, side), np.uint8), rng.uniform(0, side, 2), np.exp(rng.normal(2.7, 0.5))
    if (kind := rng.random()) < 0.55:
        x, y = (axis - at for axis, at in zip(pixel_grid(canvas.shape), centre))
        turn = rng.normal(0, 0.7)
        along, off = (x * np.cos(turn) + y * np.sin(turn)) / size, y * np.cos(turn) - x * np.sin(turn)
        half = size * rng.uniform(0.15, 0.9) * (1 - along**2).clip(0) ** rng.uniform(0.4, 1.3)
        return floats((half - np.abs(off + size * rng.normal(0, 0.15) * along**2)).clip(0, 1))
    points = np.rint(centre + rng.normal(0, size, (int(rng.integers(3, 7)), 2))).astype(np.int32)
    if kind < 0.72:
        cv2.fillPoly(canvas, [points], 255, cv2.LINE_AA)
    elif kind < 0.9:
        cv2.polylines(canvas, [points], False, 255, int(rng.integers(1, 9)), cv2.LINE_AA)
    else:
        cv2.putText(canvas, "".join(rng.choice(_LETTERS, 6)), points[0], 0, size / 22, 255, int(rng.integers(1, 3)))
    return to_unit(canvas)
