"""Everything that the shader needs of one face, as rows over the pixels that a lipstick may change."""

from collections.abc import Sequence

import numpy as np

from lipshade_kernels.color import encode
from lipshade_kernels.ops import smoothstep
from lipshade_kernels.records import Surface, flatten

from ..._util.arrays import Array, floats, to_unit
from ..._util.layout import channels_first
from ...photos.photo import Photo
from ..filters import blur, picked, steepness
from . import cues, relief
from .exposure import Head
from .form import Form
from .split import fine_contrast
from .wear import Cues


def surface_and_cues(photo: Photo, head: Head, form: Form) -> tuple[Array, Array]:
    """A flattened `Surface`, whose film is even and fills the matte, and flattened `Cues`; a column for each pixel."""
    region, bared, pixels, along, across = form.region, form.bared, form.pixels, form.along, form.across
    fine, core = fine_contrast(region, form.parts), picked(region.core, pixels)
    crease = relief.crease_slopes(region, fine, pixels) * (1 - 0.5 * form.shine)
    # The normal turns by about 1.5 radians from one edge of a lip to the other.
    turn = 1.5 * max(region.softness - 0.5, 0.25) * steepness(region.across, pixels)
    stored = channels_first(to_unit(photo.pixels[region.rows, region.columns, :3]))
    # An old lipstick's edges and blotches are not the photo's grain, nor the lip's own colour.
    bare = (
        stored
        if bared.linear is region.linear
        else floats(photo.space.encoded(bared.linear.reshape(3, -1))).reshape(stored.shape)
    )
    rim, middle = relief.zones(along, across)
    flake_x, flake_y, flake = relief.flakes(along, across, 0.5 * region.unit, region.softness)
    surface = Surface(
        photo=(own := picked(stored, pixels)),
        bare=own if bare is stored else picked(bare, pixels),
        grain=_colour_noise(bare, pixels) * core,
        albedo=picked(bared.albedo, pixels),
        normal=form.normal,
        crease=(*crease, 0.0),
        matte=form.matte,
        shading=form.shading,
        highlight=form.highlight,
        spread=0.0002 + 0.22 * turn.clip(0, 0.3) ** 2,
        rim=rim,
        middle=middle,
        flake_x=flake_x,
        flake_y=flake_y,
        flake=flake,
        cover=form.matte,
        bleed=form.matte,
        border=0.0 if form.given else cues.border(form.depth, along, across),
        deepening=0.0,
        saturation=cues.grade(head),
        turn=0.0,
        coarseness=0.0,
        black=cues.black_level(head, region.linear),
    )
    shown = Cues(
        form.depth,
        picked(cues.redness(region, bared.linear), pixels),
        cues.blur_of(region),
        picked(fine, pixels).clip(-0.7, 0.7),
        *cues.colour_variation(encode(picked(bared.linear, pixels)), core),
        smoothstep(0.75, 1.0, np.abs(along)),
        float(form.given),
    )
    return _rows(flatten(surface), len(pixels)), _rows(shown, len(pixels))


def _colour_noise(colours: Array, pixels: Array) -> Array:
    """3 x N, from 3 x H x W."""
    noise = np.array([picked(plane - blur(plane, 0.9), pixels) for plane in colours])
    return (noise - noise.sum(0) / 3).clip(-0.03, 0.03)


def _rows(fields: Sequence[Array | float], count: int) -> Array:
    rows = np.empty((len(fields), count), np.float32)
    for row, field in zip(rows, fields):
        row[:] = field
    return rows
