"""How much light, and of what colour, falls on the lips. Two networks read it from the face, without its backdrop.

The first takes out any cast shadow, and says how much of it falls on the lips. The second reads the light that is left.
"""

from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.ops import lerp

from ..._util.arrays import Array, floats
from ..._util.layout import channels_first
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
    """Of the cheeks, nose and forehead, in linear RGB, under the light that the lips get."""
    illuminant: Array
    """The linear RGB that a white patch on the lips would show."""
    plausibility: float
    """A logit: positive if the landmarks sit on a face that is the right way up."""
    evening: Array | float = 1.0
    """`skin` over the skin as photographed. It is 1 unless a shadow falls on a part of the face."""

    def towards(self, other: "Head", share: float) -> "Head":
        """With its light moved that share of the way to another reading of the same frame."""
        names = "skin", "illuminant", "evening"
        return self._replace(**{name: lerp(getattr(self, name), getattr(other, name), share) for name in names})


def head_affine(landmarks: Array, size: tuple[int, int] = SIZE, span: float = 1.0) -> Array:
    roll = face_roll(landmarks)
    return similarity(upright_bounds(landmarks, roll)[0], span * face_height(landmarks), roll, size)


def network_input(crop: Array, points: Array) -> Array:
    """Log light inside the hull of `points`, that hull, and the eyes. `crop` is 8-bit sRGB."""
    hull = np.rint(0.96 * cv2.convexHull(floats(points)) + 0.04 * points.mean(0)).astype(np.int32)
    inside = cv2.fillConvexPoly(np.zeros(SIZE, np.float32), hull, 1)[None]
    eyes = cv2.fillPoly(np.zeros(SIZE, np.float32), np.rint(points[EYES]).astype(np.int32), 1)[None]
    return np.concatenate([channels_first(cv2.LUT(crop, LOG_LIGHT)) * inside, inside, eyes])


def _cropped(photo: Photo, landmarks: Array) -> tuple[Array, Array, Array]:
    """The first three fields of a `Head`."""
    affine = head_affine(landmarks)
    crop = photo.view(affine, SIZE)
    return affine, crop, skin_colour(SRGB.linear_srgb(crop), transform(landmarks, affine))


def reframed_head(photo: Photo, landmarks: Array, before: Head) -> Head:
    """The same person a frame later, without the network: their skin has not changed, so its light has."""
    affine, crop, skin = _cropped(photo, landmarks)
    change = (skin * before.evening + 1e-3) / (before.skin + 1e-3)
    # A small change is mostly noise, and is followed slowly.
    change = change ** float(np.interp(np.abs(np.log(change)).max(), (0.03, 0.15), (0.15, 1)))
    skin = (before.skin + 1e-3) * change - 1e-3
    return before._replace(affine=affine, crop=crop, skin=skin, illuminant=before.illuminant * change)


def read_head(photo: Photo, landmarks: Array) -> Head:
    affine, crop, skin = _cropped(photo, landmarks)
    points = transform(landmarks, affine)
    shadow = runner.run("shadow", inputs := network_input(crop, points))
    evening: Array | float = 1.0
    on_lips = shadow[3:, 0, 0]
    if shadow.any():
        on_face = cv2.resize(shadow[:3].transpose(1, 2, 0), SIZE)
        inputs[:3] -= on_face.transpose(2, 0, 1) * inputs[3]
        evening = (skin_colour(SRGB.linear_srgb(crop) * np.exp(on_lips - on_face), points) + 1e-4) / (skin + 1e-4)
    output = runner.run("exposure", inputs).ravel()
    return Head(affine, crop, skin * evening, np.exp(output[:3] + on_lips), float(output[3]), evening)
