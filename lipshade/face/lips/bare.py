"""Taking off lipstick that is already worn."""

import math
from typing import NamedTuple

import numpy as np

from lipshade_kernels.ops import clip, lerp, smoothstep

from ..._util.arrays import Array
from ..filters import blur, blur_within, quantile
from .region import Region
from .split import Intrinsics

# Bare lips against their own skin, as logs of (green, red over green, blue over green): typical of dark and of light
# skin, and the spread about them, from the training sets.
_SKIN_GREEN = (-2.3, -1.25)
_LIP_OVER_SKIN = np.array([[-0.32, 0.09, 0.34], [-0.85, 0.5, 0.23]])
_USUAL_SKIN_REDNESS = 0.6  # the log of red over green
_LIT_GAIN = 1.1  # a lipstick's shading is deeper than a bare lip's, and would leave the guess too dark
_SPREAD = np.array([0.5, 0.25, 0.22])
# Powers of the shading. Red light travels furthest in flesh, and so fills its shadows.
_SHADOW_REDDENING = np.array([-0.1, 0.25, 0.3], np.float32)
_TO_LOG_RGB = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 1]])
_FROM_LOG_RGB = np.linalg.inv(_TO_LOG_RGB)


class Bared(NamedTuple):
    linear: Array
    """3 x H x W, the region without the lipstick."""
    albedo: Array
    """3 x H x W."""
    matte: Array
    """H x W, grown to wherever the old lipstick reached."""


def bare_tone(tone: Array, skin: Array) -> tuple[Array, float]:
    """The likeliest colour of bare lips on this skin, and how surely, in 0..1, lips of colour `tone` wear lipstick."""
    log_skin = np.log(skin + 1e-3)
    usual = lerp(_LIP_OVER_SKIN[0], _LIP_OVER_SKIN[1], np.interp(log_skin[1], _SKIN_GREEN, (0, 1)))
    # A vivid grade makes lips redder against skin, as it does skin against grey.
    grade = (log_skin[0] - log_skin[1]) / _USUAL_SKIN_REDNESS
    usual *= clip(float(grade), 1, 1.6) ** np.array([0, 1, -1])
    found = _FROM_LOG_RGB @ (np.log(tone + 0.004) - log_skin)
    worn = smoothstep(1.9, 3.2, math.hypot(*(found - usual) / _SPREAD))
    return np.exp(log_skin + _TO_LOG_RGB @ usual).astype(np.float32), worn


def take_off(region: Region, parts: Intrinsics, skin: Array, illuminant: Array) -> Bared | None:
    """None if the lips are bare."""
    if not (worn := bare_tone(parts.tone, skin)[1]):
        return None
    # The rim is told by its colour: how far each pixel's hue is from that of its surroundings to the old shade's.
    # In a small or soft photo the old colour has bled further.
    depth = region.depth / float(np.clip(region.softness / region.unit, 1, 1.4))
    beside = blur_within(region.linear, smoothstep(-2.8, -4.2, depth), 3 * region.unit)
    hue, old, other = (_hue(field) for field in (region.linear, (parts.tone * illuminant)[:, None, None], beside))
    share = blur(((hue - other) * (old - other)).sum(0) / (((old - other) ** 2).sum(0) + 0.02), 0.3 * region.unit)
    # Gums and tongues are red too, so inside the mouth it reaches far only where the colour is plainly the shade.
    outer = smoothstep(0.3, 0.7, np.abs(region.across))
    reach = lerp(1.2, 4.0, np.maximum(outer, smoothstep(0.3, 0.6, share)))
    share = share * smoothstep(-reach, -0.6 * reach, depth) * worn
    # There it is only taken off: a new lipstick follows the old one onto the skin, but not into the mouth.
    onto_skin = np.maximum(outer, smoothstep(0.75, 0.95, np.abs(region.along)))
    matte = np.maximum(region.matte, smoothstep(0.35, 1.1, share) * onto_skin)

    around = region.linear[:, region.skin_beyond(4)]
    tone = _LIT_GAIN * bare_tone(parts.tone, _skin_nearby(around, skin * illuminant) / illuminant)[0]
    albedo = tone[:, None, None] * parts.shading.clip(0.1, 1) ** _reddening(around)[:, None, None]
    lips = (albedo * parts.shading + parts.highlight) * illuminant[:, None, None]
    stained = np.maximum(smoothstep(0, 0.18, share), smoothstep(0, 0.5, region.matte)) * worn
    # The channel that the old shade changed least still shows the shadows and pores under its rim.
    clearest = np.argmax(parts.tone / (skin + 1e-3))
    worn_here = blur_within(region.linear[clearest], region.core, 2.5 * region.unit)
    floor = 0.1 * float(beside.mean())  # in strongly coloured light, that channel may hold nothing but noise
    texture = (region.linear[clearest] + floor) / (lerp(beside[clearest], worn_here, share.clip(0, 1)) + floor)
    # A new lipstick thins out over its outer edge. Skin must show through there, or the guessed lips draw a line.
    lipness = matte * lerp(1, smoothstep(-0.3, 2.6, depth), outer)
    # Inside the mouth, what lies beside a dark corner is teeth or skin. Either would draw a pale line around it.
    rim = beside * np.minimum(texture, 1.04)
    brightest = np.maximum(region.linear.sum(0), lips.sum(0))
    rim = rim * lerp((brightest / rim.sum(0)).clip(0, 1), 1, outer)
    linear = lerp(region.linear, lerp(rim, lips, lipness), stained)
    return Bared(linear, lerp(parts.albedo, albedo, worn), matte)


def _reddening(around: Array) -> Array:
    """Powers of the shading, as the 3 x N skin pixels show them. A camera's contrast adds to what flesh does."""
    if around.shape[1] < 20:
        return _SHADOW_REDDENING
    logs = np.log(around + 0.01)
    logs = logs - logs.mean(1, keepdims=True)
    level = (logs[0] + logs[1]) / 2
    found = (logs - level) @ level / (level @ level + 0.01 * len(level))
    return (_SHADOW_REDDENING * np.clip((found[[1, 1, 2]] - found[0]) / 0.2, 0.3, [2.5, 4, 5])).astype(np.float32)


def _skin_nearby(around: Array, skin: Array) -> Array:
    """The lit skin around the mouth, which the lips must match; or `skin`, the face's, if a beard darkens that."""
    if around.shape[1] < 20:
        return skin
    nearby = np.array([quantile(plane, 0.6) for plane in around], np.float32)
    return lerp(skin, nearby, smoothstep(0.5, 0.9, nearby[1] / (skin[1] + 1e-4)))


def _hue(linear: Array) -> Array:
    """Log colour, with most of the brightness taken out; the rest tells a black lipstick from skin."""
    log = np.log(linear + 0.03 * linear.mean())
    return log - 0.7 * log.mean(0)
