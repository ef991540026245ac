"""The corrector's losses, taken through the shader: against relit faces, and against photos of real lipstick."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from lipshade_kernels import autograd  # noqa: F401  (it lets the formulas take tensors)
from lipshade_kernels.color import LUMA
from lipshade_kernels.records import CORRECTED_ROUGHNESSES, Surface, unflatten, width

from ...face.correction import SHARED, SIZE, Changes, corrected
from ...face.lips.wear import Cues
from ...learned.corrector import AtEachLevel, Corrector
from ...learned.weights import save_weights
from ...light import Light
from ...rendering.mouths import Mouths
from ...rendering.render import render
from ..data.corrector import KINDS, CorrectorExamples, judged_example
from ..data.pool import Pool
from ..data.real_lips import RealLips
from ..data.sources import Sources
from ..projected import ProjectedAdversary
from ..task import Example, Objective, Recipe, Task, export_onnx

RECIPES = {
    "shipped": Recipe(steps=6000, batch=4, rate=2e-3),
    "paper": Recipe(steps=100 * 10_000 // 32, batch=32, rate=1e-4, optimizer="adam"),
}
OPTIONS = ("envmaps", "wearers", "start")
EXAMPLES = 1200
_JUDGED = 2  # real wearers in an example, beside one picture whose truth is known
_CELLS = (SIZE[1] // 2, SIZE[0] // 2)
_TRACED_SHINE = 0.8  # relit lips shine more than real ones do
_BRIGHTER = (0.22, 0.13)  # the glints of gloss than those of cream, and of cream than of matte, in encoded green
_SAMPLED = 4096
_DARK_SHADE = "#601c30"


class Painting(NamedTuple):
    """A batch of `shader_inputs`, each with a choice of its face's pixels."""

    inputs: Tensor
    rows: Tensor
    places: Tensor
    roll: Tensor
    shades: Tensor
    """B x lipsticks x 3. The next two are B x lipsticks, and the rest are the fields of a `Light`."""
    roughnesses: Tensor
    opacities: Tensor
    directions: Tensor
    colors: Tensor
    radii: Tensor
    ambient: Tensor
    exposure: Tensor
    cast: Tensor

    @property
    def cues(self) -> Cues:
        """Each B x 1 x pixels."""
        return Cues(*self.rows.transpose(0, 1)[width(Surface) :, :, None])

    def mouths(self, output: Tensor) -> Mouths:
        """One row of pixels for each face, as the network's output at each of `CORRECTED_ROUGHNESSES` makes them."""
        sampled = functional.grid_sample(output, self.places[:, None], padding_mode="border", align_corners=False)
        rows = sampled.transpose(0, 1).unbind()
        plain = unflatten(Surface, iter(self.rows.transpose(0, 1)[:, :, None]))
        levels = [torch.stack(rows[SHARED + n :: 3]) for n in range(3)]
        turn = self.roll.cos()[:, None, None], self.roll.sin()[:, None, None]
        surface, fix = corrected(plain, self.cues, rows[:SHARED], levels, *turn)
        # Under a full matte, `cover` and `bleed` alone say where the lipstick ends.
        fields = surface._asdict() | fix._asdict() | {"matte": torch.ones_like(surface.matte)}
        fields["removal"] = fields.pop("bare") - surface.photo
        light = Light(self.directions, self.colors, self.radii, self.ambient, self.exposure, self.cast)
        return Mouths(
            **{key: x.movedim(0, -1) if x.ndim == 4 else x[..., None] for key, x in fields.items()}, light=light
        )

    def shaded(self, output: Tensor) -> Tensor:
        """B x lipsticks x 3 x pixels."""
        mouths, lipsticks = (
            self.mouths(output),
            zip(*(x.unbind(1) for x in (self.shades, self.roughnesses, self.opacities))),
        )
        pictures = [render(mouths, dict(zip(("color", "roughness", "opacity"), values))) for values in lipsticks]
        return torch.cat(pictures, 1).transpose(2, 3)


class Batch(NamedTuple):
    paired: Painting
    truths: Tensor
    kinds: Tensor
    judged: Painting
    places: Tensor
    analytic: Tensor
    bare: Tensor
    matte: Tensor
    real: Tensor
    real_matte: Tensor
    aligned: Tensor

    @classmethod
    def of(cls, tensors: Sequence[Tensor]) -> "Batch":
        count = len(Painting._fields)
        paired, (truths, kinds, *judged) = tensors[:count], tensors[count:]
        judged = [x.flatten(0, 1) for x in judged]
        paintings = [Painting(*(x.float() for x in parts)) for parts in (paired, judged[:count])]
        places, analytic, bare, matte, real, real_matte, aligned = judged[count:]
        crops = bare / 255, matte, real / 255, real_matte
        return cls(paintings[0], truths / 255, kinds, paintings[1], places, analytic, *crops, aligned)

    def showing(self, lips: Tensor) -> Tensor:
        """The bare crops, with these B x 3 x pixels in them."""
        crops = functional.pad(self.bare.flatten(2), (0, 1)).scatter(2, self.places[:, None].expand_as(lips), lips)
        return crops[..., :-1].view_as(self.bare)


class CorrectorObjective(Objective):
    def __init__(self, start: Path | None = None) -> None:
        super().__init__()
        self.network, self.adversary = Corrector.load(start).train() if start else Corrector(), ProjectedAdversary()

    def forward(self, *tensors: Tensor) -> dict[str, Tensor]:
        batch = Batch.of(tensors)
        output, paired, lips = self._painted(batch)
        # A square root of the error, so that a glint in the wrong place costs little more than a dull one would.
        error = (paired - batch.truths).square().mean(2).add(0.02**2).pow(0.25).mean((1, 2))
        each = error + 0.6 * highlight_loss(_shine(paired), _TRACED_SHINE * _shine(batch.truths), batch.paired.places)
        crops = batch.showing(lips), batch.matte, batch.real, batch.real_matte
        fooling, telling = self.adversary(*crops, batch.judged.roughnesses[:, 0])
        return {name: (each * (batch.kinds == n)).mean() for n, name in enumerate(KINDS)} | {
            "adv": fooling,
            "discriminator": telling,
            "repainted": 10 * _repainting_error(crops[0], batch),
            "shade": 25 * _shade_error(lips, batch),
            "finish": 8 * _dullness(batch.judged, output[len(batch.kinds) :]),
            "spill": 12 * _spill(lips, batch),
            "plain": 0.25 * output.square().mean() + 2 * _unevenness(output[:, len(Changes._fields) : SHARED]),
        }

    def _painted(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The network's output; the paired lips in both finishes; and the lips to be judged."""
        inputs = torch.cat([batch.paired.inputs, batch.judged.inputs]).contiguous(memory_format=torch.channels_last)
        output, count = AtEachLevel(self.network)(inputs), len(batch.kinds)
        return output, batch.paired.shaded(output[:count]), batch.judged.shaded(output[count:])[:, 0]

    def pictures(self, *tensors: Tensor) -> list[Tensor]:
        """The photo, the analytic picture, the corrected one, and a real wearer."""
        batch = Batch.of(tensors)
        stages = batch.bare, batch.showing(batch.analytic), batch.showing(self._painted(batch)[2]), batch.real
        return [functional.interpolate(stage, scale_factor=2, mode="bicubic") for stage in stages]

    def export(self, stem: Path, *batch: Tensor) -> Path:
        save_weights(self.network, stem.with_suffix(".safetensors"), "corrector")
        return export_onnx(AtEachLevel(self.network), batch[0][:1].float(), stem.with_suffix(".onnx"))


def _shade_error(lips: Tensor, batch: Batch) -> Tensor:
    """A shade is its colour: the lit part of the lips must keep that of the analytic picture."""
    core = (batch.judged.cues.depth > 1.5) & (batch.places < batch.matte[0].numel())[:, None]

    def lit(values: Tensor) -> Tensor:
        level = values.detach().sum(1, keepdim=True)
        low, high = level.where(core, torch.nan).nanquantile(level.new_tensor([0.5, 0.85]), 2, keepdim=True)
        weight = core & (level >= low) & (level <= high)
        return (values * weight).sum(2) / (weight.sum(2) + 1)

    return (lit(lips) - lit(batch.analytic)).square().sum(1).add(0.008**2).sqrt().mean()


def _repainting_error(made: Tensor, batch: Batch) -> Tensor:
    """Against the wearer's photo, where the bare lips were faded from it. Single glints cannot be matched."""
    error = functional.avg_pool2d(made - batch.real, 2)
    error = (error - 0.6 * error.mean(1, keepdim=True)).abs()  # colour counts for more than brightness
    return (error.sum((1, 2, 3)) * batch.aligned / (batch.real_matte.sum((1, 2, 3)) / 4 + 1)).mean()


def _dullness(painting: Painting, output: Tensor) -> Tensor:
    """Gloss must stay plainly glossier than cream, and cream than matte, which photos of unknown finish cannot teach.

    It is measured in a dark shade, on half of the faces and pixels.
    """
    half = Painting(*(x[::2] for x in painting))
    sample = half._replace(rows=half.rows[:, :, :_SAMPLED:2], places=half.places[:, :_SAMPLED:2])
    mouths = sample.mouths(output[::2])
    looks = [render(mouths, {"color": _DARK_SHADE, "roughness": x, "opacity": 1}) for x in CORRECTED_ROUGHNESSES]
    green = torch.cat(looks, 1)[..., 1] * (sample.cues.depth > 2)
    peaks = green.topk(12).values.mean(2)
    return (peaks.diff() + peaks.new_tensor(_BRIGHTER)).relu().mean()


def _spill(lips: Tensor, batch: Batch) -> Tensor:
    """Paint further from the lips than the photo's blur would carry it."""
    cues, photo = batch.judged.cues, batch.judged.rows[:, :3]
    return ((lips - photo).abs() * (-cues.depth - 0.3 - cues.blur).clamp(0, 1)).mean()


def _unevenness(fields: Tensor) -> Tensor:
    """A pattern in the fields would be the network's signature, and enlarged with a large mouth."""
    return fields.diff(2, 2).square().mean() + fields.diff(2, 3).square().mean()


def _shine(pictures: Tensor) -> Tensor:
    """The lightness that the smoother finish has over the rougher."""
    lightness = (pictures.square() * pictures.new_tensor(LUMA)[:, None]).sum(2).add(1e-4).sqrt()
    return lightness[:, 0] - lightness[:, 1]


def _in_cells(values: Tensor, places: Tensor, blur: bool = False) -> tuple[Tensor, Tensor]:
    """B x C x P values, averaged over a grid; and each cell's share of the pixels."""
    size = places.new_tensor(_CELLS[::-1])
    column, row = torch.minimum(((places + 1) / 2 * size).clamp_min(0), size - 1).long().unbind(2)
    values = torch.cat([values, torch.ones_like(values[:, :1])], 1)
    cells = (row * _CELLS[1] + column)[:, None].expand_as(values)
    sums = values.new_zeros(*values.shape[:2], _CELLS[0] * _CELLS[1]).scatter_add(2, cells, values).unflatten(2, _CELLS)
    shares = sums[:, -1:] / values.shape[2]
    if blur:
        sums = functional.avg_pool2d(functional.avg_pool2d(sums, 2, 1, 1), 2, 1)
    return sums[:, :-1] / (sums[:, -1:] + 1e-4), shares


def highlight_loss(shine: Tensor, wanted: Tensor, places: Tensor) -> Tensor:
    """Highlights in the right place, of the right strength, and as bright at their peak. B x P in, B out.

    Nobody can tell which crease will glint, so an error per pixel would be least with no glints at all.
    """
    both = torch.stack([shine, wanted], 1)
    broad, shares = _in_cells(both, places, blur=True)
    broad = broad - (broad * shares).sum((2, 3), keepdim=True)
    strengths = (broad.square() * shares).sum((2, 3)).add(0.008**2).sqrt()
    correlation = (broad.prod(1, keepdim=True) * shares).sum((1, 2, 3)) / strengths.prod(1)
    peaks = (10 * both.relu()).pow(6).mean(2).add(0.2**6).log() / 6
    return 1 - correlation + _lopsided(strengths.log(), 0.6) + _lopsided(peaks, 0.7)


def _lopsided(logs: Tensor, share: float) -> Tensor:
    """The loss that is least at that quantile. A gloss that is too dull stops being a gloss, so it lies above half."""
    short = logs.diff()[:, 0]
    return torch.maximum(share * short, (share - 1) * short) * 1.2


def task(sources: Sources, recipe: Recipe, start: Path | None = None) -> Task:
    paired, real = Pool(CorrectorExamples(sources), EXAMPLES, sources.workers), RealLips(sources)

    def examples(rng: Generator) -> list[Example]:
        judged = zip(*(judged_example(real.draw(rng)) for _ in range(_JUDGED)))
        return [(*paired.draw(rng), *map(np.stack, judged))]

    return Task("corrector", partial(CorrectorObjective, start), examples, recipe)
