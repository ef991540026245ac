"""Where faces may be, and the landmarks there."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..._util.arrays import Array
from ...photos.photo import Photo, similarity, transform
from ..topology import face_roll, upright_bounds
from . import models

_MARGIN = 1.5  # the landmark model was trained on faces that fill two thirds of its crop


class Window(NamedTuple):
    """A square of the photo, turned clockwise by `roll` radians."""

    centre: Array
    side: float
    roll: float = 0.0

    def affine(self, size: int) -> Array:
        return similarity(self.centre, self.side, self.roll, (size, size))

    def to_photo(self, shares: Array) -> Array:
        """... x 2 points, from shares of the window's side."""
        cos, sin = self.side * math.cos(self.roll), self.side * math.sin(self.roll)
        return (shares[..., :2] - 0.5) @ np.array([[cos, sin], [-sin, cos]]) + self.centre


class Detection(NamedTuple):
    window: Window
    score: float
    side_on: bool
    mouth: Array


def whole_photo(photo: Photo, roll: float = 0.0) -> Window:
    return Window((np.array(photo.size) - 1) / 2, max(photo.size), roll)


def window_of(affine: Array, size: tuple[int, int]) -> Window:
    """As wide as the crop of `size` that `affine` makes."""
    back = cv2.invertAffineTransform(affine)
    centre = transform((np.array(size) - 1) / 2, back)
    return Window(centre, float(size[0] * np.hypot(*back[:, 0])), float(np.arctan2(back[1, 0], back[0, 0])))


def detect_faces(photo: Photo, within: Window, reach: models.Reach) -> list[Detection]:
    """Faces that are roughly upright in `within`, largest first."""
    size = models.DETECTOR_SIZE[reach]
    found = []
    for score, box, keypoints in models.detect(photo.view(within.affine(size), (size, size)), reach):
        across, down = (keypoints[1] - keypoints[0]).tolist()  # from eye to eye
        side_on = bool(math.hypot(across, down) < 0.25 * box[2])
        roll = within.roll + (0.0 if side_on else math.atan2(down, across))
        window = Window(within.to_photo(box[:2] + box[2:] / 2), _MARGIN * max(box[2:]) * within.side, roll)
        found.append(Detection(window, score, side_on, within.to_photo(keypoints[3])))
    return sorted(found, key=lambda detection: -detection.window.side)


def landmarks_in(photo: Photo, window: Window, lenient: bool = False) -> Array | None:
    """478 x 3, in pixels from the centre of the photo's first one; z grows away from the camera."""
    size = models.LANDMARK_SIZE
    shares = models.landmarks(photo.view(window.affine(size), (size, size)), lenient)
    return None if shares is None else np.column_stack([window.to_photo(shares), shares[:, 2] * window.side])


def window_around(landmarks: Array) -> Window:
    roll = face_roll(landmarks)
    centre, extent = upright_bounds(landmarks, roll)
    return Window(centre, _MARGIN * extent.max(), roll)


def landmarks_of(photo: Photo, detection: Detection) -> Array | None:
    if not detection.side_on:
        return landmarks_in(photo, detection.window)
    # The landmark model doubts true profiles, so a sure detector overrules it.
    return landmarks_in(photo, detection.window, lenient=detection.score > 0.6)
