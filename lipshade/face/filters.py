"""Blurs whose cost does not grow with their width, and other filters and samples of H x W fields."""

import cv2
import numpy as np

from .._util.arrays import Array
from .._util.layout import channels_first, channels_last

_SAMPLE = 2048


def blur(field: Array, sigma: float) -> Array:
    if sigma < 0.3:
        return field
    if sigma < 2.5:
        return cv2.GaussianBlur(field, (2 * int(2 * sigma + 0.99) + 1,) * 2, sigma)
    box = (2 * int(1.22 * sigma) + 1,) * 2  # two boxes of this width have about the Gaussian's variance
    return cv2.blur(cv2.blur(field, box), box)


def blur_within(field: Array, weight: Array, sigma: float) -> Array:
    """The local mean over the pixels that `weight` picks, which extends them into their surroundings."""
    weight = weight + np.float32(1e-4)
    if field.ndim == 2:
        return blur(field * weight, sigma) / blur(weight, sigma)
    # OpenCV blurs four channels in the time of two planes.
    sums = channels_first(blur(channels_last(np.concatenate([field * weight, weight[None]])), sigma))
    return sums[:-1] / sums[-1]


def gradient(field: Array) -> tuple[Array, Array]:
    """Per pixel, rightward and downward."""
    return cv2.Sobel(field, -1, 1, 0, scale=1 / 8), cv2.Sobel(field, -1, 0, 1, scale=1 / 8)


def steepness(field: Array, pixels: Array | None = None) -> Array:
    """The length of the gradient: everywhere, or at the flat indices `pixels`."""
    right, down = (slope if pixels is None else slope.take(pixels) for slope in gradient(field))
    return np.sqrt(right * right + down * down)  # the last bit of `cv2.magnitude` varies from call to call


def picked(field: Array, pixels: Array) -> Array:
    """... x N, from ... x H x W at the flat indices `pixels`."""
    return field.reshape(*field.shape[:-2], -1).take(pixels, axis=-1)


def sample_of(mask: Array) -> Array:
    """Flat indices of the pixels of `mask` that `quantile` would read, so that no work is spent on the others."""
    return _thinned(mask.ravel().nonzero()[0])


def _thinned(values: Array) -> Array:
    return values[:: 1 + len(values) // _SAMPLE]


def quantile(values: Array, share: float) -> float:
    """Of an even sample of `values`; many times faster than `np.quantile`."""
    sample = _thinned(values.ravel()).copy()
    sample.partition(rank := min(int(share * sample.size), sample.size - 1))
    return float(sample[rank])
