"""The shadow network and its loss."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...learned.blocks import conv, doubled, half_precision, halving
from ..data.exposure import Heads
from ..data.shadows import ShadowExamples
from ..data.sources import Sources
from ..task import Objective, Recipe, Task, export_onnx

RECIPES = {"shipped": Recipe(steps=14_000, batch=32, rate=3e-3)}
OPTIONS = ()
_DOUBTFUL, _SURE = 0.0, 2.0  # logits, between which a shadow comes to count


class ShadowNet(nn.Module):
    """From the exposure network's input to B x 6 x 40 x 40, which is all zeros unless it sees a cast shadow.

    The first three channels are the log of the light on each part of the face, and the rest that on the lips. Both are
    over the light of the face as a whole, or of the lips if they get more.
    """

    def __init__(self, widths: tuple[int, ...] = (16, 24, 40)) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv(5, 12, 2, 4), conv(12, widths[0], 2))
        self.down = nn.ModuleList(halving(a, b) for a, b in pairwise(widths))
        self.whole = nn.Sequential(conv(widths[-1], 48, 2), nn.Conv2d(48, 64, 3), nn.ReLU())
        self.numbers = nn.Conv2d(64, 4 + widths[-1], 1)
        self.middle = conv(widths[-1], widths[-1])
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.up = nn.ModuleList(conv(width, width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], 3 * 4, 1)

    def read(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """B x 3 x 40 x 40, the log light over the lips' if there is a shadow; and B x 1 x 1 x 1, a logit of that."""
        log_light, inside = x[:, :3], x[:, 3:4]
        mean = functional.adaptive_avg_pool2d(log_light, 1) / (functional.adaptive_avg_pool2d(inside, 1) + 1e-4)
        red, green, blue = ((log_light - mean) * inside).split([1, 1, 1], 1)
        # A shadow changes the colour far less than the brightness, so colour is enlarged here and reduced at the end.
        skips = [x := self.stem(torch.cat([green, 4 * (red - green), 4 * (blue - green), x[:, 3:]], 1))]
        for stage in self.down:
            skips.append(x := stage(x))
        seen, level, context = self.numbers(self.whole(x)).split([1, 3, int(x.shape[1])], 1)
        x = self.middle(x + functional.interpolate(context, x.shape[2:]))  # OpenCV cannot broadcast this sum
        for depth in reversed(range(len(self.up))):
            x = self.up[depth](doubled(self.narrow[depth](x)) + skips[depth])
        x = functional.pixel_shuffle(self.head(x), 2)
        green, red, blue = (x + functional.interpolate(level, x.shape[2:])).split([1, 1, 1], 1)
        return torch.cat([green + 0.25 * red, green, green + 0.25 * blue], 1), seen

    def forward(self, x: Tensor) -> Tensor:
        log_light, seen = self.read(x)
        share = ((seen - _DOUBTFUL) / (_SURE - _DOUBTFUL)).clamp(0, 1)
        size = log_light.shape[2:]
        log_light = log_light * functional.interpolate(share, size)
        inside = functional.conv2d(x[:, 3:4], x.new_full((1, 1, 2, 2), 0.25), stride=2)
        excess = functional.adaptive_avg_pool2d((log_light.exp() - 1) * inside, 1)
        excess = (excess / (functional.adaptive_avg_pool2d(inside, 1) + 1e-4)).relu()
        on_lips = functional.interpolate(-1 * (1 + excess).log(), size)
        return torch.cat([log_light + on_lips, on_lips], 1)


def shadow_losses(log_light: Tensor, seen: Tensor, wanted: Tensor, cast: Tensor, weight: Tensor) -> dict[str, Tensor]:
    """`wanted` is B x 3 x H x W, `weight` is B x 1 x H x W, and `cast` is B."""
    error, weight = log_light - wanted, weight / (weight.sum((2, 3), keepdim=True) + 1e-3)
    level = error.mean(1, keepdim=True)
    each = ((level.abs() + 4 * (error - level).abs().mean(1, keepdim=True)) * weight).sum((1, 2, 3))
    each = each + (error * weight).sum((2, 3)).abs().mean(1)
    # Some of the photos had a shadow already. A bounded loss (Zhang and Sabuncu 2018) lets the network say so.
    right = (seen.flatten() * (2 * cast - 1)).sigmoid().clamp(min=1e-6)
    return {"light": 2 * (each * (0.1 + cast)).mean(), "seen": ((1 - right**0.3) / 0.3).mean()}


class ShadowObjective(Objective):
    def __init__(self) -> None:
        super().__init__()
        self.network = ShadowNet()

    def forward(self, inputs: Tensor, *labels: Tensor) -> dict[str, Tensor]:
        with half_precision(inputs.device):
            log_light, seen = self.network.read(inputs.contiguous(memory_format=torch.channels_last))
        # The exposure network leans on the whites of the eyes.
        wanted, weight = (functional.avg_pool2d(x, 2) for x in (labels[0], inputs[:, 3:4] + 8 * inputs[:, 4:]))
        return shadow_losses(log_light.float(), seen.float(), wanted, labels[1], weight)

    def export(self, stem: Path, *batch: Tensor) -> Path:
        return export_onnx(self.network, batch[0][:1], stem.with_suffix(".onnx"))


def task(sources: Sources, recipe: Recipe) -> Task:
    example = ShadowExamples(Heads(sources.entries, sources.samples))
    return Task("shadow", ShadowObjective, lambda rng: [example(rng)], recipe)
