"""Filters that hold a value still under noise, and let go at once when it really moves."""

import math

import cv2
import numpy as np

from lipshade_kernels.ops import lerp, normalize, smoothstep

from .._util.arrays import Array, floats, median
from ..face.lips.light import unchecked_light
from ..face.lips.matte import MatteReading
from ..face.topology import LIP_CURVES, face_height
from ..light import Light
from ..photos.photo import scale_of

_LANDMARK_NOISE = 0.004  # of the face's height
_PROBES = np.array([[0.2, 0.5], [0.5, 0.4], [0.8, 0.5]])  # the corners of the mouth, and its upper lip


def share(seconds: float, fps: float) -> float:
    """How much of each new frame an average takes in, to forget with that time constant."""
    return 1 - math.exp(-1 / (seconds * fps))


def drift(before: Array, now: Array) -> Array:
    """x and y: how far the content of an H x W x 3 crop has moved (Lucas and Kanade 1981). Zero if unclear."""
    greys = (cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in (before, now))
    points = floats(_PROBES * before.shape[1::-1])
    moved, found, _ = cv2.calcOpticalFlowPyrLK(*greys, points, None, winSize=(35, 35), maxLevel=1)
    return median(moved - points) if found.all() else np.zeros(2)


def steadied_landmarks(before: Array, now: Array, least: float) -> Array:
    """N x 3. `before` has been moved by the drift. The further the new landmarks are from it, the more they count."""
    step, lips = (now - before)[:, :2], LIP_CURVES.ravel()
    moved = max(np.hypot(*step.mean(0)), float(np.hypot(*step[lips].T).mean()))
    return lerp(before, now, lerp(least, 1, smoothstep(1, 3, moved / (_LANDMARK_NOISE * face_height(now) + 0.1))))


def change_between(before: Array, now: Array) -> Array:
    """H x W in 0..1: how surely two crops of the mouth differ by more than noise, as where a hand comes."""
    difference = cv2.absdiff(*(cv2.blur(crop, (3, 3)) for crop in (before, now)))
    level = cv2.blur(cv2.dilate(cv2.cvtColor(difference, cv2.COLOR_RGB2GRAY), None, iterations=2), (5, 5))
    return smoothstep(0.05, 0.14, floats(level) / (cv2.mean(now)[1] + 25))


def steadied_mouth(before: MatteReading, now: MatteReading, weight: Array) -> MatteReading:
    if not 0.8 < scale_of(now.affine) / scale_of(before.affine) < 1.25:  # one is a wider look, and they do not line up
        return now
    # Logits are clipped, or a pixel that was surely lip would take many frames to stop being so.
    logits = lerp(before.logits.clip(-8, 8), now.logits.clip(-8, 8), weight)
    return MatteReading(now.affine, logits, lerp(before.across, now.across, weight))


def steadied_light(before: Light, now: Light, weight: float, illuminant: Array) -> Light:
    """The lamps are averaged. The exposure and cast are those of `illuminant`, which follows the skin."""
    directions, colors, ambient = (
        lerp(np.array(getattr(before, name)), np.array(getattr(now, name)), weight)
        for name in ("directions", "colors", "ambient")
    )
    return unchecked_light(normalize(directions.T).T, colors, now.radii, ambient, illuminant)
