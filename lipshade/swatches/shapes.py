"""The smear, the sphere and the lips, as pixels for the shader."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lipshade_kernels import color
from lipshade_kernels.program import Program
from lipshade_kernels.records import Surface, plain_surface, viewed
from lipshade_scenes.swatch_shapes import SHAPES, Relief

from .._util.arrays import Array, floats, from_unit
from .shading import axis, coverage, decorations, normals, tilt
from .translucency import Smear

MARGIN = 0.04
"""Colour runs on this far past the outline, so that resizing the picture gives no dark fringe."""
_BARE_LIP = floats([[0.42], [0.19], [0.18]])  # what a sheer shade lets through, on a solid shape


class Band(NamedTuple):
    """Some rows of a swatch."""

    program: Program
    places: Array
    """The flat indices of the program's pixels."""
    alpha: Array
    """H x W, in 8 bits."""
    smear: Smear | None


def relief_of(shape: str, size: int, top: int, bottom: int) -> Relief:
    return SHAPES[shape](*_grid(size, top, bottom))


def _grid(size: int, top: int, bottom: int) -> tuple[Array, ...]:
    return tuple(np.meshgrid(axis(size, 0, size), -axis(size, top, bottom)))


def surface_of(relief: Relief, size: int, top: int, where: Array) -> Array:
    """The rows of a `Surface`, for the pixels in `where`, which starts at the row `top`."""
    x, y = _grid(size, top, top + len(where))
    return plain_surface(
        normals(relief.height, 2 / size, where),
        albedo=_BARE_LIP,
        bare=color.encode(_BARE_LIP),
        photo=color.encode(_BARE_LIP),
        crease=tilt(relief.texture, 2 / size, where),
        shading=relief.shading[where],
        spread=1e-4,
        **decorations(x, y, relief.along, relief.across, 2 / size, where),
    )


@lru_cache(maxsize=4)
def band_of(shape: str, size: int, top: int, height: int) -> Band | None:
    """None if the shape does not reach these rows. Kept, since a catalogue draws one shape many times."""
    relief = relief_of(shape, size, top - 1, top + height + 1)  # a row more each way, for the slopes
    where = relief.inside > -MARGIN
    where[[0, -1]] = False
    if not where.any():
        return None
    rows, smear = surface_of(relief, size, top - 1, where), None
    if relief.depth is not None:
        surface = viewed(Surface, rows)
        smear = Smear(relief.depth[where], surface.normal + surface.crease / 2, surface.rim, surface.middle)
    return Band(Program(rows), np.flatnonzero(where[1:-1]), from_unit(coverage(relief.inside[1:-1], 2 / size)), smear)
