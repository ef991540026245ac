"""Things in front of a mouth: fingers, hands, microphones, hair and scraps of other photos."""

import cv2
import numpy as np
from numpy.random import Generator

from ..._util.arrays import Array, floats, to_unit
from ...face.topology import EYES, LIP_CURVES, NOSE_TIP
from ...photos.photo import similarity
from .camera import pixel_grid, smooth_noise
from .labels import distance_inside
from .mouths import Drawing


def scrap(rng: Generator, head: Array, shape: tuple[int, ...], skin: bool = False) -> Array:
    """A patch of a head crop that has no lips in it: forehead or cheek if `skin`, else anything."""
    if skin:
        top, left, height, width = [(30, 58, 20, 44), (76, 46, 22, 20), (76, 94, 22, 20)][rng.integers(3)]
    else:
        top, left, height, width = [(0, 0, 96, 160), (0, 0, 160, 44), (0, 116, 160, 44)][rng.integers(3)]
        rows, columns = int(rng.integers(16, min(height, 70) + 1)), int(rng.integers(16, min(width, 90) + 1))
        top, left = top + int(rng.integers(height - rows + 1)), left + int(rng.integers(width - columns + 1))
        height, width = rows, columns
    patch = head[top : top + height, left : left + width]
    return to_unit(cv2.resize(np.ascontiguousarray(np.rot90(patch, int(rng.integers(4)))), shape[1::-1]))


def nose_or_eye(rng: Generator, head: Array, landmarks: Array, shape: tuple[int, ...]) -> Array:
    """What a lost crop shows. Nostrils and eyelids look more like a mouth than anything else does."""
    x, y = landmarks[rng.choice([NOSE_TIP, NOSE_TIP, EYES[0][4], EYES[1][4]]), :2] + rng.normal(0, 4, 2)
    width = rng.uniform(36, 60)
    y = min(y, landmarks[LIP_CURVES[0], 1].min() - 3 - width / 2 * shape[0] / shape[1])
    affine = similarity(np.array([x, y]), width, rng.normal(0, 0.1), (shape[1], shape[0]))
    return to_unit(cv2.warpAffine(head, affine, shape[1::-1], borderMode=cv2.BORDER_REPLICATE))


def plain(rng: Generator, shape: tuple[int, ...]) -> Array:
    """One colour, unevenly lit."""
    any_colour, grey = rng.uniform(0, 1, 3), rng.uniform(0, 1.1) + rng.normal(0, 0.03, 3)
    lip_like = rng.uniform(0.4, 1.1) * (np.array([1, 0, 0.1]) + rng.uniform(0, 0.6) * np.array([0, 1, 1]))
    colour = rng.choice([any_colour, grey, lip_like], p=[0.4, 0.35, 0.25])
    return floats(colour) * (1 + rng.uniform(0, 0.15) * smooth_noise(rng, (*shape[:2], 1), int(rng.integers(2, 12))))


def _stroke(shape: tuple[int, ...], start: Array, end: Array, width: float) -> Array:
    ends = (np.rint(point * 4).astype(int) for point in (start, end))
    return to_unit(cv2.line(np.zeros(shape[:2], np.uint8), *ends, 255, max(1, int(width)), cv2.LINE_AA, 2))


def _place(rng: Generator, drawing: Drawing, coverage: Array, colours: Array, rounded: bool) -> None:
    if rounded:
        rim = np.exp(-distance_inside(coverage > 0.5) / rng.uniform(1.5, 6))
        colours = colours * (1 - rng.uniform(0.05, 0.55) * rim)[..., None]
        cast = np.roll(cv2.blur(coverage, (9, 9)), rng.integers(-3, 5, 2).tolist(), (0, 1))
        drawing.picture = drawing.picture * (1 - rng.uniform(0, 0.45) * cast)[..., None]
    drawing.cover(coverage, colours)


def _heading(angle: float | Array) -> Array:
    return np.array([np.cos(angle), np.sin(angle)])


def _skin(rng: Generator, drawing: Drawing, own_head: Array) -> Array:
    tone = floats(rng.uniform(0.8, 1.2) * rng.normal(1, 0.025, 3))
    return scrap(rng, own_head, drawing.picture.shape, skin=True) * tone


def _fingers(rng: Generator, drawing: Drawing, own_head: Array, spot: Array, whole_hand: bool) -> None:
    angle = rng.normal(np.pi / 2, 1.0)
    count = 5 if whole_hand else int(rng.choice([1, 1, 2, 3, 4]))
    width, skin = rng.uniform(18, 32), _skin(rng, drawing, own_head)
    for n in rng.permutation(count) - (count - 1) / 2:
        tip = spot + _heading(angle + np.pi / 2) * n * width * 0.9 - _heading(angle) * rng.normal(55 * whole_hand, 8)
        finger = _stroke(skin.shape, tip, tip + 220 * _heading(angle + rng.normal(0, 0.05)), width)
        colours = skin * rng.uniform(0.9, 1.1)
        if rng.random() < 0.35:
            nail = _stroke(skin.shape, tip, tip + 0.3 * width * _heading(angle), 0.6 * width)[..., None]
            varnish = plain(rng, skin.shape) if rng.random() < 0.3 else skin * floats([1.12, 1.1, 1.2])
            colours = colours + nail * (varnish - colours)
        _place(rng, drawing, finger, colours, rounded=True)


def _microphone(rng: Generator, drawing: Drawing, spot: Array) -> None:
    shape, radius = drawing.picture.shape, rng.uniform(18, 48)
    away = _heading(rng.normal(np.pi / 2, 0.8))
    centre = spot + away * radius * rng.uniform(0, 1)
    _place(rng, drawing, _stroke(shape, centre, centre + 200 * away, 1.2 * radius), plain(rng, shape) * 0.4, True)
    x, y = pixel_grid(shape)
    x, y = ((axis - middle) / radius for axis, middle in zip((x, y), centre))
    # A wire mesh on a ball, often with a band around it.
    u, v = (np.arcsin((x * way[0] + y * way[1]).clip(-1, 1)) for way in (away, (-away[1], away[0])))
    pitch = radius * rng.uniform(0.3, 1.4)
    mesh = 1 + rng.uniform(0, 1.2) * np.tanh(2 * np.sin((u + v) * pitch) * np.sin((u - v) * pitch)).clip(max=0.4)
    band = np.abs(u + rng.uniform(-0.5, 0.5) * v * v - rng.normal(0, 0.6)) < rng.uniform(-0.05, 0.15)
    mesh = np.where(band, rng.uniform(0.3, 1.4), mesh)
    _place(rng, drawing, _stroke(shape, centre, centre, 2 * radius), plain(rng, shape) * mesh[..., None], True)


def _blob(rng: Generator, shape: tuple[int, ...], spot: Array, whole: bool) -> Array:
    """A bar, or a shape with one long, wavy edge."""
    if not whole and rng.random() < 0.55:
        away = _heading(rng.normal(np.pi / 2, 0.9))
        return _stroke(shape, spot - away * rng.uniform(0, 60), spot + 200 * away, rng.uniform(5, 36))
    x, y = pixel_grid(shape)
    away = _heading(rng.normal(np.pi / 2, 0.25 if whole else 1.4))
    depth = (x - spot[0]) * away[0] + (y - spot[1]) * away[1] + rng.uniform(0, 7) * smooth_noise(rng, shape[:2], 3)
    return floats((depth + whole * rng.uniform(12, 50)) / rng.uniform(1, 3)).clip(0, 1)


def shadow(rng: Generator, shape: tuple[int, ...]) -> Array:
    """H x W x 3, a gain on sRGB: bands, an edge or dapples of shade, under which the lips are still lips."""
    x, y = pixel_grid(shape)
    way, kind = _heading(rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.normal(0, 0.2)), rng.random()
    depth = (x - shape[1] * rng.normal(0.5, 0.15)) * way[0] + (y - shape[0] * rng.normal(0.5, 0.1)) * way[1]
    if kind < 0.45:
        depth = rng.uniform(3, 20) - np.abs(depth)
    elif kind < 0.6:  # blinds
        period = rng.uniform(14, 60)
        depth = np.abs(depth % period - period / 2) - period / 4
    elif kind < 0.75:
        depth = 10 * smooth_noise(rng, shape[:2], int(rng.integers(4, 9)))
    shade = (0.5 + depth / np.exp(rng.uniform(0.3, 2.5))).clip(0, 1)
    darkest = rng.uniform(0.3, 0.8) * np.exp(rng.normal(0, 0.05) * np.array([1, 0, -1]))
    return floats(1 - shade[..., None] * (1 - darkest)) * rng.uniform(1, 1.15)


def frame(rng: Generator, lips: Array) -> Array:
    """H x W, 1 beyond the edges of a photo that is cropped close to the `lips`, or through them."""
    x, y = pixel_grid(lips.shape)
    left, top, width, height = cv2.boundingRect(np.uint8(lips > 0.5))
    margins = np.where(rng.random(4) < 0.7, rng.uniform(1, 26, 4), 99)
    if rng.random() < 0.4:
        side = rng.choice(4, p=[0.42, 0.42, 0.08, 0.08])
        margins[side] = -rng.uniform(0, 0.6) * (width if side < 2 else height)
    turn = rng.normal(0, 0.1)
    x, y = x - turn * (y - lips.shape[0] / 2), y + turn * (x - lips.shape[1] / 2)
    across = np.maximum(left - margins[0] - x, x - left - width - margins[1])
    return floats(np.maximum(across, np.maximum(top - margins[2] - y, y - top - height - margins[3])).clip(0, 1))


def add_hair(rng: Generator, drawing: Drawing, whole: bool = False) -> None:
    """A moustache that hangs over the upper lip, a beard over both, or loose strands."""
    height, width = drawing.lips.shape
    top = np.argmax(drawing.lips.max(1) > 0.5)
    if whole or rng.random() < 0.6:
        count = 500 if whole else rng.integers(120, 380)
        side = rng.uniform(-1, 1, count)
        drop = rng.uniform(-14, 34, count) if whole else rng.uniform(-24, rng.uniform(-10, 2), count) + 14 * side**2
        start = np.column_stack([width / 2 + 55 * side, top + drop])
        angle, length = np.pi / 2 - 0.7 * side + rng.normal(0, 0.2, count), rng.uniform(8, 24 if whole else 15, count)
    else:
        count = rng.integers(3, 50)
        start = np.column_stack([rng.normal(rng.uniform(0, width), rng.uniform(2, 12), count), np.full(count, -5)])
        angle, length = rng.normal(rng.normal(np.pi / 2, 0.5), 0.06, count), np.full(count, 1.5 * height)
    step = (_heading(angle) * length).T
    strands = np.stack([start, start + step / 2 + rng.normal(0, 1.2, step.shape), start + step], axis=1)
    coverage, tone = np.zeros((2, height, width), np.uint8)
    for n, bunch in enumerate(np.array_split(np.rint(strands * 4).astype(np.int32), 3)):
        cv2.polylines(coverage, list(bunch), False, 255, 1, cv2.LINE_AA, 2)
        cv2.polylines(tone, list(bunch), False, (60, 255, 150)[n], 1, cv2.LINE_AA, 2)
    colour = floats(rng.uniform(0.2, 1) ** 2 * np.array([1, 0.75, 0.55]) ** rng.uniform(0, 1.2))
    drawing.cover(to_unit(coverage), colour * (0.45 + 0.7 * to_unit(tone))[..., None])


def occlude(rng: Generator, drawing: Drawing, own_head: Array, other_head: Array, whole: bool) -> None:
    """Puts one random thing over part of the lips, or the `whole` of them."""
    shape = drawing.picture.shape
    spot = np.array(shape[1::-1]) / 2 + rng.normal(0, [22, 12]) * (0.3 if whole else 1)
    kind = rng.random()
    if kind < 0.28:
        _fingers(rng, drawing, own_head, spot, whole)
    elif kind < 0.4:
        _microphone(rng, drawing, spot)
    elif kind < 0.54:
        add_hair(rng, drawing, whole)
    else:
        if kind < 0.7:
            colours = _skin(rng, drawing, own_head)
        else:
            colours = plain(rng, shape) if kind < 0.84 else scrap(rng, other_head, shape)
        if rng.random() < 0.35:  # folds, seams and print
            x, y = pixel_grid(shape)
            lines = np.sin((y + x * rng.normal(0, 0.5) + 5 * smooth_noise(rng, shape[:2], 3)) * rng.uniform(0.05, 0.6))
            colours = (
                colours * (1 + rng.uniform(0, 0.3) * np.tanh(lines * rng.uniform(1, 6) + rng.normal(0, 2)))[..., None]
            )
        _place(rng, drawing, _blob(rng, shape, spot, whole), colours, rounded=rng.random() < 0.5)
