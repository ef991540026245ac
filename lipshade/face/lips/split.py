"""The lips, split as photo = shading x albedo + highlight, in linear light."""

from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.ops import dot, lerp, smoothstep

from ..._util.arrays import Array, floats, median
from ..filters import blur, blur_within, quantile, sample_of
from .region import Region

# More red than luminance has: blood, old lipstick and the skin beside the lip all differ least in that channel.
_SHADING_WEIGHTS = (0.4, 0.5, 0.1)
_SURFACE_VARIATION = 0.07
_BLUISH = 1.5
_COLUMNS = 64
_DEEPEST_CREASE = 0.45  # in log brightness, over the whole height of the lips
_SHOULDER_FROM, _SHOULDER_BEND = 0.35, 4.0  # so a camera is taken to show 2.7 times white as white
LIT_QUANTILE = 0.68
"""The part of the lips, by brightness, that is in full light and so shows a shade as it is."""


class Intrinsics(NamedTuple):
    """Under white light of unit strength. Colours are 3 x H x W, and the rest H x W."""

    shading: Array
    albedo: Array
    highlight: Array
    tone: Array
    """The lips' own colour, in full light."""
    light: Array
    """The photo itself."""
    reference: float
    """The brightness at which `shading` is 1."""


def split(region: Region, illuminant: Array) -> Intrinsics:
    light = region.linear / illuminant[:, None, None]
    unit, core = region.unit, region.core
    inside = core > 0.5 * core.max()
    # Shading is read from the channel that the lips' own colour fills, which under a blue lipstick is not red.
    red, blue = (cv2.mean(light[channel], inside.view(np.uint8))[0] for channel in (0, 2))
    order = slice(None, None, -1 if blue > _BLUISH * red else 1)
    highlight = _highlight(light[order], region, sample := sample_of(inside))
    diffuse = np.maximum(light - highlight, 0.02 * light)
    brightness = dot(diffuse[order], _SHADING_WEIGHTS) * _unrolled(region.linear)
    brightness = brightness * _old_stain(brightness, region)

    # What lies beside the lips is often brighter, so the edge may be as dark as the photo but no brighter than inside.
    local = blur_within(brightness, core, 1.5 * unit)
    brightness = lerp(brightness, np.minimum(brightness, 1.03 * local), _edge(region))

    reference = quantile(brightness.take(sample), LIT_QUANTILE)
    broad = local / reference
    # Some of the broad variation is pigment, which a lipstick covers: most of all pale patches on dark lips.
    # On a dark lip more of the rest is the surface's own reflection, which a lipstick's colour does not multiply.
    diffuse_share = min(1.25 * reference / (reference + _SURFACE_VARIATION), 1.0)
    rolled = broad.clip(0, 1) + 0.8 * diffuse_share * (1 - 1 / broad.clip(1, np.inf))
    fine = (brightness / local).clip(0, 1.35)
    shading = rolled * np.minimum(fine, lerp(1.0, fine, diffuse_share)) ** 1.15 + 0.012

    lit = sample_of(inside & (np.abs(broad - 1) < 0.25))
    albedo = (diffuse / shading).clip(0, 0.95)
    tone = np.array([quantile(plane.take(lit if len(lit) else sample), 0.5) for plane in albedo], np.float32)
    return Intrinsics(shading, albedo, highlight * smoothstep(1, 3.5, region.depth), tone, light, reference)


def fine_contrast(region: Region, parts: Intrinsics) -> Array:
    """H x W: the log contrast that creases make."""
    log_light = np.log(parts.light[0] + 2 * parts.light[1] + 0.02 * parts.reference)
    # A large, sharp photo shows much finer creases, and they must break a highlight up.
    finest = min(0.3 * region.unit, max(0.5 * region.softness, 0.8))
    contrast = blur(log_light, finest) - blur_within(log_light, region.core, 1.3 * region.unit)
    return contrast * (1 - _edge(region))


def _edge(region: Region) -> Array:
    return smoothstep(1.8, 0.2, region.depth)


def _unrolled(linear: Array) -> Array:
    """H x W, the gain that undoes a camera's shoulder. That flattens a pale lip, whose form a darker lipstick shows.

    It goes by green more than red, since a strong red is bright in a photo that is not.
    """
    over = (0.3 * linear[0] + 0.7 * linear[1] - _SHOULDER_FROM).clip(0, 1)
    return 1 + _SHOULDER_BEND * over * over


def _old_stain(brightness: Array, region: Region) -> Array | float:
    """The gain that undoes a dark lipstick on the middle of the lips. Unlike a shadow, it leaves the skin as bright."""

    def profile(weight: Array) -> Array:
        pixels = np.flatnonzero(weight > 0)
        column, weight = ((region.along.take(pixels) + 1) * (0.499 * _COLUMNS)).astype(np.intp), weight.take(pixels)
        sums, counts = (np.bincount(column, x, _COLUMNS) for x in (brightness.take(pixels) * weight, weight))
        return np.where(counts > 0.15 * median(counts), np.log(sums / (counts + 1e-6) + 1e-4), np.nan)

    def valley(heights: Array) -> Array:
        banks = np.fmin(np.fmax.accumulate(heights), np.fmax.accumulate(heights[::-1])[::-1])
        return np.fmax(banks - heights, 0)

    if (dip := valley(lips := profile(region.core))).max() < _DEEPEST_CREASE:
        return 1.0
    skin = profile(floats(region.skin_beyond(2.5)))
    dip = np.minimum(dip, valley(lips - skin))
    # Lips are brighter in the middle than at the two sides that the dip is measured from.
    dip = dip * smoothstep(_DEEPEST_CREASE, 2 * _DEEPEST_CREASE, dip) * 1.1
    return floats(np.exp(np.interp(region.along, np.linspace(-1, 1, 2 * _COLUMNS + 1)[1::2], dip)))


def _highlight(light: Array, region: Region, sample: Array) -> Array:
    """White in excess of the lips' own colour (Shafer 1985), and in excess of their own smooth shading.

    `sample` is flat indices of pixels well inside the lips.
    """
    white = (np.minimum(light[1], light[2]) + light[1]) * 0.5
    smooth = blur_within(white, region.core, 3.5 * region.unit)
    smooth = blur_within(np.minimum(white, smooth * 1.1), region.core, 3.5 * region.unit)
    fine = (white - smooth * 1.05).clip(0, np.inf)
    # Chroma is stored coarsely, so it tells only of broad highlights, and only on lips that have some.
    red, rest = blur(light[0] - fine, region.unit), blur(white - fine, region.unit)
    own = min(quantile(rest.take(sample) / red.take(sample).clip(1e-5, np.inf), 0.5), 0.8)
    broad = np.minimum(((rest - own * red) / (1 - own)).clip(0, np.inf), 0.5 * rest)
    # A highlight is no shadow: where the lip is dark, both excesses are mere pigment.
    level = quantile(white.take(sample), 0.6)
    return (0.6 * fine + 0.35 * smoothstep(0.8, 0.5, own) * broad) * smoothstep(0.5 * level, 1.2 * level, white)
