"""Stand-ins for the truth that makeup transfer lacks: how one mouth might look in another's lipstick."""

import numpy as np
import torch

from lipshade_kernels.ops import lerp, smoothstep

from ..._util.arrays import Array, floats
from ...face.filters import blur_within
from ...learned.layout import warp
from .painted import Crop

_FILL = 4.0  # pixels over which colour is spread to where the warped lips do not reach


def histogram_matched(mouth: Crop, reference: Crop) -> Array:
    """3 x H x W: each channel of the lips takes the distribution of the reference's (Li et al. 2018, BeautyGAN)."""
    ranks = np.linspace(0.005, 0.995, 32)

    def levels(crop: Crop) -> Array:
        ordered = np.sort(crop.photo[:, crop.matte[0] > 0.5])
        return ordered[:, (ranks * ordered.shape[1]).astype(int)]

    matched = floats([np.interp(*channel) for channel in zip(mouth.photo, levels(mouth), levels(reference))])
    return lerp(mouth.photo, matched, smoothstep(0.0, 0.8, mouth.matte))


def warped_onto(mouth: Crop, reference: Crop) -> Array:
    """3 x H x W: the reference's lips, stretched to the mouth's and laid over them."""
    given = np.concatenate([reference.photo, reference.matte]), reference.layout, mouth.layout
    lips, shown = np.split(warp(*(torch.from_numpy(x)[None] for x in given))[0].numpy(), [3])
    sure = smoothstep(0.6, 1.0, shown)
    return lerp(mouth.photo, lerp(blur_within(lips, sure[0], _FILL), lips, sure), mouth.matte)
