"""A part of a photo at some scale, with its faces analysed at that scale."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array
from ..errors import LipsHiddenError
from ..face.face import Box, Face, face_at
from ..face.finding.search import Sighting
from ..photos.photo import Photo, rebased, shrunk
from .strokes import Strokes, mended


class Wearer(NamedTuple):
    """A face that is to be painted."""

    number: int
    found: Sighting
    strokes: Strokes


class View:
    def __init__(self, photo: Photo, frame: Box, longest: int | None) -> None:
        """`frame` of the photo, shrunk if a side is over `longest`."""
        self.frame, self._lock = frame, threading.Lock()
        self.photo = replace(photo, pixels=np.ascontiguousarray(shrunk(photo.pixels[frame.slices], longest)))
        self._plain: dict[int, Face | None] = {}
        self._mended: dict[int, tuple[Strokes, Face | None]] = {}

    def faces(self, wearers: list[Wearer]) -> list[Face]:
        """Leaves out those whose lips are outside the view, too small to show in it, or wholly erased."""
        with self._lock:
            return [face for wearer in wearers if (face := self._face(wearer))]

    def _face(self, wearer: Wearer) -> Face | None:
        number, found, strokes = wearer
        if number not in self._plain:
            self._plain[number] = self._analysed(found)
        if not (plain := self._plain[number]) or not strokes:
            return plain
        if number not in self._mended or self._mended[number][0] != strokes:
            self._mended[number] = strokes, _with_matte(plain, mended(plain.matte, strokes, self.frame))
        return self._mended[number][1]

    def _analysed(self, found: Sighting) -> Face | None:
        left, top, right, bottom = self.frame
        head = found.head._replace(affine=rebased(found.head.affine, left, top))
        mouth = found.mouth and found.mouth._replace(affine=rebased(found.mouth.affine, left, top))
        moved = Sighting(found.landmarks - (left, top, 0), head, mouth)
        with suppress(LipsHiddenError):
            return face_at(self.photo, moved.resized(np.divide(self.photo.size, (right - left, bottom - top))))
        return None


def _with_matte(face: Face, matte: Array) -> Face | None:
    """As `Face.with_matte`, less its checks for a file that was saved wrongly. `matte` is H x W floats."""
    matte[matte < 0.5 / 255] = 0  # what the downloaded matte cannot hold
    return face_at(face._photo, face._found, lambda _: face.light, matte) if matte.any() else None


def matte_in(box: Box, faces: list[Face]) -> Array:
    """H x W floats over `box`, which holds every face's own: how much of each pixel gets lipstick."""
    matte = np.zeros((box.bottom - box.top, box.right - box.left), np.float32)
    for face in faces:
        part = matte[face.box.within(box).slices]
        np.maximum(part, face._in_box(face.surface.matte), out=part)
    return matte
