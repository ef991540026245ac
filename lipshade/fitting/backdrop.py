"""What lies in front of a product picture's plain, graded or transparent background."""

from typing import NamedTuple

import cv2
import numpy as np

from .._util.arrays import Array, to_unit
from ..photos.photo import Photo, shrunk

_SIDE = 384
_PLAIN, _PLAIN_SHARE = 3, 0.7  # so much of the border lies within this ΔE76 of the fitted backdrop


class Cutout(NamedTuple):
    """A small copy of the picture."""

    picture: Array
    """H x W x 3, in 8-bit sRGB."""
    lab: Array
    """The same, in CIELAB."""
    contrast: Array
    """H x W: ΔE76 from the backdrop. With a transparent one, it is 100 x alpha."""
    backdrop: Array | None
    """Its usual colour in CIELAB, or None if it is transparent."""


def cut_out(photo: Photo) -> Cutout | None:
    """None if the picture's border shows no such background."""
    small = shrunk(photo.pixels, _SIDE)
    picture = photo.space.srgb8(np.ascontiguousarray(small[..., :3]))
    lab = cv2.cvtColor(to_unit(picture), cv2.COLOR_RGB2Lab)
    if small.shape[2] == 4 and (alpha := to_unit(small[..., 3])).min() < 0.5:
        return Cutout(picture, lab, 100 * alpha, None)
    border = np.pad(np.zeros(np.subtract(lab.shape[:2], 2).clip(0), bool), 1, constant_values=True)
    border = border[: lab.shape[0], : lab.shape[1]]
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in lab.shape[:2]), indexing="ij")
    usual = np.median(lab[border], axis=0)
    contrast = np.linalg.norm(lab - usual, axis=2)
    if np.quantile(contrast[border], 0.9) > 1:  # a sweep of paper, whose light falls off mostly up or down
        terms, kept = np.dstack([np.ones_like(x), x, y, y * y, y**3]), border
        for _ in range(4):
            fitted = np.linalg.norm(lab - terms @ np.linalg.lstsq(terms[kept], lab[kept])[0], axis=2)
            kept = border & (fitted <= np.quantile(fitted[border], 0.75))
        contrast = min(contrast, fitted, key=lambda gaps: float(np.quantile(gaps[border], _PLAIN_SHARE)))
    return Cutout(picture, lab, contrast, usual) if np.quantile(contrast[border], _PLAIN_SHARE) <= _PLAIN else None
