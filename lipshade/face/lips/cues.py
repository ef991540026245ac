"""What the photo says of how a lipstick would sit on it, and of the camera that would record it."""

import cv2
import numpy as np

from lipshade_kernels.color import encode
from lipshade_kernels.ops import clip, smoothstep

from ..._util.arrays import Array
from ..filters import blur
from .exposure import Head
from .region import Region

_USUAL_TURN = 0.16  # radians; lips of two tones vary by more, and that is pigment which a lipstick covers
_DARKEST_DETAIL = 0.07  # encoded; no pupil or nostril need be darker in a photo whose black is 0
# The log of red over green in skin, and the gain on chroma: a grey photo, the range of ordinary skin, a vivid grade.
_SKIN_REDNESS, _GRADE = (0.0, 0.38, 0.95, 1.4), (0.62, 1.0, 1.0, 1.15)


def blur_of(region: Region) -> float:
    """In units. Pixels are a blur too."""
    return clip(max(region.softness, 0.5) / region.unit, 0.05, 1.6)


def edge_depth(region: Region, matte: Array) -> Array:
    """H x W, to the edge of `matte`. Where the network merely doubts, its depth is shallow however far the lips are."""
    depth = region.depth + 2.2 * (matte - region.matte)
    away = cv2.distanceTransform((depth < 0).view(np.uint8), cv2.DIST_L2, 3)
    return np.where(depth < 0, np.minimum(depth, (1.2 - away) / region.unit + 0.2), depth)


def border(depth: Array, along: Array, across: Array) -> Array:
    """1 at the lips' outer edge and in their corners, and 0 a few units in."""
    outer = smoothstep(5.5, 0.0, depth) * smoothstep(0.3, 0.7, np.abs(across))
    return np.maximum(outer, smoothstep(0.6, 1.0, np.abs(along)))


def redness(region: Region, linear: Array) -> Array:
    """H x W. It stays near 0 if lips and skin are alike."""
    floor = 0.05 * cv2.mean(linear[0])[0]
    red = blur(np.log((linear[0] + floor) / (linear[1] + floor)), 0.6 * region.unit)
    around = region.skin_beyond(2)
    lips, skin = (cv2.mean(red, where.view(np.uint8))[0] for where in (region.core > 0.5, around))
    step = max(lips - skin, 0.0) * bool(around.any())
    return ((red - (lips + skin) / 2) * (2 * step / (step * step + 0.01))).clip(-1, 1)


def colour_variation(encoded: Array, core: Array) -> tuple[Array, Array]:
    """The turn of hue and the log of saturation, against their means, of 3 x N pixels with these weights."""
    level = encoded.sum(0) + 0.25
    red, yellow = (2 * encoded[0] - encoded[1] - encoded[2]) / level, 3**0.5 * (encoded[1] - encoded[2]) / level
    weights = core / (core.sum() + 1e-6)
    mean_red, mean_yellow = float(red @ weights), float(yellow @ weights)
    red, yellow = red - mean_red, yellow - mean_yellow
    scale = 1 / (mean_red**2 + mean_yellow**2 + 0.01)
    turn, saturation = (yellow * mean_red - red * mean_yellow) * scale, (red * mean_red + yellow * mean_yellow) * scale
    turn = turn * min(1.0, _USUAL_TURN / (float((turn * turn) @ weights) ** 0.5 + 1e-6))
    inside = smoothstep(0.0, 0.7, core)
    return turn.clip(-0.45, 0.45) * inside, saturation.clip(-0.8, 0.8) * inside


def black_level(head: Head, linear: Array) -> float:
    """From the darkest value on the face and in the mouth's pixels."""
    return clip(float(min(head.crop.min() / 255, encode(linear.min()))) - _DARKEST_DETAIL, 0, 0.25)


def grade(head: Head) -> float:
    """How far the photo's colours have been muted or boosted, as its skin shows.

    Grey skin is read in part as a blue cast, so half of the cast is left in.
    """
    red, green = (head.skin[:2] + 1e-3) / np.sqrt(head.illuminant[:2])
    return float(np.interp(np.log(red / green), _SKIN_REDNESS, _GRADE))
