"""The first half of the lips' analysis: which pixels may change, their normals and shading, and the light."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from lipshade_kernels.material import irradiance
from lipshade_kernels.ops import lerp, normalize, smoothstep

from ..._util.arrays import Array, floats
from ...light import Light
from ..filters import blur, picked, quantile
from . import cues, relief
from .bare import Bared, take_off
from .exposure import Head
from .light import estimate_light
from .region import Region
from .split import Intrinsics, split
from .wear import reach_of

Steady = Callable[[Callable[[], Light]], Light]
"""Gives the light that the analysis builds on. It gets a function that estimates one, and need not call it."""


class Form(NamedTuple):
    """All that the corrector reads, and what the rest of the analysis builds on. Arrays are ... x `pixels`."""

    region: Region
    parts: Intrinsics
    bared: Bared
    given: bool
    """Whether the region's matte is the user's own. If so, nothing outside it changes."""
    light: Light
    pixels: Array
    """Flat indices into the region's box."""
    matte: Array
    normal: Array
    shading: Array
    highlight: Array
    """With the three above, as in a `Surface`."""
    shine: Array
    """In 0..1: how surely the photo shines here."""
    depth: Array
    along: Array
    across: Array
    """With the two above, as in a `Region`."""


def read_form(landmarks: Array, head: Head, region: Region, steady: Steady | None, given: bool) -> Form:
    parts = split(region, head.illuminant)
    skin = head.skin / head.illuminant
    bared = take_off(region, parts, skin, head.illuminant) or Bared(region.linear, parts.albedo, region.matte)
    if given:
        bared = bared._replace(linear=lerp(region.linear, bared.linear, region.matte), matte=region.matte)
    depth = cues.edge_depth(region, bared.matte)
    reached = region.matte > 0 if given else depth > -reach_of(cues.blur_of(region))
    pixels = np.flatnonzero(reached | (bared.matte > 0.002) | (bared.linear[1] != region.linear[1]))
    fields = region.along, region.across, depth, bared.matte, parts.shading, parts.highlight
    along, across, depth, matte, shading, highlight = (picked(field, pixels) for field in fields)

    axes = relief.head_axes(landmarks)
    normal = relief.round_normals(along, across, axes)
    estimate = partial(estimate_light, head, landmarks, axes, normal, highlight)
    light = steady(estimate) if steady else estimate()
    lamps = [lamp._replace(color=lamp.color[1]) for lamp in light.lamps()]  # grey, since the cast is apart from them

    # Where the photo shines, the lip must face halfway to the light, whatever its idealised shape says.
    shine = picked(blur(parts.highlight, max(0.35 * region.unit, 0.5)), pixels)
    shine = smoothstep(0.15, 1.0, shine / (quantile(shine, 0.985) + 0.01))
    normal = normalize(lerp(normal, normalize(lamps[0].direction + floats([[0], [0], [1]])), 0.45 * shine))

    shading = shading * _openness(np.abs(along), np.abs(across))
    highlight = highlight / np.maximum(shading, 0.3)
    shading = shading / irradiance(normal, lamps, light.ambient[1])
    return Form(
        region, parts, bared, given, light, pixels, matte, normal, shading, highlight, shine, depth, along, across
    )


def _openness(along: Array, across: Array) -> Array:
    """The lips turn into the mouth and into its corners, where less sky reaches a lipstick than skin suggests."""
    inward, cornered = 1 - 0.3 * smoothstep(0.22, 0.0, across), 1 - 0.3 * smoothstep(0.55, 1.0, along)
    return inward * cornered * (1 - 0.12 * smoothstep(0.6, 1.0, across))
