"""The exposure network and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...learned.blocks import conv, halving
from ..data.exposure import ExposureExamples
from ..data.skies import Skies
from ..data.sources import Sources
from ..task import Recipe, Supervised, Task

RECIPES = {"shipped": Recipe(steps=10_000, batch=32, rate=3e-3), "further": Recipe(steps=4500, batch=32, rate=1e-3)}
_MIDDLING = -1.6  # the log of a skin's green albedo
OPTIONS = ("envmaps", "start")


class ExposureNet(nn.Module):
    """Predicts the face's own mean albedo; the light is what the face shows divided by that.

    The convolutions see the face with its mean colour taken out, so their evidence is what no exposure changes:
    eyes, teeth, hair and highlights against the skin. The mean, and the whites of the eyes, join in the last layers.
    """

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(conv(3, 16, 2, 4), halving(16, 24), halving(24, 48), halving(48, 64))
        self.dropout = nn.Dropout(0.15)
        self.mean_features = nn.Conv2d(6, 64, 1)
        self.head = nn.Sequential(nn.Conv2d(128, 96, 1), nn.ReLU(), nn.Conv2d(96, 4, 1))
        self.register_buffer("to_light", torch.eye(4, 3)[..., None, None])

    def forward(self, x: Tensor) -> Tensor:
        log_light, inside, eyes = x[:, :3], x[:, 3:4], x[:, 4:]
        mean = functional.adaptive_avg_pool2d(log_light, 1) / (functional.adaptive_avg_pool2d(inside, 1) + 1e-4)
        evidence = functional.adaptive_avg_pool2d(self.features((log_light - mean) * inside), 1)
        # A power mean leans to the brightest pixels of the eyes, which are their whites.
        whites = functional.adaptive_avg_pool2d((3 * log_light).exp() * eyes, 1) * (1e6 * 64)
        whites = (whites / (functional.adaptive_avg_pool2d(eyes, 1) * 64 + 0.01) + 0.01).log() / 3 - 3
        levels = self.mean_features(torch.cat([mean + 2, whites], 1)).relu()
        output = self.head(torch.cat([self.dropout(evidence), levels], 1))
        return output + functional.conv2d(mean + 1.6, self.get_buffer("to_light"))


def exposure_loss(output: Tensor, log_illuminant: Tensor, upright: Tensor, albedo: Tensor) -> Tensor:
    error, plausibility = output.flatten(1)[:, :3] - log_illuminant, output.flatten(1)[:, 3]
    level = error.mean(1, keepdim=True)
    # The eye minds an error of cast about three times as much as one of level.
    distance = torch.sqrt(level[:, 0] ** 2 + 9 * ((error - level) ** 2).mean(1) + 0.03**2)
    # In doubt, a network takes every skin for a middling one: dark skin for dim light, and dim light on pale skin for
    # darker skin. So those errors cost more, and most where the light was right and the person's skin is the cause.
    dark, pale = ((side * (albedo - _MIDDLING)).clamp(0, 1) for side in (-1.4, 2))
    well_lit = (1 + 2.5 * (log_illuminant.mean(1) + 0.1)).clamp(0, 1)
    distance = distance + 5 * dark * well_lit * (-level[:, 0]).relu() + 1.2 * pale * level[:, 0].relu()
    return (distance * upright).mean() + 0.5 * functional.binary_cross_entropy_with_logits(plausibility, upright)


def task(sources: Sources, recipe: Recipe) -> Task:
    example = ExposureExamples(sources.entries, sources.samples, Skies(sources.envmaps))
    return Task("exposure", lambda: Supervised(ExposureNet(), exposure_loss), lambda rng: [example(rng)], recipe)
