"""Turns a look and some unlabelled portraits into thousands of pairs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from ...._util.arrays import Array, floats, from_unit, to_unit
from ....datasets.sampler import draw_lipstick
from ....errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError
from ....face.face import Face
from ....face.finding.search import largest_face
from ....face.lips.matte import mouth_affine
from ....face.topology import face_height
from ....photos.photo import moved
from ....photos.read import read_photo
from ....rendering.render import render
from ...data import occluders
from ...data.camera import degrade, saturate, smooth_noise
from ...data.mouths import Drawing
from .pairs import SURROUNDINGS, Pair, head_of, head_view, pair_of

Teacher = Callable[[Generator, Face], tuple[Array, Sequence[Array]]]
"""Makes a face up in one or more ways. It gives the pictures, and what the network is told of each."""

_TRIES = 200
_OCCLUDER_CANVAS = (288, 256)


class Amplifier:
    """Each call takes a portrait, photographs it anew, has the teacher make it up, and perhaps covers part of it."""

    def __init__(
        self, portraits: Sequence[Path], teacher: Teacher, odds: Array | None = None, surroundings: float = SURROUNDINGS
    ) -> None:
        self.portraits, self.teacher, self.odds, self.surroundings = portraits, teacher, odds, surroundings
        self._landmarks: dict[Path, Array | None] = {}

    def __call__(self, rng: Generator) -> Pair:
        for _ in range(_TRIES):
            if not (head := self._head(self.portraits[rng.choice(len(self.portraits), p=self.odds)])):
                continue
            with suppress(NoFaceError, LipsHiddenError):
                pixels, landmarks = _from_afar(rng, *head) if rng.random() < 0.14 else head
                face = Face.from_landmarks(_rephotographed(rng, pixels), landmarks)
                if rng.random() < 0.06:  # some people already wear another lipstick
                    face = Face.from_landmarks(render(face, draw_lipstick(rng)), landmarks)
                pair = self._taught(rng, face)
                return partly_covered(rng, pair) if rng.random() < 0.16 else pair
        raise LipshadeError("hardly any of the portraits can be read and shows lips; give a folder of ones that do")

    def as_it_is(self, portrait: Path) -> Pair | None:
        with suppress(NoFaceError, LipsHiddenError):
            if head := self._head(portrait):
                return self._taught(np.random.default_rng(0), Face.from_landmarks(*head))
        return None

    def _taught(self, rng: Generator, face: Face) -> Pair:
        return pair_of(face, *self.teacher(rng, face))

    def _head(self, file: Path) -> tuple[Array, Array] | None:
        """The face with its surroundings, and its landmarks there. Each file is searched only once."""
        if file not in self._landmarks:
            self._landmarks[file] = None
            with suppress(PhotoError, NoFaceError, LipsHiddenError):
                self._landmarks[file] = largest_face(read_photo(file), thorough=False).landmarks
        if (landmarks := self._landmarks[file]) is None:
            return None
        affine, size = head_view(photo := read_photo(file), landmarks, self.surroundings)
        return photo.view(affine, size), moved(landmarks, affine)


def _from_afar(rng: Generator, pixels: Array, landmarks: Array) -> tuple[Array, Array]:
    """With the face 55 to 130 pixels high, as a camera across a room has it."""
    scale = min(rng.uniform(55, 130) / face_height(landmarks), 1)
    smaller = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return smaller, (landmarks + 0.5) * scale - 0.5


def _rephotographed(rng: Generator, pixels: Array) -> Array:
    if rng.random() < 0.3:
        return pixels
    picture = to_unit(pixels) ** float(np.exp(rng.normal(0, 0.1)))
    picture = saturate(picture, 0 if rng.random() < 0.02 else np.exp(rng.normal(0, 0.15)))
    shadows = rng.uniform(0, 0.12) * smooth_noise(rng, (*pixels.shape[:2], 1), 3)
    picture = picture * (1 + shadows) * floats(np.exp(rng.normal(-0.04, 0.16) + rng.normal(0, 0.04, 3)))
    return from_unit(degrade(rng, picture, 1) if rng.random() < 0.3 else picture)


def partly_covered(rng: Generator, pair: Pair) -> Pair:
    """Puts the same hand, microphone or hair in front of the mouth, before and after."""
    head = head_of(pair)
    # Drawn on black and on white, an occluder gives what it adds and what it lets through.
    shape, seed, whole = _OCCLUDER_CANVAS[::-1], rng.integers(1 << 31), rng.random() < 0.15
    drawings = [Drawing(np.full((*shape, 3), level, np.float32), *np.ones((3, *shape), np.float32)) for level in (0, 1)]
    for drawing in drawings:
        drawing.lips[: shape[0] // 2 - 16] = 0  # a moustache starts at the top of the lips
        occluders.occlude(np.random.default_rng(seed), drawing, head, head, whole)
    black, white = drawings
    added, stopped, covered = (
        cv2.warpAffine(
            floats(layer),
            mouth_affine(pair.landmarks, _OCCLUDER_CANVAS),
            pair.before.shape[1::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        for layer in (black.picture, 1 - white.picture + black.picture, black.covered)
    )
    inside = pair.box.slices
    return pair._replace(
        before=from_unit(to_unit(pair.before) * (1 - stopped) + added),
        afters=from_unit(to_unit(pair.afters) * (1 - stopped[inside]) + added[inside]),
        marks=from_unit(to_unit(pair.marks) * (1 - covered[inside][..., None])),
    )
