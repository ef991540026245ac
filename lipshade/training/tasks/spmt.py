"""Training the SpMT baselines. As in LipAT's supplement, section 6, LAM's result stands in for the truth."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ...baselines.neural import sphere_of
from ...learned.blocks import half_precision
from ...learned.crop import CPU
from ...learned.decoder import SpadeDecoder
from ...learned.layout import LaidOut
from ...learned.spmt import ATTRIBUTES, AttSpmt, Spmt, SwatchSpmt
from ..data.painted import PaintedMouths
from ..data.pool import Pool
from ..data.pseudo_pairs import histogram_matched
from ..data.sources import Sources
from ..task import Example, Recipe, Task
from .transfer import BaselineObjective, enlarged

RECIPES = {"shipped": Recipe(steps=4000, batch=8, rate=3e-3)}
OPTIONS = ("wearers", "encoder")
EXAMPLES = 2000
"""VGG's features cost more than a step of training, so they are kept: 1.2 MB for each example."""
_NETWORKS: dict[str, Callable[[str], SpadeDecoder]] = {
    Spmt.name: partial(Spmt, sees="lips"),
    SwatchSpmt.name: partial(SwatchSpmt, sees="lips"),
    AttSpmt.name: AttSpmt,
}


class Batch(NamedTuple):
    bare: LaidOut
    real: LaidOut
    target: Tensor
    attributes: Tensor
    judged: Tensor
    conditions: tuple[Tensor, ...]
    """B x H x W x C, which is the order that convolutions are fastest in."""

    @classmethod
    def of(cls, batch: tuple[Tensor, ...]) -> "Batch":
        plain = [x.float() for x in batch[:9]]
        return cls(LaidOut(*plain[:3]), LaidOut(*plain[3:6]), plain[6], plain[7], plain[8], batch[9:])


class SpmtObjective(BaselineObjective):
    network: SpadeDecoder

    def made(self, batch: Batch) -> LaidOut:
        photo, matte, _ = batch.bare
        with half_precision(photo.device):
            kind = torch.bfloat16 if torch.is_autocast_enabled(photo.device.type) else torch.float32
            conditions = [x.permute(0, 3, 1, 2).to(kind) for x in batch.conditions]
            return batch.bare.plus(self.network.decode(conditions, photo, photo, matte, batch.attributes))

    def forward(self, *tensors: Tensor) -> dict[str, Tensor]:
        batch = Batch.of(tensors)
        return self.painting(self.made(batch), batch.target, batch.real, batch.judged)

    def pictures(self, *tensors: Tensor) -> list[Tensor]:
        batch = Batch.of(tensors)
        return enlarged(batch.bare.photo, self.made(batch).photo, batch.target, batch.real.photo)


@torch.no_grad()
def _example(mouths: PaintedMouths, network: SpadeDecoder, rng: Generator) -> Example:
    """Plain SpMT learns to transfer between people, as CPM does. The other two learn LAM's result."""
    reference: tuple[Tensor, ...]
    if type(network) is Spmt:
        bare, real, kind = mouths.pair(rng)
        target, judged = real.photo if kind == "own" else histogram_matched(bare, real), kind == "real"
        attributes, reference = np.zeros(ATTRIBUTES), tuple(torch.from_numpy(x)[None] for x in real[:2])
    else:
        bare, worn, attributes = mouths.painted(rng, 1.0 if isinstance(network, SwatchSpmt) else None)
        # The wearers are vivid, so judging a nude against them would redden its middle and turn its rim green.
        target, real, judged = worn.photo, mouths.wearer(rng), mouths.is_vivid(worn)
        reference = sphere_of(torch.from_numpy(attributes)[None]) if isinstance(network, SwatchSpmt) else ()
    photo, matte = (torch.from_numpy(x)[None] for x in bare[:2])
    with half_precision(CPU):
        found = network.conditions(photo, matte, *reference) if isinstance(network, Spmt) else network.features(photo)
    conditions = (level[0].permute(1, 2, 0).half().contiguous().numpy() for level in found)
    return *(np.asarray(x, np.float16) for x in (*bare, *real, target, attributes, judged)), *conditions


def task(sources: Sources, recipe: Recipe, name: str = "spmt") -> Task:
    network = partial(_NETWORKS[name], recipe.encoder)
    examples = Pool(partial(_example, PaintedMouths(sources), network()), EXAMPLES, sources.workers)
    return Task(name, lambda: SpmtObjective(network()), examples, recipe)
