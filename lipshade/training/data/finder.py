"""Random training examples for the mouth finder: parts of faces, and of pictures that have none."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from ..._util.arrays import Array, floats, from_unit, to_unit
from ...errors import LipshadeError
from ...face.finding.detect import detect_faces, landmarks_of, whole_photo, window_of
from ...face.finding.finder import GAINS, SIDE, SPAN, STRIDE, network_input
from ...face.lips.matte import SIZE, mouth_affine
from ...face.topology import EYES, NOSE_TIP, face_height, face_roll, lip_curves, outline_mask
from ...light import read_envmap
from ...photos.folders import files_in
from ...photos.photo import Photo, moved, shrunk, similarity, warp
from ...photos.read import read_photo
from ...photos.spaces import encode_srgb8
from . import mouths, occluders
from .camera import degrade, pixel_grid, saturate
from .clutter import clutter
from .index import Entry
from .pool import Pool
from .samples import Samples, balanced_odds

_WHOLE = 640  # pixels; sharp photos are kept whole at this size, for their close detail and their backdrops
_CELLS = SIDE // STRIDE


class FinderExamples:
    def __init__(self, entries: list[Entry], samples: Samples, envmaps: Path | None) -> None:
        self.samples, self.rows = samples, [entries[n] for n in samples.entry]
        usable = np.array([not row.held_out for row in self.rows]) & ~samples.side_on
        if not usable.any():
            raise LipshadeError("the index has no face to train on that is not held out or in profile")
        self.sharp = samples.detail > 1.3
        self.odds = balanced_odds(self.rows, [(0.3, usable & self.sharp), (0.7, usable & ~self.sharp)])
        heads = samples.head[usable]
        self.clutter = Pool(lambda rng: from_unit(clutter(rng, heads, 128)), 2500)
        maps = [read_envmap(file, 1024) for file in files_in(envmaps, [".hdr"])] if envmaps else []
        self.places = [encode_srgb8(floats(0.2 * x / np.median(x))) for x in maps]
        self._whole: dict[int, tuple[Array, Array]] = {}

    def __call__(self, rng: Generator) -> tuple[Array, Array, Array]:
        """The network's input; for each cell the five numbers of its mouth; and 1 on a mouth, 0 on none, or -1."""
        if (kind := rng.random()) < 0.22:
            place = self.places and kind < 0.08
            source = self.places[rng.integers(len(self.places))] if place else self.clutter.draw(rng)
            centre, span = rng.uniform(0.3, 0.7, 2) * source.shape[1::-1], SIDE * float(np.exp(rng.normal(0, 0.3)))
            if place:
                centre[0] = rng.uniform(0.05, 0.95) * source.shape[1]
            landmarks, roll = None, rng.normal(0, 0.6)
        else:
            source, landmarks = self._face(int(rng.choice(len(self.odds), p=self.odds)))
            centre, span, roll = _view(rng, source, landmarks, on_mouth=kind < 0.68)
        affine = similarity(centre, span, roll, (SIDE, SIDE))
        if rng.random() < 0.5:
            affine[0] = [0, 0, SIDE - 1] - affine[0]
        picture = to_unit(warp(source, affine, (SIDE, SIDE)))
        inside = floats(cv2.warpAffine(np.ones(source.shape[:2], np.uint8), affine, (SIDE, SIDE)))
        lips = np.zeros_like(inside)
        if landmarks is not None:
            landmarks = moved(landmarks, affine)
            lips = outline_mask(lip_curves(landmarks, 1), (SIDE, SIDE))
        if lips.sum() > 20 and rng.random() < 0.22:
            mouths.wear_lipstick(rng, drawing := mouths.Drawing(picture, lips, lips, lips))
            picture = drawing.picture
        if rng.random() < (0.6 if 0.22 < kind < 0.68 else 0.35):
            inside *= _frame(rng, landmarks if kind < 0.68 else None)
        shown = float((lips * inside).sum() / (lips.sum() + 1e-3))
        return network_input(_photograph(rng, picture) * inside[..., None], inside), *_labels(landmarks, shown)

    def _face(self, row: int) -> tuple[Array, Array]:
        """A picture and its landmarks."""
        if self.sharp[row] and row not in self._whole:
            photo = Photo(shrunk(read_photo(self.rows[row].file).pixels[..., :3], _WHOLE))
            found = detect_faces(photo, whole_photo(photo), "near")
            if found and (landmarks := landmarks_of(photo, found[0])) is not None:
                self._whole[row] = photo.space.srgb8(np.ascontiguousarray(photo.pixels)), landmarks
        return self._whole.get(row, (self.samples.head[row], self.samples.landmarks[row]))


def _crop_of(landmarks: Array) -> tuple[Array, float]:
    """The centre and the width of the matte's crop."""
    return window_of(mouth_affine(landmarks), SIZE)[:2]


def _view(rng: Generator, source: Array, landmarks: Array, on_mouth: bool) -> tuple[Array, float, float]:
    """A centre, width and roll. Off the mouth, eyes and nostrils get most looks, since they are most like one."""
    centre, span = _crop_of(landmarks)
    span, roll = span * SIDE / SPAN, face_roll(landmarks) + rng.normal(0, 0.35)
    if on_mouth:
        roll += np.pi / 2 * rng.integers(1, 4) * (rng.random() < 0.08)
        return centre + span * rng.uniform(-0.2, 0.2, 2), span * np.exp(rng.uniform(-0.3, 0.3)), roll
    if rng.random() < 0.55:
        centre = landmarks[rng.choice([NOSE_TIP, EYES[0][4], EYES[1][4]]), :2] + rng.normal(0, 0.08 * span, 2)
    else:
        centre = rng.uniform(0.1, 0.9, 2) * source.shape[1::-1]
    roll += np.pi / 2 * rng.integers(1, 4) * (rng.random() < 0.4)
    return centre, max(span * np.exp(rng.uniform(-1.3, 0.4)), 36), roll


def _frame(rng: Generator, landmarks: Array | None) -> Array:
    """1 within a frame that is close around the mouth or cuts it; or, with no mouth, around anything."""
    x, y = pixel_grid((SIDE, SIDE))
    if landmarks is None:
        middle = rng.uniform(0.42, 0.58, 2) * SIDE
        low, high = middle - [13, 6], middle + np.array([13, 6])
    else:
        points = lip_curves(landmarks, 1)[..., :2]
        low, high = points.min((0, 1)), points.max((0, 1))
    margins = np.where(rng.random(4) < 0.7, np.exp(rng.uniform(0.5, 3.2, 4)), SIDE)
    if rng.random() < 0.35:
        margins[rng.integers(2)] = -rng.uniform(0, 0.6) * (high - low)[0]
    return floats((x > low[0] - margins[0]) & (x < high[0] + margins[1])) * (
        (y > low[1] - margins[2]) & (y < high[1] + margins[3])
    )


def _photograph(rng: Generator, picture: Array) -> Array:
    if rng.random() < 0.08:
        picture = picture * occluders.shadow(rng, picture.shape)
    picture = cv2.pow(picture.clip(1e-4, 1), np.exp(rng.normal(0, 0.2)))
    picture = saturate(picture, 0 if rng.random() < 0.07 else rng.uniform(0.6, 1.4))
    picture *= floats(np.exp(rng.normal(-0.05, 0.2) + rng.normal(0, 0.3 if rng.random() < 0.1 else 0.05, 3)))
    return degrade(rng, picture, rng.uniform(1, 1.6)) if rng.random() < 0.2 else picture.clip(0, 1)


def _labels(landmarks: Array | None, shown: float) -> tuple[Array, Array]:
    """`shown` is the share of the lips that is within the frame."""
    numbers, is_mouth = np.zeros((5, _CELLS, _CELLS), np.float32), np.zeros((_CELLS, _CELLS), np.float32)
    if landmarks is None or shown < 0.1:
        return numbers, is_mouth
    (centre, span), roll = _crop_of(landmarks), face_roll(landmarks)
    numbers[0], numbers[1] = ((at + 0.5) / STRIDE - 0.5 - axis for at, axis in zip(centre, pixel_grid(is_mouth.shape)))
    numbers[2:] = GAINS[:, None, None] * [
        [[np.log(span / SPAN)]],
        [[roll]],
        [[np.log(face_height(landmarks) / span / 2)]],
    ]
    away, off_size = np.hypot(*numbers[:2]), abs(np.log(span / SPAN))
    if abs(roll) < 1.2 and off_size < 0.75:
        is_mouth[away < 1.7] = -1  # nearly right, so neither taught nor penalised
        if abs(roll) < 0.9 and off_size < 0.35 and shown > 0.3 and np.abs(centre - SIDE / 2).max() < SIDE / 2 - 10:
            is_mouth[away < 0.9] = 1
    return numbers, is_mouth
