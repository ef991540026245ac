"""Which of MediaPipe's landmarks are what, and smooth curves through the lips'."""

import math
from functools import cache

import cv2
import numpy as np

from .._util.arrays import Array, median

LANDMARKS = 468
FOREHEAD, NOSE_TIP, CHIN, RIGHT_CHEEK, LEFT_CHEEK = 10, 1, 152, 234, 454
# Each runs from the mouth's corner on the picture's left to the other.
UPPER_OUTER = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291]
UPPER_INNER = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
LOWER_INNER = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
LOWER_OUTER = [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291]
LIP_CURVES = np.array([UPPER_OUTER, UPPER_INNER, LOWER_INNER, LOWER_OUTER])
EYES = [
    [33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7],
    [263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249],
]
BROWS = [[70, 63, 105, 66, 107, 55, 65, 52, 53, 46], [300, 293, 334, 296, 336, 285, 295, 282, 283, 276]]
# Cheeks, nose and forehead: skin that beards and lipstick do not reach.
BARE_SKIN = [9, 151, 108, 337, 6, 197, 195, 5, 50, 280, 101, 330, 118, 347, 36, 266, 205, 425, 100, 329, 117, 346]


@cache
def _spline_weights(knots: int, steps: int) -> Array:
    """Catmull and Rom 1974, with the end points mirrored."""
    t = np.linspace(0, knots - 1, (knots - 1) * steps + 1)
    first = np.minimum(t.astype(int), knots - 2)
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    padded = np.pad(np.eye(knots), ((1, 1), (0, 0)), "reflect", reflect_type="odd")
    return np.einsum("sk,skn->sn", (t - first)[:, None] ** np.arange(4) @ basis, padded[first[:, None] + np.arange(4)])


def lip_curves(landmarks: Array, steps: int = 4) -> Array:
    """The four lip edges from top to bottom, as splines with `steps` points per landmark."""
    return _spline_weights(LIP_CURVES.shape[1], steps) @ landmarks[LIP_CURVES]


def fill_between(top: Array, bottom: Array, size: tuple[int, int], hole: Array | None = None) -> Array:
    """Coverage in 0..1 of the area between two curves, less that between the two of `hole`."""
    # Drawn larger, since OpenCV includes the outline's own pixels and so fattens a polygon.
    fine = np.zeros((4 * size[1], 4 * size[0]), np.uint8)
    for upper, lower, value in [(top, bottom, 255)] + ([] if hole is None else [(hole[0], hole[1], 0)]):
        ring = (np.concatenate([upper, lower[::-1]])[:, :2] + 0.5) * 4 - 0.5
        cv2.fillPoly(fine, [np.rint(ring * 8).astype(np.int32)], value, shift=3)
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def outline_mask(curves: Array, size: tuple[int, int]) -> Array:
    """The lips as `lip_curves` outline them."""
    return fill_between(curves[0], curves[3], size, curves[1:3])


def face_height(landmarks: Array) -> float:
    return math.dist(landmarks[CHIN].tolist(), landmarks[FOREHEAD].tolist())


def face_roll(landmarks: Array) -> float:
    """Clockwise, in radians. From the face's long axis, which unlike the line of the eyes survives a profile."""
    down = landmarks[CHIN] - landmarks[FOREHEAD]
    return math.atan2(-down[0], down[1])


def upright_bounds(points: Array, roll: float) -> tuple[Array, Array]:
    """The centre and the (width, height) of the box around `points` that is turned by `roll`."""
    axes = np.array([[math.cos(roll), math.sin(roll)], [-math.sin(roll), math.cos(roll)]])
    turned = axes @ points[..., :2].reshape(-1, 2).T
    low, high = turned.min(1), turned.max(1)
    return (low + high) / 2 @ axes, high - low


def skin_colour(linear: Array, points: Array) -> Array:
    """The median of a crop at the `BARE_SKIN` landmarks, which `points` gives in the crop's coordinates."""
    x, y = np.rint(points[BARE_SKIN, :2]).astype(int).clip(0, np.array(linear.shape[1::-1]) - 1).T
    return median(linear[y, x])
