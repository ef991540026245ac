"""A cascade of SPADE blocks, conditioned on VGG features, that the refiner and the SpMT baselines share."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from .blocks import SpadeBlock, doubled, zeroed
from .vgg import frozen_vgg, levels_of
from .weights import Stored

_WIDTHS = (12, 16, 32, 48)
_PLAIN = 7  # the photo, the picture that the residual is added to, and the matte


class SpadeDecoder(Stored):
    """Gives a residual. Features run from fine to coarse, as `Vgg` gives them."""

    settings: ClassVar[tuple[str, ...]] = ("encoder",)
    stored_as = torch.float32
    limit: ClassVar[float]
    """The largest residual."""

    def __init__(self, encoder: str = "vgg16") -> None:
        super().__init__()
        self.encoder = encoder
        self.start = nn.Conv2d(_PLAIN, _WIDTHS[-1], 3, padding=1)
        inputs, (widths, self._scales) = (*_WIDTHS[1:], _WIDTHS[-1]), zip(*levels_of(encoder))
        self.blocks = nn.ModuleList(SpadeBlock(a, b, width + _PLAIN) for a, b, width in zip(inputs, _WIDTHS, widths))
        self.end = zeroed(nn.Conv2d(_WIDTHS[0], 3, 3, padding=1))

    def features(self, pictures: Tensor) -> list[Tensor]:
        """Of B x 3 x H x W sRGB in 0..1."""
        return [
            level * scale for level, scale in zip(frozen_vgg(self.encoder, pictures.device)(pictures), self._scales)
        ]

    def latent(self, attributes: Tensor | None) -> Tensor | float:
        """What is added to the decoder's input."""
        return 0.0

    def decode(
        self, conditions: Sequence[Tensor], photo: Tensor, base: Tensor, matte: Tensor, attributes: Tensor | None = None
    ) -> Tensor:
        """The residual on `base`, which like `photo` is B x 3 x H x W. `matte` is B x 1 x H x W."""
        given = 4 * torch.cat([photo, base, matte], 1) - 2
        plain = [given.to(conditions[0].dtype, memory_format=torch.channels_last)]
        while len(plain) < len(conditions):
            plain.append(functional.avg_pool2d(plain[-1], 2))
        x = self.start(plain[-1]) + self.latent(attributes)
        for level in reversed(range(len(conditions))):
            x = self.blocks[level](x, torch.cat([conditions[level], plain[level]], 1))
            x = doubled(x) if level else x
        return self.limit * self.end(functional.leaky_relu(x, 0.2)).tanh()
