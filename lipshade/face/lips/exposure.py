"""How much light, and of what colour, falls on the lips: a network's reading of the face without its backdrop."""

from typing import NamedTuple

import cv2
import numpy as np

from ..._util.arrays import Array, floats
from ...networks import runner
from ...photos.photo import Photo, similarity, transform
from ...photos.spaces import SRGB
from ..topology import EYES, face_height, face_roll, skin_colour, upright_bounds

SIZE = (80, 80)
LOG_LIGHT = np.log(SRGB.linear_srgb(np.arange(256, dtype=np.uint8)[None]) + 0.001)


class Head(NamedTuple):
    """A small upright crop of the face, and the network's reading of it."""

    affine: Array
    crop: Array
    skin: Array
    """Of the cheeks, nose and forehead, in linear RGB as photographed."""
    illuminant: Array
    """The linear RGB that a white patch on the lips would show."""
    plausibility: float
    """A logit: positive if the landmarks sit on a face that is the right way up."""


def head_affine(landmarks: Array, size: tuple[int, int] = SIZE, span: float = 1.0) -> Array:
    roll = face_roll(landmarks)
    return similarity(upright_bounds(landmarks, roll)[0], span * face_height(landmarks), roll, size)


def network_input(crop: Array, points: Array) -> Array:
    """Log light inside the hull of `points`, that hull, and the eyes. `crop` is 8-bit sRGB."""
    hull = np.rint(0.96 * cv2.convexHull(floats(points)) + 0.04 * points.mean(0)).astype(np.int32)
    inside = cv2.fillConvexPoly(np.zeros(SIZE, np.float32), hull, 1)[None]
    eyes = cv2.fillPoly(np.zeros(SIZE, np.float32), np.rint(points[EYES]).astype(np.int32), 1)[None]
    return np.concatenate([cv2.LUT(crop, LOG_LIGHT).transpose(2, 0, 1) * inside, inside, eyes])


def _cropped(photo: Photo, landmarks: Array) -> tuple[Array, Array, Array]:
    """The first three fields of a `Head`."""
    affine = head_affine(landmarks)
    crop = photo.view(affine, SIZE)
    return affine, crop, skin_colour(SRGB.linear_srgb(crop), transform(landmarks, affine))


def reframed_head(photo: Photo, landmarks: Array, before: Head) -> Head:
    """The same person a frame later, without the network: their skin has not changed, so its light has."""
    affine, crop, skin = _cropped(photo, landmarks)
    change = (skin + 1e-3) / (before.skin + 1e-3)
    # A small change is mostly noise, and is followed slowly.
    change = change ** float(np.interp(np.abs(np.log(change)).max(), (0.03, 0.15), (0.15, 1)))
    return Head(affine, crop, (before.skin + 1e-3) * change - 1e-3, before.illuminant * change, before.plausibility)


def read_head(photo: Photo, landmarks: Array) -> Head:
    affine, crop, skin = _cropped(photo, landmarks)
    output = runner.run("exposure", network_input(crop, transform(landmarks, affine))).ravel()
    return Head(affine, crop, skin, np.exp(output[:3]), float(output[3]))
