"""The bullet in a pack shot: a patch of one colour that stands out of a wider tube, and narrows to a free tip.

It is found by its shape, since a case may be larger, brighter, and of any colour.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels.ops import lerp, smoothstep

from .._util.arrays import Array, to_unit
from .backdrop import Cutout

_FAINTEST = 5  # ΔE76 from the backdrop; a white case has little more
_TOLERANCES = (0.08, 0.13, 0.2, 0.32)  # of `_colour_features`, within which pixels count as one colour
_MOST_COLOURS, _LEAST_AREA = 14, 0.0008
_WIDTH = 32  # pixels across a patch, once it is turned upright
_CONVINCING = 0.45
_CROWDED = 0.6  # the share of a picture in front of its backdrop, above which it is a scene or a collage


class Bullet(NamedTuple):
    score: float
    """0..1: how like a bullet it is."""
    mask: Array
    """H x W."""
    axis: Array
    """The unit vector from its base to its tip, as x and y."""


def find_bullets(cutout: Cutout) -> list[Bullet]:
    """All that may be one, best first. No two overlap."""
    if not 0 < _in_front(cutout).mean() <= _CROWDED:
        return []
    front = things_in(cutout)[0] > 0
    scene = np.dstack([cutout.lab, cutout.contrast * front])
    hulls = {hull.tobytes(): hull for hull in _patches(cutout.picture, front)}
    found = [bullet for hull in hulls.values() if (bullet := _as_bullet(hull, scene))]
    bullets, taken = [], np.zeros_like(front)
    for best in sorted(found, key=lambda bullet: -bullet.score):
        if best.score >= _CONVINCING and not (best.mask & taken).any():
            bullets.append(_trimmed(best, [x for x in found if not (x.mask & taken).any()]))
            taken |= best.mask | bullets[-1].mask
    return bullets


def _trimmed(best: Bullet, found: list[Bullet]) -> Bullet:
    # A patch may also take in a sleeve of a like colour, or be cut lengthways by a streak of light. So of those that
    # share the best one's tip, the bullet is the widest of the shortest.
    tip, half_width = _reach(best.mask, best.axis).max(), np.ptp(_reach(best.mask, best.axis[::-1] * [1, -1])) / 2
    rivals = [
        x for x in found if x.score > 0.6 * best.score and x.axis @ best.axis > 0.9 and (x.mask & best.mask).any()
    ]
    spans = [_reach(x.mask, best.axis) for x in rivals]
    lengths = np.array([np.ptp(x) if abs(x.max() - tip) < half_width else np.inf for x in spans])
    widest = max(compress(rivals, lengths <= 1.3 * lengths.min()), key=lambda bullet: int(bullet.mask.sum()))
    return widest._replace(score=best.score)


def _in_front(cutout: Cutout) -> Array:
    return cutout.contrast > (_FAINTEST if cutout.backdrop is not None else 50)


def things_in(cutout: Cutout, reach: int = 3) -> tuple[Array, int]:
    """H x W labels of the separate things in front of the backdrop, from 1 up, and their number.

    Parts are one thing if they touch once each has grown by `reach` pixels. Logos, badges and lettering, which stand
    apart from the product and are much smaller, count as backdrop.
    """
    front = _in_front(cutout)
    labels = cv2.connectedComponents(cv2.dilate(np.uint8(front), None, iterations=reach))[1]
    areas = np.bincount(labels[front], minlength=labels.max() + 1)
    large = areas >= max(0.12 * areas.max(), 1)
    return (large.cumsum() * large)[labels] * front, int(large.sum())


def _reach(mask: Array, axis: Array) -> Array:
    """How far along `axis` each of the mask's pixels lies."""
    return np.argwhere(mask) @ axis[::-1]


def _colour_features(picture: Array) -> Array:
    """H x W x 3. Shading changes the first two little, and the third, its brightness, has little weight."""
    red, green, blue = cv2.split(to_unit(picture) + 0.04)
    brightest = np.maximum(np.maximum(red, green), blue)
    return np.dstack([(red - green) / brightest, 1.5 * (green - blue) / brightest, 0.22 * np.log(brightest)])


def _patches(picture: Array, front: Array) -> Iterator[Array]:
    """The convex hulls of connected patches, around each of the commonest colours and at several tolerances."""
    features = _colour_features(cv2.medianBlur(picture, 3))
    left, least = features[front], _LEAST_AREA * front.size
    for _ in range(_MOST_COLOURS):
        if len(left) < max(least, 30):
            return
        cells = np.ravel_multi_index(np.rint(left / 0.08).astype(int).T + 32, (64, 64, 64))
        colour = left[cells == np.bincount(cells).argmax()].mean(0)
        left = left[np.linalg.norm(left - colour, axis=1) > _TOLERANCES[1]]
        distance = np.where(front, np.linalg.norm(features - colour, axis=2), np.inf)
        for tolerance in _TOLERANCES:
            # Opening cuts it from its reflection in the rim, and closing joins it over a streak of light.
            near = cv2.morphologyEx(np.uint8(distance < tolerance), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
            for mask in near, cv2.morphologyEx(near, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)):
                for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                    hull = cv2.convexHull(outline)
                    if cv2.contourArea(outline) > max(least, 30, 0.72 * cv2.contourArea(hull)):
                        yield hull


def _as_bullet(hull: Array, scene: Array) -> Bullet | None:
    """`scene` is H x W x 4: CIELAB, and the contrast of all that is not backdrop."""
    score, axis = max(((_likeness(hull, scene, axis), axis) for axis in _axes(hull)), key=lambda pair: pair[0])
    if score < 0.5 * _CONVINCING:
        return None
    mask = cv2.fillConvexPoly(np.zeros(scene.shape[:2], np.uint8), hull, 1) * scene[..., 3] > 0
    size = lerp(0.6, 1, smoothstep(_LEAST_AREA, 4 * _LEAST_AREA, mask.mean()))
    return Bullet(score * size * _waxiness(scene[mask][:, :3]), mask, axis)


def _axes(hull: Array) -> Iterator[Array]:
    """Both ways along the sides of the tightest box. A bullet's own sides are straight, so its axis is among them."""
    angle = np.radians(cv2.minAreaRect(hull)[2])
    for turn in np.arange(4) * np.pi / 2:
        yield np.array([np.cos(angle + turn), np.sin(angle + turn)])


def _likeness(hull: Array, scene: Array, axis: Array) -> float:
    """0..1, for a bullet whose tip points along `axis`. Lengths are in widths of the patch."""
    turn = np.array([[-axis[1], axis[0]], -axis])  # the tip goes up
    points = hull[:, 0] @ turn.T
    width, length = np.ptp(points, axis=0) + 1
    if not 0.6 < length / width < 5:
        return 0.0
    # Upright, with two widths' room at each side and below, and one above.
    w, scale = _WIDTH, _WIDTH / width
    base, shift = w + round(length * scale), np.array([2 * w, w]) - (points.min(0) - 0.5) * scale
    upright = cv2.warpAffine(scene, np.column_stack([turn * scale, shift]), (5 * w, base + 2 * w))
    lab, front = upright[..., :3], (upright[..., 3] > 0.8 * _FAINTEST).astype(np.uint8)
    patch = cv2.fillConvexPoly(np.zeros_like(front), np.rint(points * scale + shift).astype(np.int32), 1)
    own, left, right = np.s_[2 * w : 3 * w], np.s_[2 * w - w // 4 : 2 * w - 2], np.s_[3 * w + 2 : 3 * w + w // 4]

    # A JPEG's ringing and a soft shadow are much fainter than the bullet, and do not count against its outline.
    solid = (upright[..., 3] > 0.4 * np.median(upright[..., 3][patch > 0])).astype(np.uint8)
    widths = patch[w:base].sum(1) / w
    at_base = widths[-w // 2 : -w // 8].max() + 1e-3
    clutter = (solid + front) / 2 * (1 - cv2.dilate(patch, None, iterations=2))
    around_tip = clutter[w - w // 4 : w + w // 4, own].mean()
    beside = [clutter[w : base - w // 4, side].mean() for side in (left, right)]
    tube = front[base + w // 8 : base + w * 3 // 2]
    # A chrome or white tube may match the backdrop anywhere but at its edges.
    near = tube[:, left.start : right.stop] > 0
    tube_widths = np.where(near.any(1), near.shape[1] - near.argmax(1) - near[:, ::-1].argmax(1), 0) / w
    beyond_tube = min(tube[: w // 2, columns].mean() for columns in (np.s_[w : w * 3 // 2], np.s_[w * 7 // 2 : 4 * w]))
    step = np.linalg.norm(lab[base - w // 3, own] - lab[base + w // 6, own], axis=1).mean()
    pointed = smoothstep(0.08, 0.25, 1 - solid[w : w + w // 4, own].mean() / at_base)
    signs = (
        max(pointed, 0.75 * smoothstep(1.03, 1.12, np.median(tube_widths))),  # a cap is blunt, and as wide as its tube
        smoothstep(0.72, 0.9, at_base),  # a bullet is widest at its base
        smoothstep(0.65, 0.25, around_tip),
        smoothstep(0.7, 0.25, min(beside)) * (1 - 0.35 * max(beside)),  # a cap or a shadow may touch one side
        smoothstep(0.5, 0.85, (tube_widths > 0.85).mean()),
        smoothstep(0.9, 0.4, beyond_tube),
        smoothstep(8, 18, step),  # the tube is of another material
        0.75 - 0.25 * axis[1],  # most stand upright
    )
    return float(np.prod(signs))


def _waxiness(lab: Array) -> float:
    """Of N x 3 colours. Metal mirrors black and white side by side, and few lipsticks are gold, grey or very pale."""
    low, high = np.quantile(lab[:, 0], [0.15, 0.85])
    a, b = np.median(lab[:, 1:], axis=0)
    chroma, hue = np.hypot(a, b), np.degrees(np.arctan2(b, a))
    reddish = smoothstep(4, 12, a) * smoothstep(75, 55, hue)
    golden = smoothstep(12, 22, chroma) * smoothstep(65, 75, hue) * smoothstep(115, 105, hue)
    usual = 0.5 + 0.35 * reddish + 0.15 * smoothstep(15, 40, chroma) - 0.3 * golden
    return float(smoothstep(55, 30, high - low) * usual * (1 - 0.42 * smoothstep(68, 78, (low + high) / 2)))
