"""MediaPipe's Attention Mesh (Grishchenko et al. 2020): a coarse mesh, then a closer look at the lips and each eye.

Only MediaPipe has the operators that cut those regions out. So the model is run as two parts, with NumPy between.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...._util.arrays import Array
from ....networks import tflite
from ....networks.lite import LiteNetwork
from . import files

LANDMARK_SIZE = 192
_STRIDE = 4  # pixels in a cell of the features
_PATCH = 16  # cells across a region's patch
_PATCH_CENTRES = np.stack(np.meshgrid(np.arange(_PATCH), np.arange(_PATCH)), -1).reshape(-1, 2) + 0.5 - _PATCH / 2
_IRISES = np.arange(468, 478).reshape(2, 5)
_LID_POINTS = 16  # an eye's region lists these first


class _Regions(NamedTuple):
    """The lips and the two eyes."""

    points: list[Array]
    """The landmarks that frame each, which are also those that its head refines."""
    padded: Array
    """3 x N: the same, repeated to one length."""
    ends: Array
    """2 x 3: the left and the right landmark that each patch holds level."""
    margins: Array
    """3 x 2."""

    @classmethod
    def from_options(cls, options: list[dict[str, Any]]) -> "_Regions":
        points = [np.array(region["subset_idxs"]) for region in options]
        ends = [[region[f"{side}_rotation_idx"] for region in options] for side in ("left", "right")]
        padded = [np.resize(listed, max(map(len, points))) for listed in points]
        margins = [[region["scale_x"], region["scale_y"]] for region in options]
        return cls(points, np.array(padded), np.array(ends), np.array(margins))

    def frames(self, mesh: Array) -> tuple[Array, Array]:
        """In pixels: the patches' centres, 3 x 1 x 2, and as rows their two steps from cell to cell, 3 x 2 x 2."""
        left, right = mesh[self.ends, :2]
        angles = [math.atan2(y, x) for x, y in (right - left).tolist()]
        axes = np.array([[[math.cos(a), math.sin(a)], [-math.sin(a), math.cos(a)]] for a in angles])
        level = axes @ mesh[self.padded, :2].swapaxes(1, 2)
        low, high = level.min(2), level.max(2)
        return (low + high)[:, None] / 2 @ axes, axes * (self.margins * (high - low) / _PATCH)[..., None]


def landmarks(image: Array, lenient: bool) -> Array | None:
    """478 x 3 in shares of a square 8-bit RGB crop of `LANDMARK_SIZE`.

    None if the model doubts that the crop shows a face, unless it is `lenient`.
    """
    trunk, heads, regions = _parts()
    coarse, presence, features = trunk(image * np.float32(1 / 255))
    if presence.item() <= 0 and not lenient:
        return None
    mesh = np.zeros((478, 3))
    mesh[:468] = coarse.reshape(-1, 3)
    centres, steps = regions.frames(mesh)
    places = (centres + _PATCH_CENTRES @ steps).reshape(-1, 2)
    refined = heads(*_sampled(features, places / _STRIDE - 0.5).reshape(len(steps), _PATCH, _PATCH, -1))
    origins, steps = centres - _PATCH / 2 * steps.sum(1, keepdims=True), steps / _STRIDE
    for points, values, n in zip([*regions.points, *_IRISES], refined, (0, 1, 2, 1, 2)):
        mesh[points, :2] = origins[n] + values.reshape(-1, 2) @ steps[n]
    mesh[_IRISES, 2] = mesh[regions.padded[1:, :_LID_POINTS], 2].sum(1, keepdims=True) / _LID_POINTS
    return mesh / LANDMARK_SIZE


def _sampled(features: Array, places: Array) -> Array:
    """N x C from square H x W x C at N x 2 places: bilinear, and 0 outside. `cv2.remap` would round the places."""
    side, rows = len(features), features.reshape(-1, features.shape[2])
    places = places.T.copy()
    left, top = cells = places.clip(0, side - 2).astype(np.intp)
    shares = places - cells
    across, down = (np.array([1 - shares, shares]) * ((shares >= 0) & (shares <= 1))).swapaxes(0, 1)
    weights = (down[:, None] * across).reshape(4, -1)
    corners = rows.take((top * side + left + np.array([[0], [1], [side], [side + 1]])).T, axis=0)
    return np.matmul(weights.T.astype(np.float32, order="C")[:, None], corners)[:, 0]


@cache
def _parts() -> tuple[LiteNetwork, LiteNetwork, _Regions]:
    model = files.read(files.FACE_MESH)
    patches = [f"transform_tensor_bilinear_v2{suffix}" for suffix in ("", "_1", "_2")]
    refined = ["conv_lips", "conv_left_eye", "conv_right_eye", "conv_left_iris", "conv_right_iris"]
    return (
        LiteNetwork(model, ["input_1"], ["output_mesh", "conv_faceflag", "p_re_lu_3"]),
        LiteNetwork(model, patches, refined),
        _Regions.from_options([options for options in tflite.custom_options(model) if "subset_idxs" in options]),
    )
