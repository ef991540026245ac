"""The face pass sees 256 x 256 pixels of any photo. It says where lips may be, and paints a whole-face look."""

from typing import NamedTuple

import cv2
import numpy as np

from .._util.arrays import Array, floats, to_unit
from .._util.colors import unit_rgb
from ..face.finding.detect import Window
from ..lipstick import Lipstick, format_1_opacity
from ..photos.photo import Photo
from .mouth_pass import Place
from .network import LookFile, shipped

FORMAT = 1
SIZE = 256
OUTPUTS = ("residual", "lips", "size")
LIPS_STRIDE = 4
FACE_HEIGHT = 190
"""In the network's pixels, in a close-up."""
POSSIBLE = 0.15
"""The least chance of lips that is worth a closer look."""


class Guess(NamedTuple):
    place: Place
    area: float
    """Of its lips in the photo's pixels, each counting by how sure the network is of it."""


def condition(lipstick: Lipstick) -> Array:
    """What the face pass is told. Its opacity is that of format 1."""
    return floats([*unit_rgb(lipstick.color or "#000000"), lipstick.roughness, format_1_opacity(lipstick)])


def close_up(place: Place) -> Window:
    """The window in which a whole-face look is painted."""
    side, roll = place.face_height * SIZE / FACE_HEIGHT, place.roll if abs(place.roll) >= 0.5 else 0.0
    if not roll and 0.75 < side / SIZE < 1.25:  # pixel for pixel, which spares two resamplings
        return Window(np.floor(place.head.centre) + 0.5, SIZE)
    return Window(place.head.centre, side, roll)


def _inputs(photo: Photo, window: Window) -> dict[str, Array]:
    return {"photo": to_unit(photo.view(window.affine(SIZE), (SIZE, SIZE))).transpose(2, 0, 1)}


def residual_in(window: Window, photo: Photo, look: LookFile) -> Array:
    """`SIZE` x `SIZE` x 3."""
    return cv2.merge(list(look.run(_inputs(photo, window), OUTPUTS)[0]))


def guesses_in(window: Window, photo: Photo) -> list[Guess]:
    inputs = _inputs(photo, window) | {"lipstick": np.zeros(5, np.float32)}
    _, (lips,), (size,) = shipped("tiny").run(inputs, OUTPUTS)
    # The lips of an open mouth may not touch, so each is grown towards the other.
    lip = lips > POSSIBLE
    count, patches = cv2.connectedComponents(cv2.dilate(lip.view(np.uint8), np.ones((5, 3), np.uint8)))
    guesses, scale = [], window.side / SIZE
    for part in (lip & (patches == n) for n in range(1, count)):
        cells = np.argwhere(part)[:, ::-1]
        centre = window.to_photo((cells.min(0) + cells.max(0) + 1) / 2 / len(lips))
        height, area = np.clip(size[part].mean(), 16, 2 * SIZE), (lips[part] ** 4).sum() * LIPS_STRIDE**2
        guesses.append(Guess(Place.around(centre, float(height * scale)), float(area * scale**2)))
    return guesses
