"""Where the edges of the lips lie in a mouth's crop, and the warp from one mouth to another that follows from them.

A layout is 7 x K, in the crop's pixels. Its first row is the x of K columns, from the crop's left edge to its right.
The other rows are the y, in each column, of the crop's top, the four edges of the lips, and the crop's bottom.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .._util.arrays import Array, floats
from ..face.correction import lips_affine
from ..face.face import Face
from ..face.topology import LIP_CURVES
from ..photos.photo import transform
from .crop import SIZE

BANDS = 5
"""Skin above, the upper lip, the opening, the lower lip, and skin below."""
_LEAST_GAP = 0.05  # pixels between neighbouring lines, so that a warp can be undone where the lips meet
_PLAIN_EDGES = (-0.37, -0.06, 0.06, 0.41)  # of the crop's height, from its middle


class LaidOut(NamedTuple):
    """Crops of mouths: B x 3 x H x W sRGB in 0..1, B x 1 x H x W mattes, and B x 7 x K layouts."""

    photo: Tensor
    matte: Tensor
    layout: Tensor

    def plus(self, residual: Tensor) -> "LaidOut":
        return self._replace(photo=self.photo + residual * self.matte)

    def first(self, count: int) -> "LaidOut":
        return LaidOut(*(field[:count] for field in self))

    def joined(self, other: "LaidOut") -> "LaidOut":
        return LaidOut(*map(torch.cat, zip(self, other)))

    def planes(self) -> Tensor:
        """B x 4 x H x W: the photo and the matte, scaled for a network."""
        return (4 * torch.cat([self.photo, self.matte], 1) - 2).contiguous(memory_format=torch.channels_last)


def layout_of(face: Face) -> Array:
    curves = transform(face.landmarks[LIP_CURVES, :2], lips_affine(face, SIZE))
    across = np.maximum.accumulate(curves[..., 0], 1)  # in a profile, the far half runs backwards
    columns = across[[0, 3]].mean(0)
    return _framed(columns, np.array([np.interp(columns, x, y) for x, y in zip(across, curves[..., 1])]))


def plain_layout() -> Array:
    """The same for everyone: level, symmetric lips that fill the crop."""
    along = -np.cos(np.linspace(0.15, 0.85, LIP_CURVES.shape[1]) * np.pi) / np.cos(0.15 * np.pi)
    edges = np.outer(_PLAIN_EDGES, (1 - along**2).clip(0) ** 0.7)
    return _framed(SIZE[0] * (0.5 + 0.44 * along) - 0.5, SIZE[1] * (0.5 + edges) - 0.5)


def _framed(columns: Array, edges: Array) -> Array:
    """A layout, from the x of N columns and the 4 x N heights of the lips' edges in them."""

    def ordered(lines: Array, length: int) -> Array:
        gaps = _LEAST_GAP * np.arange(len(lines))[:, None]
        inner = (np.maximum.accumulate(lines - gaps) + gaps).clip(gaps, length - 1 - gaps[::-1])
        return np.pad(inner, ((1, 1), (0, 0)), constant_values=(-0.5, length - 0.5))

    rows = ordered(np.pad(edges, ((0, 0), (1, 1)), "edge"), SIZE[1])
    return floats(np.vstack([ordered(columns[:, None], SIZE[0]).T, rows]))


def _passed(places: Tensor, lines: Tensor) -> Tensor:
    """How much of each interval between `lines`, along the last axis, lies before each of `places`."""
    return ((places[..., None] - lines[..., :-1]) / lines.diff()).clamp(0, 1)


def _in_columns(layout: Tensor, values: Tensor) -> Tensor:
    """B x W x C: the B x C x K `values` of a layout's columns, interpolated to each column of pixels."""
    passed = _passed(torch.arange(SIZE[0], device=layout.device), layout[:, :1])
    return values[:, None, :, 0] + (passed[:, :, None] * values.diff()[:, None]).sum(3)


def warp(pictures: Tensor, old: Tensor, new: Tensor) -> Tensor:
    """B x C x H x W pictures of the `old` layouts, stretched band by band to the `new` ones."""
    source, lines = _in_columns(new, old)[:, None], _in_columns(new, new[:, 1:])[:, None]
    passed = _passed(torch.arange(SIZE[1], device=new.device)[:, None], lines)
    y = source[..., 1] + (passed * source[..., 1:].diff()).sum(3)
    places = (torch.stack([source[..., 0].expand_as(y), y], 3) + 0.5) / y.new_tensor(SIZE) * 2 - 1
    return functional.grid_sample(pictures.float(), places, padding_mode="border", align_corners=False)


def bands(layout: Tensor) -> Tensor:
    """B x `BANDS` x H x W: the share of each pixel that lies in each band. It stands in for a face parser."""
    rows, lines = torch.arange(SIZE[1], device=layout.device)[:, None], _in_columns(layout, layout[:, 1:]).mT
    return (lines[:, :, None] - rows + 0.5).clamp(0, 1).diff(dim=1)
