"""Strokes of the brush and the eraser. They are kept as lines, so that they mend a matte of any scale alike."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from .._util.arrays import Array, to_unit
from ..errors import SettingError
from ..face.face import Box
from ..photos.photo import footprint, transform, warp

_MOST_STROKES, _MOST_POINTS = 2000, 200_000  # for one face
_RADII = 1 / 200, 1 / 4  # as shares of the close-up's longer side
_RADIUS, _BLUR = 12, 2.4  # in pixels of the sheet on which a stroke is drawn before it is scaled
_MARGIN = _RADIUS + 4 * _BLUR
_SHIFT = 4  # bits of a coordinate's fraction, for OpenCV


class Stroke(NamedTuple):
    """In the photo's pixels, measured from its corner."""

    erases: bool
    radius: float
    points: tuple[tuple[float, float], ...]


Strokes = tuple[Stroke, ...]


def read_strokes(given: Any, frame: Box) -> Strokes:
    """From the page's JSON. They are kept to `frame`, the close-up in which they were drawn."""
    side = max(frame.right - frame.left, frame.bottom - frame.top)

    def read(erases: Any, radius: Any, points: Any) -> Stroke:
        line = np.array(points, float)
        if line.ndim != 2 or line.shape[1] != 2 or not np.isfinite(line + float(radius)).all():
            raise ValueError
        radius = np.clip(float(radius), *np.multiply(_RADII, side))
        return Stroke(bool(erases), float(radius), tuple(map(tuple, line.clip(frame[:2], frame[2:]).tolist())))

    try:
        too_many = len(given) > _MOST_STROKES or sum(len(stroke["points"]) for stroke in given) > _MOST_POINTS
        strokes = () if too_many else tuple(read(**stroke) for stroke in given)
    except (KeyError, OverflowError, TypeError, ValueError):
        raise SettingError("a stroke needs erases, a radius, and points as pairs of numbers") from None
    if too_many:
        raise SettingError(f"a face takes {_MOST_STROKES} strokes and {_MOST_POINTS} points at most; undo some")
    return strokes


def mended(matte: Array, strokes: Strokes, frame: Box) -> Array:
    """A copy of `matte`, H x W floats in 0..1 that span `frame` of the photo, with the strokes drawn in order."""
    matte, size = matte.copy(), (matte.shape[1], matte.shape[0])
    step = np.subtract(frame[2:], frame[:2]) / size  # photo pixels for each of the matte's
    for stroke in strokes:
        sheet, corner = _drawn(stroke)
        scale = _RADIUS / stroke.radius
        # Both grids count from the centre of their first pixel, and strokes from its corner.
        to_sheet = np.column_stack([np.diag(scale * step), scale * (frame[:2] + step / 2 - corner) - 0.5])
        rows, columns = footprint(to_sheet, sheet.shape[::-1], size)
        if (part := matte[rows, columns]).size:
            to_sheet[:, 2] = transform(np.array([columns.start, rows.start]), to_sheet)
            cover = to_unit(warp(sheet, cv2.invertAffineTransform(to_sheet), part.shape[::-1]))
            part += cover * ((not stroke.erases) - part)
    return matte


def _drawn(stroke: Stroke) -> tuple[Array, Array]:
    """The stroke's soft cover as H x W bytes, and where that sheet's corner lies in the photo."""
    points, scale = np.array(stroke.points), _RADIUS / stroke.radius
    corner = points.min(0) - _MARGIN / scale
    line = (np.vstack([points, points[-1]]) - corner) * scale - 0.5  # a tap needs two points too
    sheet = np.zeros(np.ceil(line.max(0) + _MARGIN + 1).astype(int)[::-1], np.uint8)
    cv2.polylines(sheet, [np.rint(line * 2**_SHIFT).astype(np.int32)], False, 255, 2 * _RADIUS - 1, cv2.LINE_AA, _SHIFT)
    return cv2.GaussianBlur(sheet, (0, 0), _BLUR), corner
