"""Transfer curves and the tone curve for path-traced pictures."""

from functools import reduce
from typing import NamedTuple

from . import ops
from .ops import Array

LUMA = (0.2126, 0.7152, 0.0722)
"""Luminance of the linear sRGB primaries (ITU-R BT.709)."""


class Curve(NamedTuple):
    """A power law with a straight foot: ICC parametric curve type 3."""

    gamma: Array
    offset: Array = 0.0
    slope: Array = 1.0
    knee: Array = 0.0
    """The encoded value below which the curve is straight."""


SRGB = Curve(2.4, 0.055, 12.92, 0.04045)  # IEC 61966-2-1
REC709 = Curve(1 / 0.45, 0.099, 4.5, 0.081)  # ITU-R BT.709


def _power(x: Array, exponent: Array) -> Array:
    # The floor keeps the slope finite at black.
    return ops.exp(ops.log(ops.maximum(x, 1e-12)) * exponent)


def decode(encoded: Array, curve: Curve = SRGB) -> Array:
    """Linear light from encoded values in 0..1."""
    curved = _power((encoded + curve.offset) / (1 + curve.offset), curve.gamma)
    return ops.select(encoded <= curve.knee, encoded / curve.slope, curved)


def encode(linear: Array, curve: Curve = SRGB) -> Array:
    """The inverse of `decode`."""
    curved = _power(linear, 1 / curve.gamma) * (1 + curve.offset) - curve.offset
    return ops.select(linear <= curve.knee / curve.slope, linear * curve.slope, curved)


# Minimax fits to sRGB's power law, highest power first, within 5e-6 of an encoded value. The exact powers would take
# a quarter of the shader's time.
_DECODING = (1.0698768, 2.0900998, 0.56029841, 0.0378634, 0.00084237015), (0.39867336, 2.3603212, 1.0)
_ENCODING = (15.862142, 16.857081, 1.1991032, -0.048730913), (0.73727625, 18.379127, 13.753051, 1.0)


def _polynomial(x: Array, coefficients: tuple[float, ...]) -> Array:
    return reduce(lambda total, coefficient: ops.multiply_add(x, total, coefficient), coefficients)


def _rational(x: Array, above: tuple[float, ...], below: tuple[float, ...]) -> Array:
    return _polynomial(x, above) / _polynomial(x, below)


def quick_decode(encoded: Array) -> Array:
    """`decode` for sRGB in 0..1."""
    curved = _rational(ops.maximum(encoded, 0.0), *_DECODING)
    return ops.select(encoded <= SRGB.knee, encoded / SRGB.slope, curved)


def quick_encode(linear: Array) -> Array:
    """`encode` for sRGB, and light of up to 1.2."""
    curved = _rational(ops.sqrt(ops.maximum(linear, 1e-12)), *_ENCODING)
    return ops.select(linear <= SRGB.knee / SRGB.slope, linear * SRGB.slope, curved)


def luminance(linear: Array) -> Array:
    return ops.dot(linear, LUMA)


# Khronos PBR Neutral (2024) is `shoulder(toe(x))`. Under even white light it shows a dielectric in its base colour,
# so path-traced pictures are developed with it.
_VEIL, _COMPRESS_FROM, _DESATURATION = 0.04, 0.76, 0.15


def darkest(rgb: Array) -> Array:
    return ops.minimum(ops.minimum(rgb[0], rgb[1]), rgb[2])


def brightest(rgb: Array) -> Array:
    return ops.maximum(ops.maximum(rgb[0], rgb[1]), rgb[2])


def toe(rgb: Array) -> Array:
    """Takes out the white veil of a dielectric's reflection, easing off towards black."""
    low = ops.minimum(darkest(rgb), 2 * _VEIL)
    return rgb - (low - low * low * (1 / (4 * _VEIL)))


def shoulder(rgb: Array) -> Array:
    """Rolls highlights off towards white, at constant hue."""
    peak, room = ops.maximum(brightest(rgb), _COMPRESS_FROM), 1 - _COMPRESS_FROM
    shown = 1 - room * room / (peak + (room - _COMPRESS_FROM))
    return ops.lerp(shown, rgb * (shown / peak), 1 / (_DESATURATION * (peak - shown) + 1))
