"""A photo before and after its makeup."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...._util.arrays import Array, floats, from_unit
from ....face.face import Box, Face
from ....face.lips.exposure import head_affine
from ....face.topology import face_height
from ....photos.photo import Photo, footprint, similarity
from ...data.samples import HEAD_SIZE, HEAD_SPAN

_TALLEST_FACE = 280  # pixels; the network never sees one much larger
SURROUNDINGS = 1.9  # face heights
_FULL_CHANGE = 128  # 8-bit levels at which makeup counts as covering what is under it


class Pair(NamedTuple):
    before: Array
    """8-bit sRGB."""
    landmarks: Array
    box: Box
    """Around the lips and all that changes. The rest of the fields cover only this."""
    afters: Array
    """One picture for each of `lipsticks`."""
    lipsticks: Array
    """Rows of what the network is told."""
    marks: Array
    """Two 8-bit channels: how far makeup covers each pixel, and how far visible lip does."""
    light: Array
    """In sRGB, what a white patch on the lips would show."""


def pair_of(face: Face, afters: Array, lipsticks: Sequence[Array]) -> Pair:
    """From a face in 8-bit sRGB, and whole pictures of it made up."""
    before, lips = face._photo.pixels, face.matte
    change = cv2.absdiff(afters[0], before).max(2)
    left, top, width, height = cv2.boundingRect(((change > 0) | (lips > 0)).view(np.uint8))
    box = Box(left, top, left + max(width, 1), top + max(height, 1))
    lips, change = lips[box.slices], change[box.slices]
    painted = (lips > 0.02) & (len(afters) > 1 or np.average(change, weights=lips + 1e-9) > 4)
    marks = from_unit(np.dstack([np.where(painted, lips, np.sqrt(change / _FULL_CHANGE)), lips]))
    afters = np.array([after[box.slices] for after in afters])
    return Pair(before, face.landmarks, box, afters, np.array(lipsticks), marks, encoded_light(face))


def encoded_light(face: Face) -> Array:
    return floats(face.light.illuminant) ** (1 / 2.2)


def head_of(pair: Pair) -> Array:
    """Framed as `Samples.head` is, for what takes scraps of it."""
    return Photo(pair.before).view(head_affine(pair.landmarks, HEAD_SIZE, HEAD_SPAN), HEAD_SIZE)


def head_view(photo: Photo, landmarks: Array, surroundings: float = SURROUNDINGS) -> tuple[Array, tuple[int, int]]:
    """For `Photo.view`: the face and its surroundings, in no more detail than training uses."""
    height = face_height(landmarks)
    window = similarity(landmarks[:, :2].mean(0), surroundings * height, 0, (1, 1))
    rows, columns = footprint(window, (1, 1), photo.size)
    size, scale = np.array([columns.stop - columns.start, rows.stop - rows.start]), min(1, _TALLEST_FACE / height)
    width, height = np.maximum(size * scale, 1).astype(int).tolist()
    centre = (size - 1) / 2 + [columns.start, rows.start]
    return similarity(centre, width / scale, 0, (width, height)), (width, height)
