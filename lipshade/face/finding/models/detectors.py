"""MediaPipe's two BlazeFace detectors (Bazarevsky et al. 2019), for near and for far faces."""

import math
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from ...._util.arrays import Array
from ....networks.lite import LiteNetwork
from . import files

Reach = Literal["near", "far"]
DETECTOR_SIZE = {"near": 128, "far": 192}
LEAST_SCORE = {"near": 0.5, "far": 0.6}  # MediaPipe's own
_SAME_FACE = 0.3  # intersection over union

# The far detector ends by spreading each cell's channels over 2 x 2 cells, which OpenCV cannot do. It is cut before
# that step, and its anchors are put in the same order.
_FAR_HEAD = (
    "model_1/model/depthwise_conv2d_{0}/BiasAdd;model_1/model/depthwise_conv2d_{0}/depthwise;"
    "model_1/model/depthwise_conv2d_{0}/BiasAdd/ReadVariableOp/resource1"
)


class Found(NamedTuple):
    """In shares of the picture."""

    score: float
    box: Array
    """x, y, width and height."""
    keypoints: Array
    """6 x 2: eyes, nose, mouth and ears."""


def detect(image: Array, reach: Reach) -> list[Found]:
    """The faces in a square 8-bit RGB picture of `DETECTOR_SIZE[reach]`, surest first."""
    network, anchors = _detector(reach)
    offsets, logits = network(image * np.float32(2 / 255) - 1)
    kept = np.flatnonzero(logits.ravel() >= math.log(LEAST_SCORE[reach] / (1 - LEAST_SCORE[reach])))
    if not len(kept):
        return []
    points = offsets.reshape(-1, 8, 2)[kept].astype(float) / len(image)
    centres, sizes, keypoints = points[:, 0] + anchors[kept], points[:, 1], points[:, 2:] + anchors[kept, None]
    scores = 1 / (1 + np.exp(-logits.ravel()[kept].astype(float)))
    return _merged(scores, centres - sizes / 2, sizes, keypoints)


def _merged(scores: Array, corners: Array, sizes: Array, keypoints: Array) -> list[Found]:
    """As in BlazeFace, the candidates that overlap the best are averaged, which is steadier than keeping one."""
    found, ends, areas = [], corners + sizes, sizes.prod(1)
    left = (sizes > 0).all(1)
    while left.any():
        best = (scores * left).argmax()
        shared = np.maximum(np.minimum(ends, ends[best]) - np.maximum(corners, corners[best]), 0).prod(1)
        alike = left & (shared > _SAME_FACE * (areas + areas[best] - shared))
        weights = scores * alike / scores[alike].sum()
        box = np.concatenate([weights @ corners, weights @ sizes])
        found.append(Found(float(scores[best]), box, (weights @ keypoints.reshape(-1, 12)).reshape(6, 2)))
        left &= ~alike
    return found


@cache
def _detector(reach: Reach) -> tuple[LiteNetwork, Array]:
    """The network, and the N x 2 centres of its anchors."""
    if reach == "near":
        anchors = np.vstack([_cells(16).reshape(-1, 2).repeat(2, 0), _cells(8).reshape(-1, 2).repeat(6, 0)])
        return LiteNetwork(files.read(files.NEAR_DETECTOR), ["input"], ["regressors", "classificators"]), anchors
    anchors = _cells(48).reshape(24, 2, 24, 2, 2).swapaxes(1, 2).reshape(-1, 2)
    outputs = [_FAR_HEAD.format(41), _FAR_HEAD.format(40)]
    return LiteNetwork(files.read(files.FAR_DETECTOR), ["input_1"], outputs), anchors


def _cells(count: int) -> Array:
    """count x count x 2: the centres of a grid's cells."""
    return (np.stack(np.meshgrid(np.arange(count), np.arange(count)), -1) + 0.5) / count
