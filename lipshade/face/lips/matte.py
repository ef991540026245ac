"""The learned lip matte: which pixels are visible lip, and where across the lip each lies."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from ..._util.arrays import Array, floats
from ..._util.layout import channels_first
from ...networks import runner
from ...photos.photo import Photo, similarity, transform
from ..filters import quantile
from ..topology import LIP_CURVES, face_height, face_roll, lip_curves, outline_mask, upright_bounds

SIZE = (128, 96)
_SURE = 2.0  # a logit
_PARTED = (-1.8, -0.9)  # logits, between which an opening closes
_FAINT = (1.2, 1.8)  # logits, between which a lip fades out
_LEAST_SHARE = 0.1  # of the outlined lips, that must surely show
_WIDER, _WIDER_SHIFT = 0.65, (22, 7)  # the scale of a second look, and pixels that keep the upper lip near its top
# Brightness, red against green, yellow against blue. Lips differ from skin by little, mostly in the second.
_OPPONENT = np.array([[0.33, 0.34, 0.33], [3, -3, 0], [1, 1, -2]], np.float32)


class MatteReading(NamedTuple):
    """The network's reading of an upright crop of the mouth."""

    affine: Array
    """2 x 3, from the photo to the crop."""
    logits: Array
    """96 x 128, positive on visible lip."""
    across: Array
    """96 x 128: -1 at the upper lip's outer edge, 0 where the lips meet or part, 1 at the lower lip's outer edge."""

    @property
    def confidence(self) -> float:
        """A logit, for the surer part of the lips."""
        return quantile(self.logits[self.logits > 0], 0.7)


def mouth_affine(landmarks: Array, size: tuple[int, int] = SIZE) -> Array:
    """A larger `size` adds a margin, at the same scale."""
    roll = face_roll(landmarks)
    centre, (width, height) = upright_bounds(landmarks[LIP_CURVES], roll)
    span = max(1.45 * width, 2.0 * height, 0.5 * face_height(landmarks))
    return similarity(centre, span * size[0] / SIZE[0], roll, size)


def within_photo(photo: Photo, affine: Array, size: tuple[int, int]) -> Array:
    """H x W, true where a crop of `size` lies wholly on the photo."""
    back = cv2.invertAffineTransform(affine)
    x, y = (a * np.arange(size[0]) + b * np.arange(size[1])[:, None] + c for a, b, c in back)
    margin = max(np.hypot(*back[0, :2]) - 1, 0) / 2
    return (np.minimum(x, y) >= margin) & (x <= photo.size[0] - 1 - margin) & (y <= photo.size[1] - 1 - margin)


def network_input(crop: Array, outline: Array) -> Array:
    """4 x H x W: an H x W x 3 sRGB crop in 0..1 without its exposure, cast and contrast, and the H x W outline."""
    mean = np.array(cv2.mean(crop)[:3], np.float32)
    opponent = cv2.transform(crop, _OPPONENT / (mean + 0.1 * mean.max() + 0.01))
    centre, spread = cv2.meanStdDev(opponent)
    channels = (channels_first(opponent) - floats(centre[:, :, None])) / float(spread.mean() + 0.08)
    return np.concatenate([channels, outline[None]])


def read_mouth(photo: Photo, landmarks: Array) -> MatteReading | None:
    """None if the lips are hidden."""
    mouth, cut_off = _read_marked(photo, landmarks, affine := mouth_affine(landmarks))
    if not mouth or not cut_off:
        return mouth
    # Landmarks can miss a dropped jaw by far, and leave the lower lip out of the crop.
    wider, _ = _read_marked(photo, landmarks, affine * _WIDER + [[0, 0, x] for x in _WIDER_SHIFT])
    return wider if wider and _lower_lip(wider) / _WIDER**2 > 1.5 * _lower_lip(mouth) + 60 else mouth


def _read_marked(photo: Photo, landmarks: Array, affine: Array) -> tuple[MatteReading | None, bool]:
    """With the landmarks' outline as a hint. Also says whether the lips reach the crop's lower edge."""
    outline = outline_mask(transform(lip_curves(landmarks), affine), SIZE)
    mouth = _predict(photo, affine, outline)
    least = _LEAST_SHARE * max(outline.sum(), 600)
    return _if_visible(_without_faint_lip(mouth), least), bool(mouth.logits[-2].max() > 0)


def _lower_lip(mouth: MatteReading) -> int:
    return int(np.count_nonzero((mouth.logits > _SURE) & (mouth.across > 0)))


def read_profile(photo: Photo, landmarks: Array, detected_mouth: Array) -> tuple[Array, MatteReading | None]:
    """Landmarks miss the lips in a profile, so this looks around for them. Also returns the landmarks moved there."""

    def look(centre: Array) -> MatteReading:
        moved = landmarks + np.append(centre - guess, 0)
        return _predict(photo, mouth_affine(moved))

    guess, step = landmarks[LIP_CURVES].mean((0, 1))[:2], 0.12 * face_height(landmarks)
    around = [guess, *(detected_mouth + step * np.array(way) for way in product((-1, 0, 1), repeat=2))]
    best = max(map(look, around), key=lambda mouth: mouth.logits.clip(0, 4).sum())
    if not (found := np.argwhere(best.logits > 0)).size:
        return landmarks, None
    centre = transform(found.mean(0)[::-1], cv2.invertAffineTransform(best.affine))
    return landmarks + np.append(centre - guess, 0), _if_visible(look(centre), 120)


def read_unmarked(photo: Photo, affine: Array, least_pixels: float) -> MatteReading | None:
    """With no landmarks to help. None unless that many pixels of the crop are surely lip."""
    return _if_visible(_predict(photo, affine), least_pixels)


def _predict(photo: Photo, affine: Array, outline: Array | None = None) -> MatteReading:
    crop = photo.view(affine, SIZE) * np.float32(1 / 255)
    outline = np.zeros(SIZE[::-1], np.float32) if outline is None else outline
    logits, across = runner.run("matte", network_input(crop, outline))
    return MatteReading(affine, _closed_unless_parted(logits, across), across)


def _closed_unless_parted(logits: Array, across: Array) -> Array:
    """Lips count as closed unless the network is sure of an opening somewhere. Mere doubt would leave a bare line."""
    above = cv2.integral((logits > 0).view(np.uint8))[1:]
    above = above[:, 1:] - above[:, :-1]  # the count of lip pixels in each column, down to each row
    between = ((logits > 0) | (above > 0) & (above < above[-1])) & (np.abs(across) < 0.4)
    if not (share := np.float32(np.interp(logits[between].min(initial=0), _PARTED, (0, 1)))):
        return logits
    closed = cv2.morphologyEx(logits, cv2.MORPH_CLOSE, np.ones((9, 1), np.uint8))
    return logits + share * (closed - logits) * cv2.blur(floats(between), (3, 3))


def _without_faint_lip(mouth: MatteReading) -> MatteReading:
    """A lip that is barely seen is there only because the landmarks say so, as inside a mouth that is wide open."""
    logits = mouth.logits
    for half in mouth.across < 0, mouth.across > 0:
        if (lip := logits[half & (logits > 0)]).size and (drop := np.interp(quantile(lip, 0.7), _FAINT, (4, 0))):
            logits = logits - np.float32(drop) * half
    return mouth._replace(logits=logits)


def _if_visible(mouth: MatteReading, least_pixels: float) -> MatteReading | None:
    """Drops the patches that the network is unsure of, and the whole mouth if little is left."""
    count, patches = cv2.connectedComponents((mouth.logits > -1).view(np.uint8))
    sure = np.bincount(patches[mouth.logits > _SURE], minlength=count)
    if sure.sum() < least_pixels:
        return None
    stray = sure < 0.02 * sure.max()
    stray[0] = False
    return mouth._replace(logits=np.where(stray[patches], np.float32(-2), mouth.logits)) if stray.any() else mouth
