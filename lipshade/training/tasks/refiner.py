"""The refiner's examples and losses. LipAT's supplement names the losses but gives no formulas."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ..._util.arrays import to_unit
from ...datasets.pairs import with_finish
from ...datasets.sampler import draw_lipstick
from ...learned.crop import SIZE
from ...learned.decoder import SpadeDecoder
from ...learned.refiner import Refiner
from ...rendering.mouths import Mouths
from ...rendering.render import render
from ..adversary import Adversary
from ..data.pool import Pool
from ..data.real_lips import RealLips
from ..data.sources import Sources
from ..projected import ProjectedAdversary
from ..refiner_export import export_refiner
from ..task import Example, Objective, Recipe, Task

RECIPES = {
    "shipped": Recipe(steps=2000, batch=8, rate=1e-3, encoder="vgg16-light"),
    "paper": Recipe(steps=200 * 10_000 // 32, batch=32, rate=2e-4, optimizer="rmsprop", encoder="vgg19"),
}
OPTIONS = ("wearers", "encoder")
EXAMPLES = 2400
_ANY_LIPSTICK = 0.12


class Crops(NamedTuple):
    """One example, or a batch. The conditions follow these."""

    photo: Tensor
    base: Tensor
    """What the residual is added to."""
    matte: Tensor
    target: Tensor
    real: Tensor
    real_matte: Tensor
    attributes: Tensor
    paired: Tensor
    """1 if `target` is the truth, and 0 if it is only the first stage's result."""
    judged: Tensor
    """1 if `real` is a fair rival."""

    def example(self, conditions: list[Tensor]) -> Example:
        return tuple(tensor[0].half().numpy() for tensor in (*self, *conditions))


class DecoderObjective(Objective):
    def __init__(self, network: SpadeDecoder) -> None:
        super().__init__()
        self.network, self.adversary = network, Adversary()

    def made(self, batch: tuple[Tensor, ...]) -> tuple[Tensor, Crops]:
        crops, conditions = Crops(*(x.float() for x in batch[:-4])), [x.float() for x in batch[-4:]]
        residual = self.network.decode(conditions, crops.photo, crops.base, crops.matte, crops.attributes)
        return crops.base + residual * crops.matte, crops

    def adversarial(self, made: Tensor, crops: Crops, weight: float) -> dict[str, Tensor]:
        losses = self.adversary(made, crops.matte, crops.real, crops.real_matte)
        fooling, telling = ((loss * crops.judged).mean() for loss in losses)
        return {"adv": weight * fooling, "discriminator": telling}

    def pictures(self, *batch: Tensor) -> list[Tensor]:
        made, crops = self.made(batch)
        return [
            functional.interpolate(x, scale_factor=2) for x in (crops.photo, crops.base, made, crops.target, crops.real)
        ]

    def export(self, stem: Path, *batch: Tensor) -> Path:
        return self.network.save(stem.with_suffix(".safetensors"))


class RefinerObjective(DecoderObjective):
    network: Refiner

    def __init__(self, network: Refiner) -> None:
        super().__init__(network)
        self.projected = ProjectedAdversary()

    def forward(self, *batch: Tensor) -> dict[str, Tensor]:
        made, crops = self.made(batch)
        # Where the truth is known only broad errors count, since glints that match it by luck cannot be learned.
        broad = on_lips(_smoothed(made - crops.target, 3), crops.matte)
        # Squared, and over the rim in full: an adversary would otherwise buy a bright outline cheaply.
        strayed = (made - crops.base).square().sum((1, 2, 3)) / (3 * crops.matte.sum((1, 2, 3)) + 1)
        shift = on_lips(made - crops.base, crops.matte, signed=True)
        finish = on_lips(_highlights(made) - _highlights(crops.base), crops.matte)
        # Where no wearer is a fair rival, the picture stands in for one, which tells the discriminators nothing.
        judged = crops.judged[:, None, None, None] > 0
        rivals = crops.real.where(judged, made.detach()), crops.real_matte.where(judged, crops.matte)
        fooling, telling = self.projected(
            made.where(judged, made.detach()), crops.matte, *rivals, crops.attributes[:, 0]
        )
        patches = self.adversarial(made, crops, 0.04)
        return {
            "cos": (strayed * (60 - 30 * crops.paired) + 8 * shift).mean(),
            "ref": 4 * finish.mean(),
            "paired": 10 * (broad * crops.paired).mean(),
            "adv": patches["adv"] + 0.7 * fooling,
            "discriminator": patches["discriminator"] + telling,
        }

    def export(self, stem: Path, *batch: Tensor) -> Path:
        super().export(stem, *batch)
        return export_refiner(self.network, stem.with_suffix(".onnx"))


def on_lips(error: Tensor, matte: Tensor, signed: bool = False) -> Tensor:
    """For each item, the mean absolute error; or with `signed`, the size of the mean error."""
    total = ((error if signed else error.abs()) * matte).sum((2, 3))
    return (total.abs() / (matte.sum((2, 3)) + 1)).mean(1)


def _smoothed(picture: Tensor, width: int) -> Tensor:
    return functional.avg_pool2d(picture, width, 1, width // 2, count_include_pad=False)


def _highlights(picture: Tensor) -> Tensor:
    white = picture.amin(1, keepdim=True)
    return (white - _smoothed(white, 7)).relu()


@torch.no_grad()
def _example(real: RealLips, network: Refiner, rng: Generator) -> Example:
    """Bare lips in a wearer's shade, or now and then in any lipstick, which no wearer is a fair rival for."""
    bare, lipstick, worn, aligned = real.draw(rng)
    if not (judged := rng.random() > _ANY_LIPSTICK):
        lipstick, aligned = with_finish(rng, draw_lipstick(rng)), False
    mouths, rivals = (Mouths.from_faces(lips.face, SIZE) for lips in (bare, worn))
    first = target = render(mouths, lipstick)
    if aligned:
        truth = torch.from_numpy(to_unit(worn.face._photo.view(mouths.affines[0], SIZE)))
        target = torch.lerp(mouths.photo, truth, (mouths.matte > 0).float())
    pictures = mouths.photo, first, mouths.matte, target, rivals.photo, rivals.matte
    labels = torch.tensor([[lipstick.roughness]]), torch.tensor([aligned]), torch.tensor([judged])
    crops = Crops(*[x.permute(0, 3, 1, 2).contiguous() for x in pictures], *labels)  # type: ignore[call-arg]
    return crops.example(network.conditions(crops.photo, crops.base))


def task(sources: Sources, recipe: Recipe) -> Task:
    examples = Pool(partial(_example, RealLips(sources), Refiner(recipe.encoder)), EXAMPLES, sources.workers)
    return Task("refiner", lambda: RefinerObjective(Refiner(recipe.encoder)), examples, recipe)
