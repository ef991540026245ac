"""Random training examples for the shadow network: real faces, about half of them with a known shadow cast on them."""

import cv2
import numpy as np
from numpy.random import Generator

from lipshade_kernels import color
from lipshade_kernels.ops import lerp, smoothstep

from ..._util.arrays import Array, floats, from_unit, to_unit
from ...face.filters import quantile
from ...face.lips.exposure import SIZE, network_input
from ...face.lips.split import LIT_QUANTILE
from ...face.topology import EYES, LIP_CURVES, NOSE_TIP
from ...photos.photo import transform
from ...photos.spaces import encode_srgb8
from . import occluders
from .camera import cut_by_frame, degrade, pixel_grid, saturate, smooth_noise
from .exposure import WARMTH, Heads, another_skin, framing, head_light, lips_mask, lower_face

_KINDS = {"brim": 0.36, "below": 0.3, "side": 0.12, "band": 0.12, "dapples": 0.1}


class ShadowExamples:
    def __init__(self, heads: Heads) -> None:
        self.heads, self.odds = heads, heads.odds(studio_share=0.25)

    def __call__(self, rng: Generator) -> tuple[Array, ...]:
        """The network's input; 3 x 80 x 80, the log of the light over that on the lips; and 1 if a shadow was cast."""
        samples, row = self.heads.samples, int(rng.choice(len(self.odds), p=self.odds))
        affine = framing(rng, wrongly=False)
        points, linear = transform(samples.landmarks[row], affine), head_light(samples.head[row], affine)
        if rng.random() < (0.8 if self.heads.studio[row] else 0.3):
            linear = another_skin(rng, linear, points, self.heads.log_albedo[row])
        lips = lips_mask(points)
        # These darken or brighten a part of the face, and are no shadows.
        if rng.random() < 0.12:
            linear = _bearded(rng, linear, points, lips)
        if rng.random() < 0.35:
            linear = _made_up(rng, linear, lips, np.exp(self.heads.labels[row]))
        if rng.random() < 0.08:
            other = occluders.scrap(rng, samples.head[rng.choice(self.heads.usable)], linear.shape)
            hand = lower_face(rng) & ~lips
            linear[hand] = color.decode(other[hand]) * np.exp(self.heads.labels[row])
        level = min(rng.normal(-0.15, 0.45), 0.3) + rng.normal(0, 0.25) * WARMTH
        log_light = np.zeros_like(linear)
        if cast := rng.random() < 0.5:
            shade = _shade(rng, points, samples.landmarks[row, :, 2])[..., None]
            darkest = -rng.uniform(0.5, 1.9) + rng.normal(0, 0.28) * WARMTH
            log_light = np.log(lerp(1, floats(np.exp(darkest)), shade))
            # A shadow also takes away the highlights, and a camera makes up for some of the light that is lost.
            dull = np.minimum(linear, 1.08 * cv2.blur(linear, (5, 5)))
            linear = lerp(linear, dull, shade * _outside_eyes(points) * rng.random()) * np.exp(log_light)
            level = level - float(log_light.mean()) * max(rng.uniform(-0.5, 0.9), 0)
            on_lips = log_light[lips if lips.any() else ~lips]
            log_light -= floats([quantile(channel, LIT_QUANTILE) for channel in on_lips.T])
        picture = to_unit(encode_srgb8(linear * np.exp(level, dtype=np.float32)))
        picture = saturate(picture, 0 if (grey := rng.random() < 0.04) else rng.normal(1, 0.06))
        if grey:
            log_light[:] = log_light[..., 1:2]
        if rng.random() < 0.4:
            picture = degrade(rng, picture, rng.uniform(0.5, 2))
        if rng.random() < 0.08:
            picture *= cut_by_frame(rng, SIZE)[..., None]
        return network_input(from_unit(picture), points), floats(log_light.transpose(2, 0, 1)), floats(cast)


def _shade(rng: Generator, points: Array, depths: Array) -> Array:
    """80 x 80, 1 in full shadow. `depths` are the landmarks', since a shadow's edge bends over the nose and cheeks."""
    x, y = pixel_grid(SIZE)
    kind, mouth = rng.choice(list(_KINDS), p=list(_KINDS.values())), points[LIP_CURVES].mean((0, 1))
    x, y = x - np.float32(mouth[0]), y - np.float32(mouth[1])
    bend = _height_field(points, depths) * max(rng.uniform(-0.2, 0.6), 0)
    if kind == "dapples":
        inside = 12 * smooth_noise(rng, SIZE, int(rng.integers(3, 7))) + rng.uniform(-3, 8)
    elif kind == "band":
        way = rng.uniform(0, np.pi)
        inside = rng.uniform(6, 20) - np.abs(x * np.cos(way) + (y + rng.uniform(-5, 35)) * np.sin(way) + bend)
    elif kind == "side":
        inside = (x + rng.normal(0, 0.5) * (y + 15)) * rng.choice([-1, 1]).item() + rng.uniform(-10, 22) + bend
    else:
        height = rng.uniform(4, 38) if rng.random() < 0.85 else rng.uniform(-10, 4)
        above = -(y + height + rng.normal(0, 0.2) * x + max(rng.uniform(-0.01, 0.014), 0) * x * x) + bend
        inside = above if kind == "brim" else -above
    width = np.exp(rng.uniform(0, 2.8))
    return floats(smoothstep(-width, width, inside))


def _height_field(points: Array, depths: Array) -> Array:
    """80 x 80: how far the face stands out towards the camera, in pixels."""
    x, y = np.rint(points / 2).astype(int).clip(0, SIZE[0] // 2 - 1).T
    sums, counts = (
        cv2.GaussianBlur(floats(np.bincount(y * 40 + x, weights, 1600)).reshape(40, 40), (0, 0), 1.5)
        for weights in (0.75 * (depths.mean() - depths), None)
    )
    return cv2.resize(sums / (counts + 1e-3), SIZE)


def _outside_eyes(points: Array) -> Array:
    """80 x 80 x 1."""
    eyes = cv2.fillPoly(np.zeros(SIZE, np.uint8), np.rint(points[EYES]).astype(np.int32), 1)
    return cv2.dilate(eyes, None)[..., None] == 0


def _made_up(rng: Generator, linear: Array, lips: Array, light: Array) -> Array:
    """In a lipstick from black to far paler than the skin."""
    shade = np.exp(rng.normal([-1.3, -2.7, -2.5], 0.45) + rng.normal(0, 0.8)).clip(0, 0.85) * light
    shading = linear[..., :1] / (cv2.mean(linear, lips.view(np.uint8))[0] + 1e-3)
    return floats(lerp(linear, shade * shading.clip(0, 1.4), cv2.blur(floats(lips), (2, 2))[..., None]))


def _bearded(rng: Generator, linear: Array, points: Array, lips: Array) -> Array:
    x, y = pixel_grid(SIZE)
    aside, below = np.abs(x - points[NOSE_TIP, 0]), y - points[NOSE_TIP, 1] - rng.uniform(3, 6)
    full = smoothstep(-3, 3, below + rng.uniform(0, 0.5) * (aside - 12).clip(0))
    hair = full * (1 if rng.random() < 0.6 else smoothstep(22, 14, aside)) * (1 - cv2.blur(floats(lips), (3, 3)))
    hair = (hair * (rng.uniform(0.4, 0.9) + 0.13 * smooth_noise(rng, SIZE, 45))).clip(0, 0.97)
    return floats(lerp(linear, linear.mean(2, keepdims=True) * rng.uniform(0.03, 0.2), hair[..., None]))
