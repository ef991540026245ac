"""The mouth pass sees a crop of the head and one of the mouth. It paints the lips, and says where to crop next."""

from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.records import Material, width

from .._util.arrays import Array, floats, to_unit
from ..face.finding.detect import Window, window_of
from ..face.lips import matte
from ..face.lips.exposure import head_affine
from ..photos.photo import Photo, similarity
from .network import LookFile

FORMAT = 2
HEAD_SIZE, MOUTH_SIZE = (96, 96), matte.SIZE
HEAD_SPAN = 1.2
"""The head's window, in heights of the face."""
MOUTH_DROP, MOUTH_SPAN = 0.24, 0.55
"""How far the mouth usually is below the face's middle, and its window's usual width, in heights of the face."""
INPUTS = {
    "head": (3, *HEAD_SIZE[::-1]),
    "mouth": (3, *MOUTH_SIZE[::-1]),
    "lipstick": (width(Material), 1, 1),
    "place": (7, 1, 1),
    "memory": (4, 1, 1),
}
OUTPUTS = ("layer", "lips", "face", "moved", "next_place", "next_memory")


class Place(NamedTuple):
    """The two windows, in the photo's pixels. Both are turned clockwise by `roll` radians."""

    head_x: float
    head_y: float
    head_width: float
    roll: float
    mouth_x: float
    mouth_y: float
    mouth_width: float

    @classmethod
    def of(cls, landmarks: Array) -> "Place":
        head = window_of(head_affine(landmarks, HEAD_SIZE, HEAD_SPAN), HEAD_SIZE)
        mouth = window_of(matte.mouth_affine(landmarks), MOUTH_SIZE)
        return cls(*floats([*head.centre, head.side, head.roll, *mouth.centre, mouth.side]).tolist())

    @classmethod
    def around(cls, mouth: Array, face_height: float) -> "Place":
        """For a usual, upright face."""
        x, y = mouth.tolist()
        return cls(x, y - MOUTH_DROP * face_height, HEAD_SPAN * face_height, 0.0, x, y, MOUTH_SPAN * face_height)

    @property
    def head(self) -> Window:
        return Window(np.array([self.head_x, self.head_y]), self.head_width, self.roll)

    @property
    def mouth(self) -> Window:
        return Window(np.array([self.mouth_x, self.mouth_y]), self.mouth_width, self.roll)

    @property
    def face_height(self) -> float:
        return self.head_width / HEAD_SPAN


class Pose(NamedTuple):
    face: float
    """The chance that the head's window holds a face."""
    moved: float
    """How far off the windows were, in widths of the head's."""
    place: Place


class Painting(NamedTuple):
    layer: Array
    """96 x 128 x 4, over the mouth's window. A pixel gains the first three, and itself times the fourth."""
    lips: float
    """The share of that window that is surely lip."""


def _crop(photo: Photo, window: Window, size: tuple[int, int]) -> Array:
    return to_unit(photo.view(similarity(*window, size), size)).transpose(2, 0, 1)


def _inputs(photo: Photo, place: Place, look: LookFile, lipstick: Array | None) -> dict[str, Array]:
    inputs = {name: np.zeros(shape, np.float32) for name, shape in INPUTS.items()}
    inputs |= {"head": _crop(photo, place.head, HEAD_SIZE), "place": floats(place).reshape(-1, 1, 1)}
    if lipstick is not None:
        inputs["lipstick"] = lipstick
    return {name: x for name, x in inputs.items() if name != "lipstick" or look.takes_lipstick}


def pose_at(place: Place, photo: Photo, look: LookFile) -> Pose:
    """Runs only the part that reads the head."""
    face, moved, closer = look.run(_inputs(photo, place, look, None), ("face", "moved", "next_place"))
    return Pose(face.item(), moved.item(), Place(*closer.ravel().tolist()))


def painting_at(place: Place, photo: Photo, look: LookFile, lipstick: Array | None) -> Painting:
    """`lipstick` is 18 x 1 x 1, for a file that takes one."""
    inputs = _inputs(photo, place, look, lipstick) | {"mouth": _crop(photo, place.mouth, MOUTH_SIZE)}
    layer, lips = look.run(inputs, ("layer", "lips"))
    return Painting(cv2.merge(list(layer)), lips.item())
