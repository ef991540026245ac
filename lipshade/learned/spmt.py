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
    """Each patch of `source`, rebuilt from the patches of `reference` that are like it and of the same region."""

    def patches(features: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        share = functional.adaptive_avg_pool2d(mask, (features.shape[2] // patch, features.shape[3] // patch)).flatten(
            2
        )
        return functional.unfold(features, patch, stride=patch), functional.normalize(torch.cat([share, 1 - share], 1))

    (own, own_region), (other, other_region) = patches(source, source_mask), patches(reference, reference_mask)
    cosine = functional.normalize(other).mT @ functional.normalize(own)
    weights = (_SHARPNESS * cosine * (other_region.mT @ own_region)).softmax(1)
    return functional.fold(other @ weights, source.shape[2:], patch, stride=patch)


class Spmt(SpadeDecoder):
    """Carries the lipstick of a reference picture to a photo, as a residual on the photo."""

    name, limit = "spmt", 1.0

    def conditions(self, photo: Tensor, matte: Tensor, reference: Tensor, reference_matte: Tensor) -> list[Tensor]:
        levels = zip(self.features(photo), self.features(reference), _PATCHES, _REFERENCE_SHARES)
        return [
            own.lerp(warped(own, other, matte, reference_matte, patch), share) for own, other, patch, share in levels
        ]


class SwatchSpmt(Spmt):
    """The reference is a swatch."""

    name = "swatch-spmt"


class AttSpmt(SpadeDecoder):
    """There is no reference: the attributes are encoded into the decoder's input."""

    name, limit = "att-spmt", 1.0

    def __init__(self, encoder: str = "vgg16") -> None:
        super().__init__(encoder)
        self.attributes = nn.Sequential(nn.Linear(ATTRIBUTES, 64), nn.ReLU(), nn.Linear(64, self.start.out_channels))

    def latent(self, attributes: Tensor | None) -> Tensor:
        assert attributes is not None
        return 4 * self.attributes(4 * attributes - 2)[..., None, None]
