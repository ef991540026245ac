"""The learned lip matte: which pixels are visible lip, and where across the lip each lies."""

from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array
from ..photos.photo import Photo, similarity, transform
from . import networks
from .topology import LIP_CURVES, face_height, face_roll, lip_curves, outline_mask, upright_bounds

SIZE = (128, 96)
# Brightness, red against green, yellow against blue. Lips differ from skin by little, mostly in the second.
_OPPONENT = np.array([[0.33, 0.34, 0.33], [3, -3, 0], [1, 1, -2]], np.float32)


class Mouth(NamedTuple):
    """The network's reading of an upright crop of the mouth."""

    affine: Array
    """From the photo to the crop."""
    logits: Array
    """Positive on visible lip."""
    across: Array
    """-1 at the upper lip's outer edge, 0 where the lips meet or part, 1 at the lower lip's outer edge."""


def mouth_affine(landmarks: Array, size: tuple[int, int] = SIZE) -> Array:
    """A larger `size` adds a margin, at the same scale."""
    roll = face_roll(landmarks)
    centre, (width, height) = upright_bounds(landmarks[LIP_CURVES], roll)
    span = max(1.45 * width, 2.0 * height, 0.5 * face_height(landmarks))
    return similarity(centre, span * size[0] / SIZE[0], roll, size)


def network_input(crop: Array, outline: Array) -> Array:
    """From an sRGB crop in 0..1, with exposure, cast and contrast divided out, and the landmarks' outline."""
    mean = np.array(cv2.mean(crop)[:3], np.float32)
    opponent = cv2.transform(crop, _OPPONENT / (mean + 0.1 * mean.max() + 0.01))
    centre, spread = cv2.meanStdDev(opponent)
    channels = (opponent.transpose(2, 0, 1) - centre[:, :, None].astype(np.float32)) / float(spread.mean() + 0.08)
    return np.concatenate([channels, outline[None]])


def read_mouth(photo: Photo, landmarks: Array, trust_outline: bool) -> Mouth:
    affine = mouth_affine(landmarks)
    outline = np.zeros(SIZE[::-1], np.float32)
    if trust_outline:
        outline = outline_mask(transform(lip_curves(landmarks), affine), SIZE)
    logits, across = networks.run("matte", network_input(photo.view(affine, SIZE) * np.float32(1 / 255), outline))
    return Mouth(affine, logits, across)
