"""A matte that the user brings, which may reach past the lips."""

from typing import Any

import cv2
import numpy as np

from lipshade_kernels.color import brightest

from ..._util.arrays import Array, floats, to_unit
from ..._util.tensors import is_tensor
from ...errors import SettingError
from ...photos.photo import Photo, transform, warp
from ...photos.pixels import checked_type
from ...photos.read import read_photo
from .matte import MatteReading
from .region import Region, mouth_region

_MARGIN = 4  # in the matte network's pixels


def read_matte(source: Any, size: tuple[int, int]) -> Array:
    """H x W floats in 0..1, from an array or a picture of `size`. White is lip; black or transparent is not."""
    matte = _whiteness(source.detach().cpu().numpy() if is_tensor(source) else source)
    if matte.shape[::-1] != size:
        found, wanted = (" x ".join(map(str, x)) for x in (matte.shape[::-1], size))
        raise SettingError(f"the matte is {found} pixels, but its photo is {wanted}; save it at the photo's size")
    if not matte.any():
        raise SettingError("the matte is black all over; paint it white where the lipstick goes")
    if min(matte[0].mean(), matte[-1].mean()) > 0.5 and (matte > 0.5).mean() > 0.5:
        raise SettingError("the matte is white all around; invert it, so that only the lips are white")
    return matte


def _whiteness(source: Any) -> Array:
    if isinstance(source, np.ndarray) and source.dtype.kind in "biu" and source.size and source.max() <= 1:
        source = floats(source)  # a mask of zeros and ones
    if isinstance(source, np.ndarray) and source.shape[2:] in ((), (1,)):
        return to_unit(source.astype(checked_type(source), copy=False).reshape(source.shape[:2]))
    pixels = read_photo(source).pixels
    matte = to_unit(brightest(pixels.transpose(2, 0, 1)))
    return matte * to_unit(pixels[..., 3]) if pixels.shape[2] == 4 else matte


def own_region(photo: Photo, landmarks: Array, mouth: MatteReading, matte: Array) -> Region | None:
    """A region around `matte`. Its light is still read from the true lips, so skin inside it is not taken for them."""
    left, top, width, height = cv2.boundingRect((matte > 0).view(np.uint8))
    corners = transform(np.array([[left + x, top + y] for x in (-1, width) for y in (-1, height)]), mouth.affine)
    before = np.maximum(_MARGIN - corners.min(0), 0).astype(int)
    after = np.maximum(corners.max(0) + _MARGIN - mouth.logits.shape[::-1], 0).astype(int)
    across = np.pad(mouth.across, list(zip(before, after))[::-1], "edge")
    affine = mouth.affine + np.column_stack([np.zeros((2, 2)), before])
    marked = cv2.dilate(np.uint8(warp(floats(matte > 0), affine, across.shape[::-1]) > 0), None)
    logits = np.maximum(
        np.pad(mouth.logits, list(zip(before, after))[::-1], constant_values=-8), 16 * floats(marked) - 8
    )
    region, lips = (mouth_region(photo, landmarks, x) for x in (MatteReading(affine, logits, across), mouth))
    if not region or not lips:
        return None
    to_region = np.array(
        [[1, 0, lips.columns.start - region.columns.start], [0, 1, lips.rows.start - region.rows.start]]
    )
    depth, core = (
        cv2.warpAffine(field, floats(to_region), region.matte.shape[::-1], borderValue=beyond)
        for field, beyond in ((lips.depth, float(lips.depth.min())), (lips.core, 0))
    )
    own = matte[region.rows, region.columns]
    return region._replace(matte=own, depth=depth, core=core + 0.02 * own, softness=lips.softness)
