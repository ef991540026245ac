"""What all swatches share: the studio's light, the grid of pixels, and running the shader on a height field."""

from collections.abc import Sequence

import cv2
import numpy as np

from lipshade_kernels.material import Features
from lipshade_kernels.ops import normalize
from lipshade_kernels.program import Program

from .._util.arrays import Array, floats
from ..face.lips.relief import flakes, zones
from ..light import Light
from ..lipstick import Lipstick
from ..photos.spaces import SRGB
from ..rendering.backend import get_backend
from ..rendering.uniforms import features_of, lighting_values, material_values

STUDIO = Light(
    [(-0.42, 0.58, 0.7), (0.75, 0.1, 0.65), (0.1, -0.6, 0.8)], [0.74, 0.16, 0.06], [0.24, 0.2, 0.3], ambient=0.27
)
"""A soft box above and to the left, a fill and a reflector."""
_LEAST_DRAWN = 384


def drawn_size(size: int) -> int:
    """Small swatches are drawn larger and shrunk, since a highlight may be narrower than their pixels."""
    return size * -(-_LEAST_DRAWN // size)


def shrink(picture: Array, size: tuple[int, int], translucent: bool = False) -> Array:
    """Of 8-bit RGBA. In a `translucent` picture each pixel counts by its alpha, or small glints would turn grey."""
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    if translucent and picture.shape != small.shape:
        weight = picture[..., 3] + np.float32(0.01)
        total = cv2.resize(weight, size, interpolation=cv2.INTER_AREA)
        for n in range(3):
            small[..., n] = cv2.resize(picture[..., n] * weight, size, interpolation=cv2.INTER_AREA) / total + 0.5
    return small


def axis(size: int, start: int, stop: int) -> Array:
    """The centres of pixels `start` to `stop`, of `size` that span -1..1."""
    return (np.arange(start, stop, dtype=np.float32) + 0.5) * (2 / size) - 1


def coverage(inside: Array, pitch: float) -> Array:
    """From the distance within an outline, the share of each pixel, `pitch` wide, that lies within it."""
    return (inside / pitch + 0.5).clip(0, 1)


def tilt(height: Array, pitch: float, where: Array) -> Array:
    """3 x N: what an H x W `height` adds to the normals of the N pixels in `where`."""
    down, right = np.gradient(height, pitch)
    return np.array([-right[where], down[where], np.zeros(np.count_nonzero(where), np.float32)])


def normals(height: Array, pitch: float, where: Array) -> Array:
    """3 x N."""
    normal = normalize(tilt(height, pitch, where) + floats([[0], [0], [1]]))
    return normalize(np.vstack([normal[:2], np.maximum(normal[2], 0.3)]))  # or the very rim reflects a grey line


def decorations(x: Array, y: Array, along: Array, across: Array, pitch: float, where: Array) -> dict[str, Array]:
    """A `Surface`'s fields for shimmer, liner and ombré, from H x W coordinates."""
    column, row = ((t + 1) % 2 - 1 for t in (x, y * -2.86))  # the texture is long and low, and flakes must stay round
    flake_x, flake_y, flake = flakes(column, row, 2 / pitch / 170, 0.0)[:, where]
    rim, middle = zones(along[where], across[where])
    return {"rim": rim, "middle": middle, "flake_x": flake_x, "flake_y": flake_y, "flake": flake}


def shade(program: Program, lipsticks: Sequence[Lipstick], light: Light) -> Array:
    """3 x lipsticks x pixels, as encoded sRGB in 0..1."""
    return program(*_uniforms(lipsticks, light))


def shade_in_8_bits(program: Program, lipstick: Lipstick, light: Light) -> Array:
    """Pixels x 4: sRGB, and a spare byte."""
    return program.in_8_bits(*_uniforms([lipstick], light))[0]


def _uniforms(lipsticks: Sequence[Lipstick], light: Light) -> tuple[str, Array, Array, Features]:
    materials = floats([material_values(lipstick) for lipstick in lipsticks])
    return get_backend(), materials, floats(lighting_values(light, SRGB)), features_of(lipsticks, SRGB)
