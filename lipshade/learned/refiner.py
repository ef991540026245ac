"""LipAT's refiner (supplement, section 3), as a residual on the mouth's crop."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from .._util.arrays import Array
from ..face.face import Face
from ..face.mouth_crop import strength
from ..networks.runner import weights_path
from .crop import SIZE, crop_of
from .decoder import SpadeDecoder

PHOTO_SHARES = (0.8, 0.4, 0.2, 0.1)
"""The photo's share of each level's condition, from fine to coarse."""
_BATCH = 16


def blended(of_photo: Sequence[Tensor], of_first: Sequence[Tensor]) -> list[Tensor]:
    """The conditions, from the features of the photo and of the first stage's result."""
    return [share * a + (1 - share) * b for a, b, share in zip(of_photo, of_first, PHOTO_SHARES)]


class Refiner(SpadeDecoder):
    name, limit = "refiner", 0.2

    def conditions(self, photo: Tensor, first: Tensor) -> list[Tensor]:
        levels = self.features(torch.cat([photo, first]))
        return blended([x[: len(photo)] for x in levels], [x[len(photo) :] for x in levels])

    def forward(self, photo: Tensor, first: Tensor, matte: Tensor) -> Tensor:
        """The residual for B x 3 x H x W crops of the first stage's result.

        `photo` and `matte` are one crop, or one for each.
        """
        conditions = self.conditions(photo, first)
        return self.decode(conditions, photo.expand_as(first), first, matte.expand(len(first), -1, -1, -1))


@cache
def _loaded(path: Path, device: torch.device) -> Refiner:
    with torch.inference_mode(False):  # a later call may want gradients
        return Refiner.load(path).requires_grad_(False).to(device)


def refine(face: Face, lips: Tensor, opacities: Tensor) -> Tensor:
    """3 x shades x N lip pixels from the first stage, refined."""
    crop, refiner = crop_of(face, lips.device), _loaded(weights_path("refiner.safetensors"), lips.device)
    residuals = [refiner(crop.photo, crop.showing(part), crop.matte) for part in lips.split(_BATCH, 1)]
    return crop.refined(lips, torch.cat(residuals), opacities)


def refine_crops(photo: Tensor, first: Tensor, matte: Tensor, opacity: Tensor) -> Tensor:
    """The first stage's result, refined. Each is B x h x w x channels, with the proportions of `SIZE`."""
    refiner = _loaded(weights_path("refiner.safetensors"), first.device)
    crops = (_resized(x.permute(0, 3, 1, 2), SIZE[::-1]).split(_BATCH) for x in (photo, first, matte))
    residual = _resized(torch.cat([refiner(*part) for part in zip(*crops)]), first.shape[1:3]).permute(0, 2, 3, 1)
    return torch.lerp(first, (first + residual * matte).clamp(0, 1), strength(opacity))


def _resized(pictures: Tensor, shape: tuple[int, ...]) -> Tensor:
    return functional.interpolate(pictures, shape, mode="bilinear", antialias=True)


@torch.no_grad()
def refine_array(face: Face, lips: Array, opacities: list[float], device: str) -> Array:
    """`refine` for arrays."""
    return refine(face, torch.tensor(lips, device=device), torch.tensor(opacities, device=device)).cpu().numpy()
