"""A network that makes a face up without being told where it is, after TinyBeauty (Jin et al., ECCV 2024)."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .._util.files import PathLike
from .blocks import conv, doubled, halving, zeroed
from .weights import read_weights

_WIDTHS = (16, 24, 32, 32, 32)
# Brightness, red against green, yellow against blue. Lips differ from skin by little, mostly in the second.
_OPPONENT = [[0.33, 0.34, 0.33], [4, -4, 0], [1.5, 1.5, -3]]
_GATE_FLOOR = 0.04
_FLARE = 0.06  # keeps ratios and logs of black finite


class Fields(NamedTuple):
    residual: Tensor
    gate: Tensor
    """The logit of a weight on the residual, which is exactly zero away from the makeup."""
    lips: Tensor
    """A logit, 4 times smaller."""
    size: Tensor
    """Where there are lips, the log of their face's height in pixels; as small."""
    light: Tensor
    """The log of the light on the face here, in sRGB, 16 times smaller."""


class TinyNet(nn.Module):
    """From an sRGB photo in 0..1 and a lipstick's red, green, blue, roughness and opacity, to a residual.

    The paper's layout spends its time at full size. This one works at half size and below, predicts each cell's
    four pixels at the end, and goes deep enough to see the whole face, which it needs to judge the light.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = conv(12, _WIDTHS[0], kernel=1)
        self.down = nn.ModuleList(halving(a, b) for a, b in pairwise(_WIDTHS))
        self.colour = nn.Conv2d(3, _WIDTHS[2], 1)
        self.up = nn.ModuleList([conv(16, 16), conv(24, 16), conv(32, 24), conv(32, 32)])
        self.shade = nn.Sequential(nn.Linear(5, 32), nn.ReLU(), nn.Linear(32, 16 + 7))
        self.light, self.lips = zeroed(nn.Conv2d(32, 4, 1)), nn.Conv2d(16, 1, 1)
        self.head = zeroed(nn.Conv2d(16, 4 * 6, 1))
        self.size = zeroed(nn.Conv2d(24, 1, 1))
        weights = dict(self.named_parameters())
        with torch.no_grad():
            stem = weights["stem.0.weight"]
            stem.copy_(torch.einsum("oip,ic->ocp", stem.view(-1, 3, 4), torch.tensor(_OPPONENT)).reshape(stem.shape))
            # It starts by changing nothing. The shine is squared, so from zero it could never move.
            weights["head.bias"][:4], weights["head.bias"][8:12], weights["lips.bias"][:] = -4, 0.1, -4
            weights["shade.2.weight"].mul_(0.1)

    @classmethod
    def load(cls, path: PathLike | None = None) -> "TinyNet":
        """From safetensors; by default the shipped file."""
        network = cls()
        network.load_state_dict(read_weights(path, "tiny")[0])
        return network.eval()

    def fields(self, photo: Tensor, lipstick: Tensor) -> Fields:
        seen = _Seen.of(photo.contiguous())
        # Shapes are read from the photo over its local mean, and so alike in any light and on any skin.
        cells = functional.pixel_unshuffle(seen.photo / seen.mean, 2)
        half = self.stem(cells.contiguous(memory_format=torch.channels_last))
        quarter = self.down[0](half)
        eighth = self.down[1](quarter)
        colour = 2 * torch.log(functional.avg_pool2d(seen.quarter, 2) + _FLARE) + 1.6
        sixteenth = self.down[2](eighth + self.colour(colour))

        sixteenth = self.up[3](doubled(self.down[3](sixteenth)) + sixteenth)
        eighth = self.up[2](doubled(sixteenth) + eighth)
        quarter = self.up[1](doubled(eighth) + quarter)
        style, corrections = self.shade(4 * lipstick - 2)[..., None, None].split([16, 7], 1)
        half = self.up[0](doubled(quarter + style) + half)

        # Each part of the face votes on the light, with a confidence of its own (Hu, Wang and Lin 2017).
        votes, confidence = self.light(sixteenth).split([3, 1], 1)
        votes = 0.5 * votes + 0.5 * torch.log(seen.coarse_mean) + 0.25
        light = _weighted_mean(votes, (2 * confidence - 3).sigmoid() + 1e-4, 13)
        lips = self.lips(quarter)
        gate, *layers = functional.pixel_shuffle(self.head(half).contiguous(), 2).split([1, 1, 1, 3], 1)
        gain = torch.exp(2 * light) / (seen.brightness_of(lips.detach().sigmoid()) + 0.04) ** 2
        painted = _painted(seen, lipstick[..., None, None], corrections, gain, *layers)
        # Steeper than the odds, since half-painted lips are wrong either way.
        opening = ((1.6 * gate + 0.5).sigmoid() * (1 + 2 * _GATE_FLOOR) - _GATE_FLOOR).clamp(0, 1)
        return Fields((painted - seen.photo) * opening, gate, lips, doubled(self.size(eighth) + 5), light)

    def forward(self, photo: Tensor, lipstick: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fields = self.fields(photo, lipstick)
        return fields.residual, fields.lips.sigmoid(), fields.size.exp()


class _Seen(NamedTuple):
    photo: Tensor
    quarter: Tensor
    coarse_mean: Tensor
    """The mean colour around each cell of 16 pixels, and next the same at full size."""
    mean: Tensor

    @classmethod
    def of(cls, photo: Tensor) -> "_Seen":
        quarter = functional.avg_pool2d(photo, 4)
        cells = functional.pad(functional.avg_pool2d(quarter, 4), (1, 1, 1, 1), "reflect")
        coarse_mean = functional.avg_pool2d(cells, 3, 1) + _FLARE
        return cls(photo, quarter, coarse_mean, _enlarged(coarse_mean))

    def brightness_of(self, lips: Tensor) -> Tensor:
        """That of the nearest lips, for each cell."""
        weight = functional.avg_pool2d(lips := lips + 1e-4, 4)
        return _weighted_mean(functional.avg_pool2d(self.quarter.mean(1, keepdim=True) * lips, 4) / weight, weight, 7)


def _painted(
    seen: _Seen, lipstick: Tensor, corrections: Tensor, gain: Tensor, shading: Tensor, shine: Tensor, tint: Tensor
) -> Tensor:
    """A film over the photo, after `lipshade_kernels.layer`, with squares for linear light.

    `gain` is the light over the bare lips' brightness. `tint` is free, for makeup that is not the lipstick.
    """
    color, clear = lipstick[:, :3], 1 - lipstick[:, 4:]
    through, cover = clear * clear * torch.exp(corrections[:, :3] * (1 - clear)), 1 - clear**5
    pigment = (color * color + 0.002) * (1 - clear * clear) * torch.exp(corrections[:, 3:6])
    shading = seen.photo.mean(1, keepdim=True) * (1 + shading)
    shine = _enlarged(seen.coarse_mean.mean(1, keepdim=True)) * shine
    film = _enlarged(pigment * gain) * (shading * shading) + through * (seen.photo * seen.photo)
    film = film + (shine * shine * (cover * torch.exp(corrections[:, 6:])) + 1e-6)
    return film.sqrt() + seen.mean * tint * (0.3 * cover)


def _weighted_mean(x: Tensor, weight: Tensor, width: int) -> Tensor:
    """Over a square around each cell."""
    sums = torch.cat([x * weight, weight], 1)
    for window, margin in ((width, 1), (width // 2, 0)), ((1, width), (0, width // 2)):
        sums = functional.avg_pool2d(sums, window, 1, margin)
    return sums[:, :-1] / sums[:, -1:]


def _enlarged(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=16, mode="bilinear")
