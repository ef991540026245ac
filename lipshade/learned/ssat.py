"""A reconstruction of SSAT (Sun et al. 2022), which transfers and removes makeup through a learned correspondence."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .blocks import Residual, Rising, SpadeBlock, doubled, leaky_conv, zeroed
from .layout import BANDS, LaidOut, bands
from .weights import Stored

STRIDE = 4
"""Pixels to a side of the cells between which the correspondence is found."""
_CONTENT, _MAKEUP, _SEMANTIC = 32, 32, 16  # channels
_WIDTHS = (48, 24, 12)  # of the decoder, from coarse to fine
_SHARPNESS = 30


def parsing(mouth: LaidOut) -> Tensor:
    """B x C x H/4 x W/4: each cell's share of visible lip and of each band of the mouth."""
    return functional.avg_pool2d(torch.cat([mouth.matte, bands(mouth.layout)], 1), STRIDE)


def carried(values: Tensor, correspondence: Tensor) -> Tensor:
    """For both halves of a batch, the other half's 2B x C x h x w `values`, moved to the places that correspond."""
    others = values.roll(len(values) // 2, 0).flatten(2).mT
    return (correspondence @ others).mT.unflatten(2, values.shape[2:])


def _encoder(width: int) -> nn.Sequential:
    return nn.Sequential(leaky_conv(4, 16, stride=2, bias=True), leaky_conv(16, width, stride=2), Residual(width))


class Ssat(Stored):
    """It treats both mouths alike: each is decoded from its own content and the other's makeup."""

    name = "ssat"

    def __init__(self) -> None:
        super().__init__()
        self.content, self.makeup = _encoder(_CONTENT), _encoder(_MAKEUP)
        self.semantic = nn.Sequential(leaky_conv(1 + BANDS, _SEMANTIC, bias=True), Residual(_SEMANTIC))
        self.fusion = nn.Conv2d(_CONTENT + _SEMANTIC, 32, 1)
        coarse, middle, fine = _WIDTHS
        self.blocks = nn.ModuleList(
            [SpadeBlock(_CONTENT, coarse, _MAKEUP + 4), SpadeBlock(middle, middle, _MAKEUP + 4)]
        )
        self.narrowing, self.rising = nn.Conv2d(coarse, middle, 1), Rising(middle, 4, fine)
        self.end = zeroed(nn.Conv2d(fine, 3, 3, padding=1))

    def forward(self, bare: LaidOut, worn: LaidOut) -> tuple[Tensor, Tensor]:
        """B x 3 x H x W residuals: one puts the lipstick on `bare`, and the other takes it off `worn`."""
        on, off = self.swapped(bare.joined(worn))[0].chunk(2)
        return on, off

    def swapped(self, both: LaidOut) -> tuple[Tensor, Tensor]:
        """For a batch whose halves swap lipsticks: the residuals, and 2B x N x N weights on the other's N cells."""
        planes = both.planes()
        x = self.content(planes)
        keys = self.fusion(torch.cat([x, self.semantic(4 * parsing(both) - 1)], 1)).flatten(2)
        own, other = functional.normalize(keys - keys.mean(2, keepdim=True)).chunk(2)
        # One matrix of cosines serves both directions.
        likeness = _SHARPNESS * own.mT @ other
        correspondence = torch.cat([likeness, likeness.mT]).softmax(2)
        makeup = carried(self.makeup(planes), correspondence)

        def condition(styles: Tensor, stride: int) -> Tensor:
            return torch.cat([styles, functional.avg_pool2d(planes, stride).to(styles.dtype)], 1)

        x = self.narrowing(self.blocks[0](x, condition(makeup, STRIDE)))
        x = self.blocks[1](doubled(x), condition(doubled(makeup), STRIDE // 2))
        return self.end(self.rising(x, planes)).tanh().float(), correspondence
