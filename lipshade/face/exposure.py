"""How much light, and of what colour, falls on the lips: a network's reading of the face without its backdrop."""

from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.color import LUMA

from ..arrays import Array
from ..photos.photo import Photo, similarity, transform
from ..photos.spaces import SRGB
from . import networks
from .topology import EYES, face_height, face_roll, upright_bounds

SIZE = (80, 80)
_LOG_LIGHT = np.log(SRGB.linear_srgb(np.arange(256, dtype=np.uint8)[None]) + 0.001)


class Head(NamedTuple):
    """A small upright crop of the face, and the network's reading of it."""

    affine: Array
    crop: Array
    illuminant: Array
    """The linear RGB that a white patch on the lips would show."""
    plausibility: float
    """A logit: positive if the landmarks sit on a face that is the right way up."""


def head_affine(landmarks: Array, size: tuple[int, int] = SIZE, span: float = 1.0) -> Array:
    roll = face_roll(landmarks)
    return similarity(upright_bounds(landmarks, roll)[0], span * face_height(landmarks), roll, size)


def network_input(crop: Array, points: Array) -> Array:
    """Log light inside the hull of `points`, that hull, and the eyes. `crop` is 8-bit sRGB."""
    hull = cv2.convexHull(np.rint(0.96 * points + 0.04 * points.mean(0)).astype(np.int32))
    inside = cv2.fillConvexPoly(np.zeros(SIZE, np.float32), hull, 1)[None]
    eyes = cv2.fillPoly(np.zeros(SIZE, np.float32), np.rint(points[EYES]).astype(np.int32), 1)[None]
    return np.concatenate([cv2.LUT(crop, _LOG_LIGHT).transpose(2, 0, 1) * inside, inside, eyes])


def read_head(photo: Photo, landmarks: Array) -> Head:
    affine = head_affine(landmarks)
    crop = photo.view(affine, SIZE)
    output = networks.run("exposure", network_input(crop, transform(landmarks, affine))).ravel()
    # The network hedges between dim light and dark skin. On people held out, it saw three quarters of a dimming.
    illuminant = np.exp(output[:3] + 0.25 * min(float(output[:3].mean()), 0.0))
    # Cameras compress what is brighter than a correct exposure, so a bright photo brightens a shade only a little.
    excess = max(float(illuminant @ LUMA), 1.0)
    return Head(affine, crop, illuminant / excess**0.7, float(output[3]))
