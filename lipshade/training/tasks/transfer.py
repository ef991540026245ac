"""Training CPM and SSAT as makeup transfers between people, each towards its own kind of pseudo-pair."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ..._util.arrays import Array, floats
from ...learned.blocks import half_precision
from ...learned.cpm import Cpm
from ...learned.layout import LaidOut
from ...learned.ssat import Ssat, carried, parsing
from ...learned.weights import Stored
from ..adversary import Adversary
from ..data.painted import Crop, PaintedMouths
from ..data.pseudo_pairs import histogram_matched, warped_onto
from ..data.sources import Sources
from ..task import Example, Objective, Recipe, Task
from .refiner import on_lips

RECIPES = {"shipped": Recipe(steps=3000, batch=6, rate=3e-3)}
OPTIONS = ("wearers",)
_CYCLED = 1  # pairs of a batch that are swapped back


class BaselineObjective(Objective):
    """What the five trained baselines share."""

    def __init__(self, network: Stored) -> None:
        super().__init__()
        self.network, self.adversary = network, Adversary()

    def painting(self, made: LaidOut, target: Tensor, real: LaidOut, judged: Tensor) -> dict[str, Tensor]:
        """`judged` is 1 for each item that a `real` wearer is a fair rival for."""
        with half_precision(target.device):
            losses = self.adversary(made.photo, made.matte, real.photo, real.matte)
        fooling, telling = ((loss * judged).mean() for loss in losses)
        return {"cos": cosmetic(made, target), "adv": 0.05 * fooling, "discriminator": telling}

    def export(self, stem: Path, *batch: Tensor) -> Path:
        return self.network.save(stem.with_suffix(".safetensors"))


def cosmetic(made: LaidOut, target: Tensor) -> Tensor:
    """The error of each pixel, and that of the lips' mean colour, which an adversary would pull towards red."""
    error = made.photo - target
    return (10 * on_lips(error, made.matte) + 5 * on_lips(error, made.matte, signed=True)).mean()


def enlarged(*pictures: Tensor) -> list[Tensor]:
    return [functional.interpolate(x, scale_factor=2) for x in pictures]


class Pairs(NamedTuple):
    bare: LaidOut
    worn: LaidOut
    put_on: Tensor
    taken_off: Tensor
    real: Tensor
    """1 if `worn` is a real wearer."""
    aligned: Tensor
    """1 if both are one photo."""

    @classmethod
    def of(cls, batch: tuple[Tensor, ...]) -> "Pairs":
        return cls(LaidOut(*batch[:3]), LaidOut(*batch[3:6]), *batch[6:])


class SwapObjective(BaselineObjective):
    """For a network that gives each of two mouths the other's lipstick. CPM has only these losses."""

    def forward(self, *batch: Tensor) -> dict[str, Tensor]:
        pairs = Pairs.of(batch)
        with half_precision(batch[0].device):
            residuals = self.network(pairs.bare, pairs.worn)
        return self.swapping(pairs, *residuals)

    def swapping(self, pairs: Pairs, on: Tensor, off: Tensor) -> dict[str, Tensor]:
        made, bared = pairs.bare.plus(on), pairs.worn.plus(off)
        # Swapped once more, both must be as they were (Zhu et al. 2017).
        twice = bared.first(_CYCLED), made.first(_CYCLED)
        with half_precision(on.device):
            back = self.network(*twice)
        cycle = cosmetic(twice[0].joined(twice[1]).plus(torch.cat(back)), _first_photos(pairs.worn, pairs.bare))
        losses = {"removal": cosmetic(bared, pairs.taken_off), "cycle": 0.1 * cycle}
        return self.painting(made, pairs.put_on, pairs.worn, pairs.real) | losses

    def pictures(self, *batch: Tensor) -> list[Tensor]:
        pairs = Pairs.of(batch)
        on, off = self.network(pairs.bare, pairs.worn)
        made, bared = pairs.bare.plus(on), pairs.worn.plus(off)
        return enlarged(pairs.bare.photo, pairs.worn.photo, made.photo, pairs.put_on, bared.photo)


def _first_photos(*mouths: LaidOut) -> Tensor:
    return torch.cat([mouth.photo[:_CYCLED] for mouth in mouths])


class SsatObjective(SwapObjective):
    network: Ssat

    def forward(self, *batch: Tensor) -> dict[str, Tensor]:
        pairs = Pairs.of(batch)
        both = pairs.bare.joined(pairs.worn)
        with half_precision(batch[0].device):
            residuals, correspondence = self.network.swapped(both)
        regions = parsing(both)
        # Moved as the makeup is, the other mouth's regions must land on this one's.
        misplaced = (carried(regions, correspondence.float()) - regions).abs() * (0.1 + regions[:, :1])
        # A warped pseudo-pair has the reference's creases, so the photo's own gradients are asked for instead.
        changed = residuals * (1 - pairs.aligned.repeat(2))[:, None, None, None]
        steps = on_lips(changed.diff(dim=2), both.matte[:, :, 1:]) + on_lips(changed.diff(dim=3), both.matte[..., 1:])
        losses = {"semantic": 4 * misplaced.mean(), "gradient": 10 * steps.mean()}
        return self.swapping(pairs, *residuals.chunk(2)) | losses


def _example(mouths: PaintedMouths, pseudo_pair: Callable[[Crop, Crop], Array], rng: Generator) -> list[Example]:
    bare, worn, kind = mouths.pair(rng)
    targets = (worn.photo, bare.photo) if kind == "own" else (pseudo_pair(bare, worn), pseudo_pair(worn, bare))
    return [(*bare, *worn, *targets, floats(kind == "real"), floats(kind == "own"))]


def task(sources: Sources, recipe: Recipe, name: str) -> Task:
    examples = partial(_example, PaintedMouths(sources), histogram_matched if name == "cpm" else warped_onto)
    return Task(name, lambda: SwapObjective(Cpm()) if name == "cpm" else SsatObjective(Ssat()), examples, recipe)
