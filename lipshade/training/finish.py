"""The finish network and its loss."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ..fitting.finish import OUTPUTS
from .blocks import conv, halving
from .finish_data import FinishExamples
from .index import Entry
from .loop import Task
from .samples import Samples

STEPS = 7_000


class FinishNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(conv(5, 16, 2, 4), halving(16, 24), halving(24, 48), conv(48, 64, 2))
        self.head = nn.Sequential(nn.Conv2d(128, 64, 1), nn.ReLU(), nn.Conv2d(64, len(OUTPUTS), 1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)
        # One small, crisp highlight is evidence enough, and an average would drown it.
        return self.head(torch.cat([nn.functional.adaptive_avg_pool2d(x, 1), nn.functional.max_pool2d(x, (6, 11))], 1))


def finish_loss(output: Tensor, wanted: Tensor) -> Tensor:
    return ((output.flatten(1) - wanted).abs() * output.new_tensor([1.0, 0.4, 0.4])).sum(1).mean()


def task(entries: list[Entry], samples: Samples, pairs: Path | None = None, envmaps: Path | None = None) -> Task:
    return Task("finish", FinishNet, FinishExamples(entries, samples, pairs, envmaps), finish_loss, batch=32, rate=3e-3)
