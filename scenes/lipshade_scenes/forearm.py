"""A forearm with strokes of lipstick across it. It lies along x, y is up, and a unit is about 2.5 cm."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.ops import Array, lerp, smoothstep

HALF_WIDTH = 1.42
"""Of the arm, where it is widest."""
_TABLE, _CELL = 512, 6  # texels of the noise's table, and of one of its blobs


class Skin(NamedTuple):
    """Each field is H x W."""

    height: Array
    inside: Array
    """Positive within the outline, and near it about the distance to it."""
    relief: Array
    """Furrows and pores: about -1 at their bottom, and 0 on the plateaus between them."""
    melanin: Array
    """With `blood`, how much more there is than on average, in standard deviations."""
    blood: Array


class Stroke(NamedTuple):
    """Each field is H x W."""

    depth: Array
    """How much lipstick lies here: 0 on bare skin, and 1 where the bullet pressed evenly."""
    height: Array
    along: Array
    """With `across`, coordinates in -1..1, as on lips."""
    across: Array


@cache
def _noise_table() -> Array:
    """Smooth noise of unit variance, which tiles."""
    white = np.random.default_rng(0).normal(size=(_TABLE, _TABLE))
    frequency = np.hypot(np.fft.fftfreq(_TABLE)[:, None], np.fft.rfftfreq(_TABLE)) * _CELL
    table = np.fft.irfft2(np.fft.rfft2(white) * np.exp(-8 * frequency**2))
    return (table / table.std()).astype(np.float32)


def _noise(x: Array, y: Array, seed: int) -> Array:
    """Of unit variance, with blobs about 1 wide. It is the same at any resolution."""
    start = np.random.default_rng(seed).uniform(0, _TABLE, 2).tolist()
    columns, rows = (np.float32((t * _CELL + offset) % _TABLE) for t, offset in zip((x, y), start))
    return cv2.remap(_noise_table(), columns, rows, cv2.INTER_CUBIC, None, cv2.BORDER_WRAP)


def _plateaus(x: Array, y: Array) -> Array:
    """0 in the furrows between cells about 1 wide, rising to 1 within them (Worley 1996)."""
    seeds = np.random.default_rng(1).random((2, _TABLE * _TABLE), np.float32)
    column, row = np.floor(x - 0.5), np.floor(y - 0.5)
    nearest = second = np.full_like(x, 9)
    for right, down in (0, 0), (0, 1), (1, 0), (1, 1):
        cell = ((row + down) % _TABLE * _TABLE + (column + right) % _TABLE).astype(np.intp)
        distance = np.hypot(
            *(t - at - 0.15 - 0.7 * seed[cell] for t, at, seed in zip((x, y), (column + right, row + down), seeds))
        )
        nearest, second = np.minimum(nearest, distance), np.minimum(second, np.maximum(nearest, distance))
    return smoothstep(-0.05, 0.5, second - nearest)


def skin(x: Array, y: Array, toward_wrist: Array | float = 0.0) -> Skin:
    """`toward_wrist` runs from 0 near the elbow to 1, and narrows the arm."""
    half_width = HALF_WIDTH * lerp(1, 0.84, smoothstep(-0.15, 1.1, toward_wrist))
    side = (y / half_width).clip(-1, 1)
    section = np.sqrt((1 - side * side).clip(1e-4))
    muscles = 0.012 * np.sin(3.1 * side + 0.5 * x + 1) + 0.006 * np.sin(5.3 * side - 0.8 * x)
    around = lerp(side, np.arcsin(side), 0.6) * half_width  # so that the texture is foreshortened towards the edges

    # Skin is cut into diamonds, which are longer across the arm than along it.
    u, v = (t + 0.35 * _noise(x * 20, around * 20, seed) for t, seed in ((x * 54, 1), (around * 38, 2)))
    furrows = (1 - _plateaus(0.8 * u + 0.6 * v, 0.8 * v - 0.6 * u)) * (0.75 + 0.2 * _noise(x * 16, around * 9, 5))
    pores = smoothstep(1.7, 2.8, _noise(x * 36, around * 36, 3))
    relief = 0.13 * _noise(x * 60, around * 60, 4) + 0.1 * _noise(x * 22, around * 7, 9) - furrows - 0.55 * pores
    freckles = smoothstep(2.7, 3.7, _noise(x * 13, around * 13, 6))
    melanin = sum(weight * _noise(x * n, around * n, n) for n, weight in ((2, 0.3), (7, 0.2), (19, 0.3), (48, 0.6)))
    blood = sum(weight * _noise(x * n * 0.7, around * n, n) for n, weight in ((3, 0.5), (10, 0.45), (25, 0.5)))
    height = 0.7 * half_width * section + muscles * section
    return Skin(height, half_width - np.abs(y), relief, melanin + 4 * freckles + 1.8 * pores, blood + 1.2 * pores)


def stroke(x: Array, y: Array, relief: Array, half_width: float, lean: float, seed: int = 0) -> Stroke:
    """One swipe down the arm at x = 0: a rounded start, streaks, and a tail that only the skin's plateaus catch."""
    u = -(y + lean * x) / (1 + lean**2) ** 0.5  # from the start to the tail
    v = (x - lean * y) / (1 + lean**2) ** 0.5 + 0.07 * (u * u - 0.3)
    start, end, seed = -0.8 - 0.1 * lean, 0.78 + 0.2 * lean, 100 + 10 * seed
    width = half_width * (1 - 0.07 * u + 0.018 * _noise(u * 2.5, np.sign(v) * 9, seed))
    across = v / width
    streaks = 0.75 * _noise(u * 0.6, v * 17, seed + 1) + 0.6 * _noise(u * 1.3, v * 55, seed + 2)
    side = width - np.hypot(v, 1.25 * (start + width / 1.25 - u).clip(0))
    pressure = smoothstep(0.06, -0.5, u - end + 0.17 * across**2 - 0.035 * streaks)
    edge = smoothstep(-0.012, 0.035, side + 0.009 * relief + 0.002 * _noise(x * 30, y * 30, seed + 3))
    # A light touch leaves the furrows bare, and a firm one fills them.
    caught = smoothstep(0.0, 0.55, pressure * 1.25 + (0.42 * relief - 0.05) * (1 - pressure))
    heaped = np.exp(-(((side - 0.05) / 0.035) ** 2)) * pressure
    depth = edge * caught * (lerp(0.3, 1, pressure) * (1 + 0.14 * streaks - 0.12 * (relief + 0.35)) + 0.2 * heaped)
    height = edge * pressure * (0.003 + 0.0015 * heaped + 0.0007 * streaks + 0.0008 * _noise(x * 9, y * 9, seed + 4))
    height = height + 0.014 * smoothstep(0, width, side) * pressure
    along = (2 * (u - start) / (end - start) - 1).clip(-1, 1)
    return Stroke(depth.clip(0), height, along, across.clip(-1, 1))
