"""Training examples: a pair at any size and place in the frame, on any background."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from ...._util.arrays import Array, floats, to_unit
from ....face.topology import BROWS, EYES, LIP_CURVES, face_height
from ....photos.photo import moved, rebased, similarity, warp
from ....tiny.face_pass import FACE_HEIGHT
from ...data.pool import Pool
from . import backdrops
from .pairs import Pair

REGIONS = ("eyes", "brows", "skin", "lips")
BACKDROPS = 2500


class Frames:
    """Gives the photo, what the network is told, the wanted residual, the pair's marks, masks of the `REGIONS`, and the
    logs of the face's height and of the light.
    """

    def __init__(self, draw: Callable[[Generator], Pair], size: int) -> None:
        self.draw, self.size = draw, size
        self.backdrops = Pool(lambda rng: backdrops.backdrop(rng, draw), BACKDROPS)

    def __call__(self, rng: Generator) -> list[tuple[Array, ...]]:
        pair, size = self.draw(rng), (self.size, self.size)
        affine, shade = self._placed(rng, pair), rng.integers(len(pair.afters))
        from_box = rebased(affine, pair.box.left, pair.box.top)
        photo = warp(pair.before, affine, size)
        if rng.random() < 0.75:  # the rest stay black, as the bars beside a photo that is not square are
            top, left = rng.integers(backdrops.SIZE - self.size + 1, size=2)
            behind = self.backdrops.draw(rng)[top : top + self.size, left : left + self.size]
            outside = 255 - warp(np.full(pair.before.shape[:2], 255, np.uint8), affine, size)
            photo = cv2.add(photo, cv2.multiply(behind, cv2.merge([outside] * 3), scale=1 / 255))
        # A slight change of light makes the same change before and after.
        gain = floats(np.exp(rng.normal(-0.01, 0.03) + rng.normal(0, 0.01, 3)))
        change = cv2.transform(to_unit(pair.afters[shade]) - to_unit(pair.before[pair.box.slices]), np.diag(gain))
        before = to_unit(cv2.transform(photo, np.diag(gain)))
        layers = before, warp(change, from_box, size), to_unit(warp(pair.marks, from_box, size))
        before, change, marks = (layer.transpose(2, 0, 1) for layer in layers)
        points = moved(pair.landmarks, affine)
        regions, height = _regions(points[:, :2], self.size), floats([face_height(points)])
        return [(before, pair.lipsticks[shade], change, marks, regions, np.log(height), np.log(pair.light * gain))]

    def _placed(self, rng: Generator, pair: Pair) -> Array:
        own, usual = face_height(pair.landmarks), rng.random() < 0.76
        height = FACE_HEIGHT * np.exp(rng.normal(0, 0.13)) if usual else np.exp(rng.uniform(np.log(26), np.log(330)))
        scale, roll = min(height / own, 1.8), rng.normal(0, 0.1 if rng.random() < 0.8 else 0.4)
        offset = rng.normal([0, 0.2], 0.09) if usual else rng.uniform([-0.5, -0.4], [0.5, 0.55])
        if rng.random() < 0.04:
            offset += rng.choice([-1, 1], 2)  # no mouth in the frame
        affine = similarity(pair.landmarks[LIP_CURVES.ravel(), :2].mean(0), self.size / scale, roll, (self.size,) * 2)
        affine[:, 2] += offset * self.size
        return affine if rng.random() < 0.5 else np.array([[0, 0, self.size - 1] - affine[0], affine[1]])


def _regions(points: Array, size: int) -> Array:
    masks = np.zeros((len(REGIONS), size, size), np.uint8)
    points, margin = np.rint(points).astype(np.int32), max(2, int(0.09 * face_height(points)))
    eyes, brows, skin, lips = masks
    for mask, parts, width in (eyes, EYES, margin), (brows, BROWS, margin // 3 + 1), (lips, [LIP_CURVES.ravel()], 3):
        hulls = [cv2.convexHull(points[part]) for part in parts]
        cv2.polylines(cv2.fillPoly(mask, hulls, 1), hulls, True, 1, width)
    cv2.fillConvexPoly(skin, cv2.convexHull(points), 1)
    skin &= ~(eyes | brows | lips)
    return masks
