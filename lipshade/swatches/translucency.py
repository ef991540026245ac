"""What makes a sheer or clear smear let its background through."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lipshade_kernels.ops import lerp, smoothstep

from .._util.arrays import Array, floats
from ..lipstick import Lipstick

SOLID_AT = Lipstick("red").opacity
"""A smear is far thicker than a coat on the lips, so from the usual opacity on it hides everything."""
_DARKEST_DYE = 0.02  # or the thinnest layer of a pure colour would be black in some channel
_DYE_DEPTH = 1.5  # so that a stain shows nearly its full colour
_UNLIT, _GLINT = 0.13, 0.65  # the shader's black lipstick away from its highlights and in them, as encoded sRGB
_GEL_BODY, _GEL_SLOPE, _GEL_RIM = 0.13, 0.45, 0.4
"""The light that a clear gel turns aside: everywhere, where it slopes away from the lamp, and at its steep rim."""
_GEL_COLOR = floats([[0.5], [0.47], [0.48]])


class Smear(NamedTuple):
    """N pixels of a smear."""

    depth: Array
    normal: Array
    """3 x N."""
    rim: Array
    middle: Array


def is_solid(lipstick: Lipstick) -> bool:
    return lipstick.color is not None and lipstick.opacity >= SOLID_AT and not lipstick.tint


def translucent(lipstick: Lipstick, smear: Smear, draw: Callable[[Lipstick], Array]) -> Array:
    """4 x N, as straight RGBA in 0..1. `draw` gives a solid lipstick's 3 x N encoded colours."""
    strength: Array | float = min(lipstick.opacity / SOLID_AT, 1.0)
    if lipstick.color is None:
        zones = [weight for shade, weight in ((lipstick.center, smear.middle), (lipstick.liner, smear.rim)) if shade]
        strength = strength * (1 - np.prod([1 - weight for weight in zones], axis=0))
    # Four layers, with colours multiplied by alpha: the gel's own shadows, the dye, the pigment and the highlights.
    away = (0.6 * smear.normal[0] - 0.8 * smear.normal[1]).clip(0)
    wet = max(lipstick.coat, 1 - lipstick.roughness) * (1 - strength) ** 3
    alpha = wet * (_GEL_BODY * smear.depth + _GEL_SLOPE * away + _GEL_RIM * smoothstep(0.9, 0.35, smear.normal[2]))
    shown = _GEL_COLOR * alpha
    opaque, covered = replace(lipstick, opacity=1, tint=0), np.zeros_like(alpha)
    if np.any(strength) and lipstick.tint:
        dye = np.maximum(draw(replace(opaque, roughness=1, coat=0, shimmer=0, metallic=0)), _DARKEST_DYE)
        # On white it follows Beer and Lambert's law, and its alpha is the least that gives that colour.
        dyed = dye ** (lipstick.tint * np.minimum(_DYE_DEPTH * strength * smear.depth, 1.1))
        clear = dyed.min(0)
        shown, alpha = shown * clear + dyed - clear, lerp(1, alpha, clear)
    if np.any(strength) and lipstick.tint < 1:
        covered = 1 - (1 - strength * (1 - lipstick.tint)) ** smear.depth
        shown, alpha = lerp(shown, draw(opaque), covered), lerp(alpha, 1, covered)
    black = replace(opaque, color="black", liner=None, center=None, metallic=0)
    # The pigment has its highlights already.
    glints = ((draw(black)[1] - _UNLIT) / (_GLINT - _UNLIT)).clip(0, 1) ** 1.5 * (1 - covered)
    shown, alpha = lerp(shown, 1, glints), lerp(alpha, 1, glints)
    return np.vstack([shown / np.maximum(alpha, 1e-4), alpha])
