"""LipAT's refiner (supplement, section 3), as a residual on the mouth's crop."""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from lipshade_kernels.ops import smoothstep

from .._util.arrays import Array
from ..face.face import Face
from ..networks.runner import weights_path
from .crop import SIZE, crop_of
from .decoder import SpadeDecoder

PHOTO_SHARES = (0.8, 0.4, 0.2, 0.1)
"""The photo's share of each level's condition, from fine to coarse."""
_BATCH = 16


class Refiner(SpadeDecoder):
    name, limit = "refiner", 0.2

    def conditions(self, photo: Tensor, first: Tensor) -> list[Tensor]:
        levels = zip(self.features(torch.cat([photo, first])), PHOTO_SHARES)
        return [torch.lerp(level[len(photo) :], level[: len(photo)], share) for level, share in levels]

    def forward(self, photo: Tensor, first: Tensor, matte: Tensor) -> Tensor:
        """The residual for crops of the first stage's result. `photo` and `matte` are one crop, or one for each."""
        return self.decode(self.conditions(photo, first), photo, first, matte)


@cache
def _loaded(path: Path, device: torch.device) -> Refiner:
    with torch.inference_mode(False):  # a later call may want gradients
        return Refiner.load(path).requires_grad_(False).to(device)


def refine(face: Face, lips: Tensor, opacities: Tensor) -> Tensor:
    """3 x shades x N lip pixels from the first stage, refined."""
    crop, refiner = crop_of(face, lips.device), _loaded(weights_path("refiner.safetensors"), lips.device)
    parts = [crop.added(part, refiner(crop.photo, crop.showing(part), crop.matte)) for part in lips.split(_BATCH, 1)]
    return torch.lerp(lips, torch.cat(parts, 1), _strength(opacities)[:, None])


def refine_crops(photo: Tensor, first: Tensor, matte: Tensor, opacity: Tensor) -> Tensor:
    """The first stage's result, refined. Each is B x h x w x channels, with the proportions of `SIZE`."""
    refiner = _loaded(weights_path("refiner.safetensors"), first.device)
    crops = (_resized(x.permute(0, 3, 1, 2), SIZE[::-1]).split(_BATCH) for x in (photo, first, matte))
    residual = _resized(torch.cat([refiner(*part) for part in zip(*crops)]), first.shape[1:3]).permute(0, 2, 3, 1)
    return torch.lerp(first, (first + residual * matte).clamp(0, 1), _strength(opacity))


def _resized(pictures: Tensor, shape: tuple[int, ...]) -> Tensor:
    return functional.interpolate(pictures, shape, mode="bilinear", antialias=True)


def _strength(opacity: Tensor) -> Tensor:
    """The refiner has learned from lipsticks that show, and there is nothing to refine in one that does not."""
    return smoothstep(0.0, 0.6, opacity)


@torch.no_grad()
def refine_array(face: Face, lips: Array, opacities: list[float], backend: str) -> Array:
    """`refine` for arrays. `backend` has shaded them; a job that was too small for a GPU does not start torch's."""
    device = "cuda" if (backend == "cuda" and torch.cuda.is_available()) or torch.cuda.is_initialized() else "cpu"
    return refine(face, torch.tensor(lips, device=device), torch.tensor(opacities, device=device)).cpu().numpy()
