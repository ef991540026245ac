"""LipAT's three baselines after SpMT (Zhu et al. 2022), reconstructed on the refiner's decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .decoder import SpadeDecoder

_PATCHES, _REFERENCE_SHARES = (8, 4, 2, 1), (1.0, 0.4, 0.2, 0.1)  # from fine to coarse
_SHARPNESS = 30
ATTRIBUTES = 5
"""Red, green, blue, roughness and opacity."""


def warped(source: Tensor, reference: Tensor, source_mask: Tensor, reference_mask: Tensor, patch: int) -> Tensor:
    """Each patch of `source`, rebuilt from the patches of `reference` that are like it and of the same region.

    Features are B x C x H x W, and the masks B x 1 x any size.
    """

    def patches(features: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        grid = features.shape[2] // patch, features.shape[3] // patch
        share = functional.adaptive_avg_pool2d(mask, grid).flatten(2)
        return functional.unfold(features, patch, stride=patch), functional.normalize(torch.cat([share, 1 - share], 1))

    (own, own_region), (other, other_region) = patches(source, source_mask), patches(reference, reference_mask)
    cosine = functional.normalize(other).mT @ functional.normalize(own)
    weights = (_SHARPNESS * cosine * (other_region.mT @ own_region)).softmax(1)
    return functional.fold(other @ weights, source.shape[2:], patch, stride=patch)


def _lips_only(features: Tensor, matte: Tensor) -> Tensor:
    """With the lips' mean in place of what is not lip. A patch across the outline would otherwise bring skin along."""
    weight = functional.adaptive_avg_pool2d(matte, (features.shape[2], features.shape[3])).square()
    mean = (features * weight).sum((2, 3), keepdim=True) / (weight.sum((2, 3), keepdim=True) + 1e-6)
    return (mean + weight * (features - mean)).to(features.dtype)


class Spmt(SpadeDecoder):
    """Carries the lipstick of a reference picture to a photo, as a residual on the photo."""

    name, limit, stored_as = "spmt", 1.0, torch.float16
    settings = ("encoder", "sees")

    def __init__(self, encoder: str = "vgg16", sees: str = "all") -> None:
        """It `sees` only the "lips" of the reference or, as weights of format 1 learned to, "all" of it."""
        super().__init__(encoder)
        self.sees = sees

    def conditions(self, photo: Tensor, matte: Tensor, reference: Tensor, reference_matte: Tensor) -> list[Tensor]:
        """For `decode`. Pictures are B x 3 x H x W and mattes B x 1 x H x W; the reference may be of another size."""
        others = [_lips_only(x, reference_matte) if self.sees == "lips" else x for x in self.features(reference)]
        levels = zip(self.features(photo), others, _PATCHES, _REFERENCE_SHARES)
        return [
            own.lerp(warped(own, other, matte, reference_matte, patch), share) for own, other, patch, share in levels
        ]


class SwatchSpmt(Spmt):
    """The reference is a swatch."""

    name = "swatch-spmt"


class AttSpmt(SpadeDecoder):
    """There is no reference: the attributes are encoded into the decoder's input."""

    name, limit, stored_as = "att-spmt", 1.0, torch.float16

    def __init__(self, encoder: str = "vgg16") -> None:
        super().__init__(encoder)
        self.attributes = nn.Sequential(nn.Linear(ATTRIBUTES, 64), nn.ReLU(), nn.Linear(64, self.start.out_channels))

    def latent(self, attributes: Tensor | None) -> Tensor:
        assert attributes is not None
        return 4 * self.attributes(4 * attributes - 2)[..., None, None]
