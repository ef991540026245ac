"""Discriminators on frozen ImageNet features, which learn from few examples in few steps (Sauer et al. 2021)."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from ..learned.blocks import doubled
from ..learned.resnet import WIDTHS, ResNet

_REACH = 5  # half-size pixels across which the judged window extends past the lips


class ProjectedAdversary(nn.Module):
    """Judges patches at each of the encoder's depths, and the lips as a whole. It is told the finish."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.BatchNorm2d(width, affine=False) for width in WIDTHS)
        self.patches = nn.ModuleList(_judge(width, 1 if width == WIDTHS[0] else 3) for width in WIDTHS)
        self.pooled_norm = nn.BatchNorm2d(sum(WIDTHS), affine=False)
        self.whole = spectral_norm(nn.Conv2d(sum(WIDTHS), 2, 1))

    def forward(
        self, made: Tensor, made_matte: Tensor, real: Tensor, real_matte: Tensor, roughness: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The generator's loss, and the discriminators' own. Neither trains the other's weights.

        Pictures are B x 3 x H x W sRGB in 0..1, mattes B x 1 x H x W, and `roughness` is B.
        """
        size = (torch.tensor(made.shape[2:]) * torch.empty(()).uniform_(0.85, 1.3) / 8).round().long() * 8
        gain = torch.exp(0.08 * torch.randn_like(made[..., :1, :1]).mean(1, keepdim=True))
        (made, made_window), (real, real_window) = (
            _as_judged(picture * gain, matte, size.tolist())
            for picture, matte in ((made, made_matte), (real, real_matte))
        )
        encoder, window = _encoder(made.device), torch.cat([made_window, real_window])
        with torch.no_grad():
            real_levels = encoder(real)
        levels = [norm(torch.cat(pair)) for norm, *pair in zip(self.norms, encoder(made), real_levels)]
        weights = [functional.adaptive_avg_pool2d(window, level.shape[2:]) for level in levels]
        pooled = self.pooled_norm(torch.cat([_mean(x, weight) for x, weight in zip(levels, weights)], 1))
        fooling = telling = made.new_zeros(())
        count, finish = len(made), (3 * roughness - 1.2)[:, None, None, None]
        for judge, x, weight in zip(
            [*self.patches, self.whole], [*levels, pooled], [*weights, torch.ones_like(pooled[:, :1])]
        ):
            fake, true = (_score(half, finish) for half in judge(x.detach()).chunk(2))
            telling = telling + _mean(functional.softplus(torch.cat([fake, -true])), weight).mean()
            frozen = {name: value.detach() for name, value in judge.named_parameters()}
            fake = _score(torch.func.functional_call(judge, frozen, x[:count]), finish)
            fooling = fooling + _mean(functional.softplus(-fake), weight[:count]).mean()
        return fooling / (len(levels) + 1), telling / (len(levels) + 1)


def _judge(width: int, kernel: int) -> nn.Sequential:
    hidden = [nn.Conv2d(width, 48, 1), nn.Conv2d(48, 48, kernel, padding=kernel // 2)]
    layers = [part for layer in hidden for part in (spectral_norm(layer), nn.LeakyReLU(0.2))]
    return nn.Sequential(*layers, nn.Conv2d(48, 2, 1))


def _score(output: Tensor, finish: Tensor) -> Tensor:
    """Projection on the condition (Miyato and Koyama 2018)."""
    return output[:, :1] + output[:, 1:] * finish


def _mean(values: Tensor, weight: Tensor) -> Tensor:
    return (values * weight).sum((2, 3), keepdim=True) / (weight.sum((2, 3), keepdim=True) + 1e-3)


def _as_judged(picture: Tensor, matte: Tensor, size: list[int]) -> tuple[Tensor, Tensor]:
    """The lips and their rim on plain skin, since a beard must not tell real from made; and where the lips are.

    Real examples are few, so both kinds are jittered (Zhao et al. 2020).
    """
    near = functional.max_pool2d(functional.max_pool2d(matte, 2), _REACH, 1, _REACH // 2)
    window = functional.avg_pool2d(functional.max_pool2d(near, 3, 1, 1), 3, 1, 1, count_include_pad=False)
    near, window = doubled(near), doubled(window)
    both = torch.cat([torch.lerp(_mean(picture.detach(), 1 - window), picture, window), near], 1)
    both = torch.where(torch.rand_like(both[:, :1, :1, :1]) < 0.5, both, both.flip(3))
    both = functional.interpolate(both.roll(torch.randint(-4, 5, (2,)).tolist(), (2, 3)), size, mode="bilinear")
    return both[:, :3], both[:, 3:].detach()


@cache
def _encoder(device: torch.device) -> ResNet:
    """Kept out of the adversary's state, so that checkpoints stay small."""
    with torch.random.fork_rng(devices=[]):  # building it draws numbers, which would set a run's first step apart
        return ResNet.pretrained().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
