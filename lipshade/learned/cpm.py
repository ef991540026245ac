"""A reconstruction of CPM's colour branch (Nguyen et al. 2021). Its pattern branch has no work to do on lips."""

import torch
from torch import Tensor, nn

from .blocks import Residual, Rising, leaky_conv, zeroed
from .layout import LaidOut, plain_layout, warp
from .weights import Stored

_WIDTHS = (16, 24, 48)  # from fine to coarse
_BLOCKS = 3


class Cpm(Stored):
    """Both mouths are unwrapped to one layout, in which like places meet, and swap colours there.

    Each has its own encoder and its own head, and they share a trunk.
    """

    name = "cpm"
    texture: Tensor

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = _WIDTHS
        self.starts = nn.ModuleList(leaky_conv(4, fine, bias=True) for _ in range(2))
        self.halvings = nn.ModuleList(leaky_conv(fine, middle, stride=2) for _ in range(2))
        self.trunk = nn.Sequential(
            leaky_conv(2 * middle, coarse, stride=2), *(Residual(coarse) for _ in range(_BLOCKS))
        )
        self.rising = Rising(coarse, 2 * middle, 32)
        self.heads = nn.ModuleList(Rising(32, fine, fine) for _ in range(2))
        self.ends = nn.ModuleList(zeroed(nn.Conv2d(fine, 3, 3, padding=1)) for _ in range(2))
        self.register_buffer("texture", torch.from_numpy(plain_layout())[None], persistent=False)

    def forward(self, bare: LaidOut, worn: LaidOut) -> tuple[Tensor, Tensor]:
        """B x 3 x H x W residuals: one puts the lipstick on `bare`, and the other takes it off `worn`."""
        texture, mouths = self.texture.expand_as(bare.layout), (bare, worn)
        fine = [
            start(warp(mouth.planes(), mouth.layout, texture).contiguous(memory_format=torch.channels_last))
            for start, mouth in zip(self.starts, mouths)
        ]
        middle = torch.cat([halving(x) for halving, x in zip(self.halvings, fine)], 1)
        shared = self.rising(self.trunk(middle), middle)
        on, off = (
            warp(end(head(shared, x)).tanh(), texture, mouth.layout)
            for head, end, x, mouth in zip(self.heads, self.ends, fine, mouths)
        )
        return on, off
