"""Training examples for the mouth pass: a pair's head and mouth, cut out as a tracker that is a little off would."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from lipshade_kernels.records import Material, viewed

from ...._util.arrays import Array, floats, from_unit, to_unit
from ....face.finding.detect import Window
from ....face.lips import exposure
from ....light import read_envmap
from ....photos.folders import files_in
from ....photos.photo import rebased, similarity, transform, warp
from ....photos.spaces import encode_srgb8
from ....tiny.mouth_pass import HEAD_SIZE, MOUTH_SIZE, Place
from ...data.clutter import clutter
from ...data.pool import Pool
from ..distillation import backdrops
from ..distillation.pairs import Pair, head_of

BACKDROPS = 1500
_MIRRORED = floats([-1, 1, 1, -1, -1, 1, 1])  # what a flip does to a pose


class MouthExamples:
    """Gives two heads: a tracked one, and one as a search guesses it, which may be no face. With them come their poses
    and whether the second is a face. Then the first's masks, and the mouth, its change, its matte, the lipstick and the
    log of the light. Pictures are H x W x C.
    """

    def __init__(self, draw: Callable[[Generator], Pair], envmaps: Path | None = None) -> None:
        self.draw = draw
        maps = [read_envmap(file, 1024) for file in files_in(envmaps, [".hdr"])] if envmaps else []
        self.places = [encode_srgb8(floats(0.2 * x / np.median(x))) for x in maps]
        self.backdrops = Pool(self._backdrop, BACKDROPS)

    def _backdrop(self, rng: Generator) -> Array:
        if (kind := rng.random()) < 0.3:
            return from_unit(clutter(rng, head_of(self.draw(rng))[None], 160))
        if kind < 0.55 and self.places:
            place = self.places[rng.integers(len(self.places))]
            middle = rng.uniform([0.1, 0.3], [0.9, 0.75]) * place.shape[1::-1]
            return warp(place, similarity(middle, rng.uniform(90, 260), 0, (200, 200)), (200, 200))
        return backdrops.backdrop(rng, self.draw)

    def __call__(self, rng: Generator) -> list[tuple[Array, ...]]:
        pair, mirrored = self.draw(rng), rng.random() < 0.5
        head, mouth = _windows(pair)
        # A liner and an ombré have fields of their own, which only their examples teach.
        materials = viewed(Material, pair.lipsticks.T)
        odds = 1 + 3 * materials.has_liner + materials.has_center
        off, shade = 1 if rng.random() < 0.85 else 2.2, rng.choice(len(odds), p=odds / odds.sum())
        tracked, near = (
            _moved(rng, head, 0.015 * off, 0.025 * off, 0.03 * off),
            _moved(rng, mouth, 0.02 * off, 0.045 * off, 0.04 * off),
        )
        to_head, to_mouth = _affine(tracked, HEAD_SIZE, mirrored), _affine(near, MOUTH_SIZE, mirrored)
        from_box = rebased(to_mouth, pair.box.left, pair.box.top)

        # A slight change of light makes the same change before and after.
        gain = floats(np.exp(rng.normal(-0.01, 0.04) + rng.normal(0, 0.015, 3)))
        change = warp(to_unit(pair.afters[shade]) - to_unit(pair.before[pair.box.slices]), from_box, MOUTH_SIZE)
        crop, photo, change = (
            cv2.transform(x, np.diag(gain))
            for x in (warp(pair.before, to_head, HEAD_SIZE), warp(pair.before, to_mouth, MOUTH_SIZE), change)
        )
        margin = (HEAD_SIZE[0] - exposure.SIZE[0]) // 2
        points = transform(pair.landmarks, to_head) - margin
        masks = exposure.network_input(crop[margin:-margin, margin:-margin], points)[3:]
        guess, guess_pose, is_face = self._guess(rng)
        poses = np.stack([_pose(tracked, head, mouth) * (_MIRRORED if mirrored else 1), guess_pose])
        matte, log_light = warp(pair.marks[..., 1], from_box, MOUTH_SIZE), 2.2 * np.log(pair.light * gain)
        return [
            (np.stack([crop, guess]), poses, is_face, masks, photo, change, matte, pair.lipsticks[shade], log_light)
        ]

    def _guess(self, rng: Generator) -> tuple[Array, Array, Array]:
        pair, kind, mirrored = self.draw(rng), rng.random(), rng.random() < 0.5
        head, mouth = _windows(pair)
        behind = _part_of(rng, self.backdrops.draw(rng))
        is_face = kind >= 0.4
        if is_face:
            off = rng.uniform(0.3, 1.2)
            window = _moved(rng, head, 0.08 * off, 0.22 * off, 0.3 * off)
        else:
            window = _mistaken(rng, head, pair)
        affine = _affine(window, HEAD_SIZE, mirrored)
        picture = warp(pair.before, affine, HEAD_SIZE)
        if kind < 0.2:
            picture = cv2.GaussianBlur(behind, (0, 0), rng.uniform(1, 4)) if rng.random() < 0.25 else behind
        elif rng.random() < 0.7:
            outside = cv2.warpAffine(np.ones(pair.before.shape[:2], np.uint8), affine, HEAD_SIZE) == 0
            picture[outside] = behind[outside]
        if rng.random() < 0.12:  # cut by the frame
            np.rot90(picture, int(rng.integers(4)))[: rng.integers(10, 42)] = 0
        if rng.random() < 0.25:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.3))
        picture = cv2.transform(picture, np.diag(np.exp(rng.normal(-0.05, 0.2) + rng.normal(0, 0.06, 3))))
        return picture, _pose(window, head, mouth) * (_MIRRORED if mirrored else 1), floats(is_face)


def _windows(pair: Pair) -> tuple[Window, Window]:
    place = Place.of(pair.landmarks)
    return place.head, place.mouth


def _moved(rng: Generator, window: Window, shift: float, zoom: float, turn: float) -> Window:
    x, y, log_zoom, roll = rng.standard_normal(4).clip(-2.5, 2.5) * [shift, shift, zoom, turn]
    return Window(window.centre + window.side * np.array([x, y]), window.side * np.exp(log_zoom), window.roll + roll)


def _affine(window: Window, size: tuple[int, int], mirrored: bool) -> Array:
    affine = similarity(*window, size)
    return np.array([[0, 0, size[0] - 1] - affine[0], affine[1]]) if mirrored else affine


def _mistaken(rng: Generator, head: Window, pair: Pair) -> Window:
    """An eye or an ear taken for a mouth, any small part of the picture, or the face on its side or upside down."""
    window, way = _moved(rng, head, 0.1, 0.3, 0.3), rng.uniform(0, 2 * np.pi)
    if (kind := rng.random()) < 0.3:
        return window._replace(
            centre=head.centre + head.side * rng.uniform(0.4, 0.7) * np.array([np.sin(way), np.cos(way)])
        )
    if kind < 0.85:
        anywhere = rng.uniform(0.15, 0.85, 2) * pair.before.shape[1::-1]
        return window._replace(centre=anywhere, side=head.side * rng.uniform(0.15, 0.48))
    return window._replace(roll=head.roll + rng.uniform(1.5, 4.8))


def _part_of(rng: Generator, backdrop: Array) -> Array:
    middle, width = rng.uniform(0.4, 0.6, 2) * len(backdrop), rng.uniform(0.25, 0.7) * len(backdrop)
    return warp(backdrop, similarity(middle, width, rng.uniform(0, 2 * np.pi), HEAD_SIZE), HEAD_SIZE)


def _pose(seen: Window, head: Window, mouth: Window) -> Array:
    """As `HeadReading` has it."""
    to_head, to_mouth = transform(np.array([head.centre, mouth.centre]), seen.affine(1))
    sizes = np.log([head.side / seen.side, 2 * mouth.side / seen.side])
    return floats([*to_head, sizes[0], head.roll - seen.roll, to_mouth[0], to_mouth[1] - 0.25, sizes[1]])
