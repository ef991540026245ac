"""The lipstick alone, as a layer for a picture editor."""

import cv2
import numpy as np

from lipshade_kernels.color import brightest

from .._util.arrays import Array, from_unit, to_unit, white_of


def layer_of(photo: Array, painted: Array, layer: Array) -> None:
    """Fills `layer`, H x W x 4 zeros, so that it gives `painted` when laid over `photo` in Normal mode.

    That mode mixes encoded values. The least alpha is the one at which some channel of the layer reaches 0 or 1.
    """
    left, top, width, height = cv2.boundingRect(brightest((painted != photo).transpose(2, 0, 1)).view(np.uint8))
    box = np.s_[top : top + height, left : left + width, :3]
    before, white = to_unit(photo[box]), white_of(layer.dtype)
    change = to_unit(painted[box]) - before
    needed = np.abs(change) / np.maximum(np.where(change > 0, 1 - before, before), 1e-6)
    alpha = brightest(needed.transpose(2, 0, 1))[..., None]
    alpha = np.ceil(alpha * white - 1e-3) / white if white > 1 else alpha  # up, or the colour could not make up for it
    colour = (before + change / np.maximum(alpha, 1e-9)) * (alpha > 0)
    layer[box[:2]] = from_unit(np.dstack([colour, alpha]), layer.dtype)
