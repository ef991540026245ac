"""Model labels for real mouths: what an earlier matte network and a large segmenter agree on."""

import hashlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from ..._util.arrays import Array, floats, from_unit, to_unit
from ..._util.files import atomic_write, read_bytes
from ...face.filters import blur
from ...face.lips.matte import SIZE, network_input
from ...face.topology import fill_between, outline_mask
from ...networks.runner import run_graph
from .labels import filled, gap, midline, signed_distance
from .samples import MOUTH_SIZE, Samples
from .segmenter import WINDOW, Segmenter

_OPEN = 5  # pixels between the landmarks' lips, from which a mouth is open
_BLURRED = 0.7  # photo pixels per pixel of the crop, under which the segmenter sees too little
# Pixels by which each teacher's edge lies inside people's outlines. The first is the network of version 0.1.0's.
_NETWORK_SHORT, _SEGMENTER_SHORT = 0.25, 0.5
# The IoU of two teachers, under which a label is dropped. On open mouths they often differ only about a
# microphone or a finger in front.
_AGREED_CLOSED, _AGREED_OPEN = 0.7, 0.55
_INNER_REACH = 0.55  # pixels; on wearers, lipstick's colour reaches 0.8 past the teachers' inner edge
_THINNEST = 2.5  # pixels; a smile stretches the upper lip thin, but it stays in view


def taught(samples: Samples, rows: Array, network: Path, segmenter: str, folder: Path) -> tuple[Array, Array]:
    """`samples.lips` with new labels in `rows`, and which labels to trust. The segmenter's work is kept in `folder`."""
    graph, lips, trusted = read_bytes(network), samples.lips.copy(), np.ones(len(samples.lips), bool)
    model = cache(lambda: Segmenter(segmenter))
    for row in tqdm(rows, "labels", disable=None):
        mouth, curves = samples.mouth[row], samples.curves[row]
        logits = network_logits(graph, mouth, curves)
        if closed := gap(curves) <= _OPEN:
            label, agreement = closed_lips(logits, to_unit(samples.lips[row]))
        elif samples.detail[row] > _BLURRED:
            kept = folder / f"segments/{hashlib.sha256(mouth.tobytes() + segmenter.encode()).hexdigest()[:16]}.npy"
            if not kept.exists():
                with atomic_write(kept) as file:
                    np.save(file, model()(mouth, curves).astype(np.float16))
            label, agreement = open_lips(mouth, curves, logits, floats(np.load(kept)))
        else:
            trusted[row] = False
            continue
        if (logits > 2).sum() < 0.1 * to_unit(samples.lips[row]).sum() and agreement < 0.2:  # a hidden mouth
            lips[row] = 0
        else:
            lips[row] = from_unit(label := sealed(label, mouth))
            agreed = agreement > (_AGREED_CLOSED if closed else _AGREED_OPEN)
            trusted[row] = agreed and not is_unclear(label, mouth, curves)
    return lips, trusted


def closed_lips(logits: Array, from_landmarks: Array) -> tuple[Array, float]:
    """The lips' H x W coverage, and the agreement of the network and the landmarks on it as an IoU."""
    return (0.5 + signed_distance(logits) + _NETWORK_SHORT).clip(0, 1), _overlap(logits > 0, from_landmarks > 0.5)


def sealed(lips: Array, mouth: Array) -> Array:
    """Closes a slit between the lips unless teeth show in it. It is the lips' moist inner edge, or in shadow."""
    closed, opening = cv2.morphologyEx(lips, cv2.MORPH_CLOSE, np.ones((7, 1), np.uint8)), _opening(lips)
    if (opening & (closed < 0.5)).sum() > 0.1 * opening.sum() or _shows_teeth(lips, mouth):
        return lips
    return np.maximum(closed, _shrunk(filled(lips > 0.5), 3))


def is_unclear(lips: Array, mouth: Array, curves: Array) -> bool:
    """Whether the label is of a kind in which both teachers follow the landmarks into error."""
    opening = _opening(lips)
    if gap(curves) < 9:  # with no teeth in it, a narrow opening is as often the shaded side of a lip
        return bool(opening.sum() > 5 and not _shows_teeth(lips, mouth))
    below = np.arange(len(lips))[:, None] > midline(curves, lips.shape[1])
    upper, lower = (lips > 0.9) & ~below, (lips > 0.9) & below
    if gap(curves) < 20 or min(opening.sum(), upper.sum(), lower.sum()) < 30:
        return False
    # A lower lip with much of the teeth's colour in it is the lower teeth.
    lab = cv2.cvtColor(to_unit(mouth), cv2.COLOR_RGB2Lab)
    teeth = lab[opening & (lab[..., 0] >= np.quantile(lab[opening, 0], 0.8))]
    to_teeth, to_lip = (
        np.linalg.norm((lab[lower] - np.median(x, 0)) * [0.3, 1, 1], axis=1) for x in (teeth, lab[upper])
    )
    return bool((to_teeth < 0.8 * to_lip).mean() > 0.3)


def _opening(lips: Array) -> Array:
    return filled(lips > 0.5) & (lips < 0.5)


def _shows_teeth(lips: Array, mouth: Array) -> bool:
    crop = to_unit(mouth)
    red, green = cv2.mean(crop, np.uint8(lips > 0.5))[:2]
    # The greyer the lips, the less colour tells teeth from them, and the brighter teeth must be.
    bright = crop[..., 1] > green * max(1.45 - 1.7 * (red - green) / (red + 1e-3), 0.75)
    pale = crop[..., 1] * red >= crop[..., 0] * (green + 0.3 * (red - green))
    return bool((bright & pale & _opening(lips)).sum() > 12)


def network_logits(graph: bytes, mouth: Array, curves: Array) -> Array:
    """H x W, over a stored mouth: the mean of four views, which is steadier than one."""
    outline, middle, views = outline_mask(curves, MOUTH_SIZE), (np.array(MOUTH_SIZE) - 1) / 2, []
    for zoom in np.array([[1, 1], [-1, 1], [0.92, 0.95], [-1.08, 1.1]]):
        affine = np.column_stack([np.diag(zoom), (np.array(SIZE) - 1) / 2 - zoom * middle])
        crop, hint = (cv2.warpAffine(layer, affine, SIZE) for layer in (to_unit(mouth), outline))
        logits = run_graph(graph, {"": network_input(crop, hint)})[0][0].clip(-6, 6)
        views.append(cv2.warpAffine(logits, affine, MOUTH_SIZE, flags=cv2.WARP_INVERSE_MAP | 1, borderValue=-6))
    return np.mean(views, axis=0)


def open_lips(mouth: Array, curves: Array, logits: Array, segments: Array) -> tuple[Array, float]:
    """The lips' H x W coverage, and the teachers' agreement on it as an IoU. `segments` is the segmenter's answer."""
    whole, hinted, unhinted = (signed_distance(blur(_laid_out(field), 1.0)) for field in segments)
    marked = fill_between(curves[1], curves[2], MOUTH_SIZE) > 0.5
    own_whole = filled((logits > 0) | marked)
    own_opening = signed_distance(floats(own_whole & (logits < 0)) - 0.5)
    own_outer = signed_distance(np.where(_shrunk(own_whole, 5), np.maximum(logits, 1), logits)) + _NETWORK_SHORT
    outer = blur(own_outer + 0.4 * (whole + _SEGMENTER_SHORT - own_outer).clip(-4, 4), 1.0)
    # The segmenter is exact at teeth but can stop at gums or a tongue, which the network takes in.
    inner = np.maximum((hinted + np.maximum(unhinted, hinted - 2)) / 2, own_opening - 0.75) - _INNER_REACH
    inner = np.maximum(inner, _dark_corners(mouth, curves, marked, outer, inner))
    # Gums dip between the teeth, where a lip's edge is smooth.
    inner = blur(cv2.morphologyEx(inner, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 3))), 0.7)
    around_opening = cv2.dilate(inner, np.ones((2 * int(_THINNEST) + 1, 1), np.uint8)) + _THINNEST % 1
    outer = np.maximum(outer, blur(np.minimum(around_opening, outer + 1.2), 1.0))
    return (0.5 + np.minimum(outer, -inner)).clip(0, 1), _overlap(logits > 0, (whole > 0) & (hinted < 0))


def _overlap(a: Array, b: Array) -> float:
    return np.count_nonzero(a & b) / max(int(np.count_nonzero(a | b)), 1)


def _laid_out(segment: Array) -> Array:
    field = np.full(MOUTH_SIZE[::-1], -8, np.float32)
    field[WINDOW] = segment.clip(-8, 8)
    return field


def _shrunk(mask: Array, side: int) -> Array:
    return cv2.erode(np.uint8(mask), np.ones((side, side), np.uint8)) > 0


def _dark_corners(mouth: Array, curves: Array, marked: Array, outer: Array, inner: Array) -> Array:
    """A signed distance, positive on what adjoins the opening and is far darker than the darker lip.

    `marked` is the opening by the landmarks. `outer` and `inner` are signed distances to the mouth and its opening.
    """
    value = blur(to_unit(mouth).max(2), 0.5)
    below = np.arange(len(value))[:, None] - midline(curves, value.shape[1])
    lips = (outer > 0.5) & (inner < -0.5)
    tone = min(np.median(value[part]) if part.any() else 0 for part in (lips & (below < 0), lips & (below > 0)))
    # A shadow darkens the lips around it too, where a gap is darker than what lies above and below it.
    around = np.minimum(cv2.morphologyEx(value, cv2.MORPH_CLOSE, np.ones((13, 1), np.uint8)), tone)
    near = marked | (inner > -2) | (np.abs(below) < 4)
    darkness = np.where((outer > 0) & near, 0.62 * np.where(marked, tone, around) - value, -0.1)
    _, patches = cv2.connectedComponents(np.uint8((darkness > 0) | (inner > -1)))
    return signed_distance(np.where(np.isin(patches, patches[inner > 0]), darkness, -0.1))
