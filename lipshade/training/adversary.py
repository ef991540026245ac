"""A patch discriminator, and the two losses of its game."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm


class Adversary(nn.Module):
    """Hinge loss and spectral norm, as SPADE has them (Park et al. 2019)."""

    def __init__(self) -> None:
        super().__init__()
        self.judge = nn.Sequential()
        for inputs, outputs in (4, 16), (16, 32), (32, 48):
            self.judge.extend(nn.Sequential(spectral_norm(nn.Conv2d(inputs, outputs, 4, 2, 1)), nn.LeakyReLU(0.2)))
        self.judge.append(spectral_norm(nn.Conv2d(48, 1, 3, padding=1)))

    def forward(self, made: Tensor, made_mask: Tensor, real: Tensor, real_mask: Tensor) -> tuple[Tensor, Tensor]:
        """For each item: the generator's loss, and the discriminator's own. Neither trains the other's weights.

        Pictures are B x 3 x H x W sRGB in 0..1, and masks B x 1 x H x W.
        """
        made, real = _as_judged(made, made_mask), _as_judged(real, real_mask)
        fake_score, real_score = self.judge(torch.cat([made.detach(), real])).chunk(2)
        own = (functional.relu(1 + fake_score) + functional.relu(1 - real_score)).mean((1, 2, 3))
        frozen = {name: weight.detach() for name, weight in self.judge.named_parameters()}
        return -torch.func.functional_call(self.judge, frozen, made).mean((1, 2, 3)), own


def _as_judged(picture: Tensor, mask: Tensor) -> Tensor:
    """The region and its rim, less its mean colour: neither a beard nor a shade should tell real from made.

    Real examples are few, so both kinds are jittered (Zhao et al. 2020).
    """
    mean = (picture * mask).sum((2, 3), keepdim=True) / (mask.sum((2, 3), keepdim=True) + 1e-3)
    # The batch is pooled as one picture's channels, which is many times faster on a CPU.
    masks = mask.transpose(0, 1).contiguous(memory_format=torch.channels_last)
    window = functional.avg_pool2d(functional.max_pool2d(masks, 5, 1, 2), 3, 1, 1).transpose(0, 1).contiguous()
    gain = 8 * torch.exp(0.15 * torch.randn_like(mean[:, :1]))
    seen = torch.cat([((picture - mean) * gain + 0.04 * torch.randn_like(picture)) * window, window], 1)
    seen = torch.where(torch.rand_like(gain) < 0.5, seen, seen.flip(3))
    return seen.roll(torch.randint(-3, 5, (2,)).tolist(), (2, 3))
