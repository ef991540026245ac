"""The mouth at the photo's own resolution: its pixels, a sub-pixel matte, and coordinates on the lips."""

from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.ops import clip, lerp, smoothstep

from ..._util.arrays import Array, floats
from ..._util.layout import channels_first
from ...photos.photo import Photo, footprint, rebased, scale_of, transform
from ..filters import blur, blur_within, gradient, quantile, sample_of, steepness
from ..topology import LIP_CURVES
from .matte import MatteReading, within_photo

_MARGIN = 7  # around the lips, in the matte network's pixels
_ALONG = np.linspace(-1, 1, LIP_CURVES.shape[1])  # at each landmark of a lip's edge
_LARGE = (2.2, 3.0)  # units; up to the first, the corrector has learned how this edge should look


class Region(NamedTuple):
    """Fields over the box `rows` x `columns` of the photo. Colours are 3 x H x W, and the rest H x W."""

    rows: slice
    columns: slice
    unit: float
    """Photo pixels per pixel of the matte network; a mouth is about 85 of those wide."""
    softness: float
    """The photo's blur, as a Gaussian's sigma in pixels."""
    linear: Array
    matte: Array
    depth: Array
    """How far inside the lips' edge, in units; exact only near the edge."""
    core: Array
    """A weight for pixels that are lip and nothing else."""
    along: Array
    """-1 at one corner of the mouth, 1 at the other."""
    across: Array
    """As in `MatteReading`."""

    def skin_beyond(self, units: float) -> Array:
        """H x W, true that far outside the lips' outer edge, and so not on the teeth."""
        return (self.depth < -units) & (np.abs(self.across) > 0.7)


def mouth_region(photo: Photo, landmarks: Array, mouth: MatteReading) -> Region | None:
    """None if the lips lie outside the photo."""
    left, top, width, height = cv2.boundingRect((mouth.logits > 0).view(np.uint8))
    to_box = mouth.affine - [[0, 0, left - _MARGIN], [0, 0, top - _MARGIN]]
    rows, columns = footprint(to_box, (width + 2 * _MARGIN, height + 2 * _MARGIN), photo.size)
    size = (columns.stop - columns.start, rows.stop - rows.start)
    if min(size) < 3:
        return None
    if not (rows.start and columns.start and rows.stop < photo.size[1] and columns.stop < photo.size[0]):
        mouth = _continued(mouth, within_photo(photo, mouth.affine, mouth.logits.shape[::-1]))
    to_crop = rebased(mouth.affine, columns.start, rows.start)
    unit = 1 / scale_of(to_crop)

    def resampled(field: Array) -> Array:
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if unit > 3 else cv2.INTER_LINEAR)
        return cv2.warpAffine(field, to_crop, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    linear = floats(channels_first(photo.space.linear_srgb(photo.pixels[rows, columns, :3]))).clip(1e-4, np.inf)
    tone = np.sqrt(linear)
    depth = resampled(distance := _signed_distance(mouth.logits))
    if depth.max() <= 0:
        return None
    softness = _softness(tone[1], depth > -2, unit)
    core = smoothstep(0.6, 2.2, depth) + 0.02 * smoothstep(0, 0.6, depth)
    lipness = _lipness(tone, depth, core, unit)
    pull = 0.5 * blur(lipness, 0.4 * unit)
    if large := float(smoothstep(*_LARGE, unit)):
        # A lip fades into skin and gums, but ends in front of the teeth more sharply than the network can say.
        pull = lerp(pull, 1.6 * blur(lipness, softness), large * resampled(_top_of_lower_lip(distance, mouth.across)))
    depth = depth + pull * smoothstep(2.5, 1.2, np.abs(depth))
    feather = max(1.0 / unit, 1.4 * softness / unit, 1.1)
    matte = smoothstep(-feather, feather, depth)
    corners = transform(landmarks[LIP_CURVES[0]], mouth.affine)[:, 0]
    along = floats(np.interp(np.arange(mouth.logits.shape[1]), np.sort(corners), _ALONG))
    along = along[None].repeat(len(mouth.logits), axis=0)
    along, across = (resampled(field).clip(-1, 1) for field in (along, blur(mouth.across, 0.8)))
    return Region(rows, columns, unit, softness, linear, matte, depth, core, along, across)


def _continued(mouth: MatteReading, shown: Array) -> MatteReading:
    """Carries the lips on past the photo's edge, which is no edge of theirs for a lipstick to thin out at."""
    if not (known := cv2.erode(shown.view(np.uint8), np.ones((5, 5), np.uint8))).any():
        return mouth
    nearest = cv2.distanceTransformWithLabels(1 - known, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1] - 1
    return mouth._replace(logits=mouth.logits[known > 0][nearest], across=mouth.across[known > 0][nearest])


def _signed_distance(logits: Array) -> Array:
    """A logit over its slope is the distance to its zero, however sure the network is."""
    logits = blur(logits.clip(-8, 8), 0.7)
    slope = blur(steepness(logits), 1.5)
    # Where the network merely doubts, as on teeth of a lip's colour, the logit is near zero far from any lip.
    away = cv2.distanceTransform((logits < 0.5).view(np.uint8), cv2.DIST_L2, 3)
    return np.minimum(logits / slope.clip(0.9, np.inf), np.where(away > 0, 1.8 - away, np.float32(6))).clip(-6, 6)


def _softness(tone: Array, where: Array, unit: float) -> float:
    """From how much a known blur lowers the steepest edges (Zhuo and Sim 2011)."""
    probe, sample = max(1.0, 0.6 * unit), sample_of(where)
    sharp, soft = (quantile(steepness(field, sample), 0.96) for field in (tone, blur(tone, probe)))
    sigma2 = probe**2 / max((sharp / (soft + 1e-9)) ** 2 - 1, 0.05)
    return clip(max(sigma2 - 0.5, 0.0) ** 0.5, 0.3, 3 * max(unit, 0.4))  # less Sobel's own blur


def _top_of_lower_lip(distance: Array, across: Array) -> Array:
    """96 x 128, 1 around the edge where the opening meets the lower lip."""
    return smoothstep(0.2, 0.6, gradient(blur(distance, 1.0))[1]) * smoothstep(0.55, 0.3, np.abs(across))


def _lipness(tone: Array, depth: Array, core: Array, unit: float) -> Array:
    """In -1..1: which way the colour is halfway from the lip's to that of what lies beside it."""
    # Brightness counts for less than hue, since shadows cross the edge.
    colour = tone - 0.25 * tone.sum(0)
    lip, beside = (blur_within(colour, weight, 2.5 * unit) for weight in (core, smoothstep(-0.6, -2.2, depth)))
    step = lip - beside
    contrast = (step * step).sum(0) + 0.004 * cv2.mean(tone.ravel())[0] ** 2
    return (((2 * colour - lip - beside) * step).sum(0) / contrast).clip(-1, 1)
