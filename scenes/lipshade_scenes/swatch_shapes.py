"""Swatches as height fields over the square -1..1, x to the right and y up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lipshade_kernels.ops import Array, lerp, smoothstep


class Relief(NamedTuple):
    """Each field is H x W."""

    height: Array
    inside: Array
    """Positive within the outline, and near it about the distance to it."""
    along: Array
    """With `across`, coordinates on the surface in -1..1, as on real lips."""
    across: Array
    texture: Array
    """Fine height, of which a wet film fills some."""
    shading: Array
    """Shadows that the normals do not explain."""
    depth: Array | None = None
    """How much product lies here, where 1 is usual. None if the shape is solid, and nothing shows through it."""


def _waves(x: Array, y: Array, frequency: tuple[float, float], seed: int, count: int = 9) -> Array:
    """Seeded noise of unit variance that is the same at any resolution."""
    rng = np.random.default_rng(seed)
    terms = zip((rng.normal(0, 1, (count, 2)) * frequency).tolist(), rng.uniform(0, 6.28, count).tolist())
    return sum(np.sin(a * x + b * y + phase) for (a, b), phase in terms) * (2 / count) ** 0.5


def _dome(t: Array) -> Array:
    """A half circle over -1..1."""
    return np.sqrt((1 - t * t).clip(1e-5))


def sphere(x: Array, y: Array) -> Relief:
    radius = np.hypot(x, y)
    flat = np.zeros_like(radius)
    return Relief(0.9 * _dome(radius / 0.9), 0.9 - radius, x / 0.9, y / -0.9, flat, flat + 1)


def smear(x: Array, y: Array) -> Relief:
    """One stroke of the bullet: a rounded, heaped start, ridged sides, streaks, and a tail that runs dry."""
    u, v = (0.85 * x + 0.53 * y) / 1.02, 0.85 * y - 0.53 * x
    v = v + 0.075 * np.sin(2.6 * u + 0.3)
    half_width = 0.4 - 0.07 * u + 0.004 * _waves(u, v, (9, 2), 1)
    across = v / half_width
    streaks = _waves(u, across, (0.7, 13), 2) + 0.35 * _waves(u, across, (1.5, 42), 3)
    side = half_width - np.hypot(v, (-0.52 - u).clip(0))
    tail = 0.86 - 0.28 * across**2 + 0.035 * _waves(u, across, (0.3, 8), 4) + 0.01 * streaks - u
    inside = np.minimum(side, 0.5 * tail)
    thickness = smoothstep(-0.1, 0.75, tail)
    ridge = np.exp(-(((side - 0.055) / 0.06) ** 2)) * (1 + 0.2 * _waves(u, v, (4, 4), 5))
    body = _dome(1 - (side / 0.07).clip(0, 1)) * (0.03 + 0.035 * ridge) + 0.085 * smoothstep(0, 0.45, side) * (
        1 + 0.3 * np.sin(4 * u + 3.3)
    )
    texture = 0.0021 * streaks * smoothstep(0.02, 0.14, side) * lerp(0.35, 1, smoothstep(-0.8, 0.3, u))
    shading = lerp(0.8, 1, smoothstep(0, 0.04, side))
    depth = (0.8 + 0.9 * ridge + 0.45 * smoothstep(-0.2, -0.8, u)) * lerp(0.5, 1, thickness) + 55 * texture
    return Relief(body * thickness, inside, u.clip(-1, 1), across.clip(-1, 1), texture, shading, depth.clip(0.3))


def lips(x: Array, y: Array) -> Relief:
    along = (x / 0.95).clip(-1, 1)
    taper, bump = 1 - along * along, np.exp(-((along / 0.17) ** 2))
    line = 0.05 + 0.03 * taper * (1 - np.cos(7.5 * along)) / 2 - 0.025 * bump - 0.02 * taper
    top = 0.05 + 0.42 * taper**1.25 - 0.085 * np.exp(-np.hypot(along, 0.035) / 0.1) * 1.45
    bottom = 0.05 - 0.5 * taper**0.95 * (1 + 0.22 * along**2)
    upper = y > line
    span = np.where(upper, top - line, line - bottom).clip(1e-3)
    across = ((line - y) / span).clip(-1, 1)
    t = np.abs(across)
    # Each lip is a roll that meets the other steeply and the skin gently.
    roll = (
        span * np.where(upper, 0.42, 0.44) * _dome((t - 0.53) / 0.53) * np.where(upper, 0.8 + 0.35 * t, 1.05 - 0.15 * t)
    )
    lobes = 0.018 * t * (1 - t) * 4 * np.where(upper, bump, -0.5 * bump) * taper
    fanned = along / (1 + 0.22 * t * taper)
    furrows = _waves(fanned, across, (42, 1.6), 6, 14) + 0.5 * _waves(fanned, across, (105, 4), 7, 14)
    texture = (
        0.0012
        * (furrows - 0.3 * furrows**2 + 0.25 * _waves(x, y, (70, 70), 8))
        * smoothstep(1.15, 0.45, t)
        * taper**0.5
    )
    inside = np.minimum(np.minimum(top - y, y - bottom) * 0.85, 0.95 - np.abs(x))
    shading = lerp(0.08, 1, 1 - np.exp(-np.abs(y - line) / np.where(upper, 0.03, 0.035))) * lerp(0.55, 1, taper**0.5)
    return Relief(0.33 * taper + roll + lobes, inside, along, across, texture, shading * (1.12 + 40 * texture))


SHAPES: dict[str, Callable[[Array, Array], Relief]] = {"smear": smear, "sphere": sphere, "lips": lips}
