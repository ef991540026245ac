"""The finish network, and its examples: the kernel's renders of real lips and of swatches, and path-traced mouths."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm

from lipshade_kernels.program import Program
from lipshade_kernels.records import Surface, flatten
from lipshade_scenes.swatch_shapes import SHAPES

from ..arrays import Array, floats, from_unit, to_unit
from ..backend import get_backend
from ..datasets.pairs import with_finish
from ..datasets.sampler import sample_lipsticks
from ..datasets.store import Dataset
from ..errors import LipshadeError, LipsHiddenError, NoFaceError
from ..face.face import Face
from ..fitting.finish import OUTPUTS, network_input
from ..light import Light
from ..lipstick import Lipstick
from ..photos.read import read_photo
from ..photos.spaces import SRGB, encode_srgb8
from ..scene.swatches import STUDIO, swatch
from ..uniforms import features_of, material_values, scene_values
from .blocks import conv, halving
from .camera import degrade
from .index import Entry
from .loop import Task
from .samples import Samples

STEPS = 3_500
_MOUTH_DETAIL = 2.0  # photo pixels per matte pixel at which the lips are rendered, at most
_SWATCHES = 240


class FinishNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(conv(5, 16, 2, 4), halving(16, 24), halving(24, 48), conv(48, 64, 2))
        self.head = nn.Sequential(nn.Conv2d(128, 64, 1), nn.ReLU(), nn.Conv2d(64, len(OUTPUTS), 1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)
        # One small, crisp highlight is evidence enough, and an average would drown it.
        return self.head(torch.cat([nn.functional.adaptive_avg_pool2d(x, 1), nn.functional.max_pool2d(x, (5, 9))], 1))


class FinishExamples:
    def __init__(self, entries: list[Entry], samples: Samples, pairs: Path | None) -> None:
        self.lips = []
        usable = [
            n for n, number in enumerate(samples.entry) if not entries[number].held_out and not samples.side_on[n]
        ]
        for n in tqdm(sorted(usable, key=lambda n: -samples.detail[n])[:400], "faces", disable=None):
            photo, scale = read_photo(entries[samples.entry[n]].file), min(1.0, _MOUTH_DETAIL / samples.detail[n])
            size = (round(photo.size[0] * scale), round(photo.size[1] * scale))
            try:
                face = Face.from_image(photo.view(np.eye(2, 3) * scale, size))
            except (NoFaceError, LipsHiddenError):
                continue
            self.lips.append((face.surface, face.pixels, face.in_box(face.surface.matte), face.light))
        if not self.lips:
            raise LipshadeError("the index has no lips to train on that are not held out or in profile")
        self.pairs = Dataset(pairs) if pairs else None
        self._swatches: dict[int, tuple[Array, Lipstick]] = {}

    def __call__(self, rng: Generator) -> tuple[Array, ...]:
        chance = rng.random()
        if chance < 0.06:
            picture, mask, lipstick = self._swatch(int(rng.integers(_SWATCHES)))
        elif chance < 0.42 and self.pairs:
            picture, mask, lipstick = _traced(rng, self.pairs)
        else:
            picture, mask, lipstick = self._rendered(rng)
        if chance < 0.42:
            picture = _recoloured(rng, picture)
        turn = cv2.getRotationMatrix2D((mask.shape[1] / 2, mask.shape[0] / 2), rng.normal(0, 4), 1)
        turn[0] = [0, 0, mask.shape[1] - 1] - turn[0] if rng.random() < 0.5 else turn[0]
        picture, mask = (cv2.warpAffine(x, turn, mask.shape[::-1]) for x in (picture, mask))
        if rng.random() < 0.4:
            picture = from_unit(degrade(rng, to_unit(picture), rng.uniform(0.5, 2.5)))
        return network_input(picture, mask), floats([getattr(lipstick, name) for name in OUTPUTS])

    def _rendered(self, rng: Generator) -> tuple[Array, Array, Lipstick]:
        surface, pixels, mask, estimated = self.lips[rng.integers(len(self.lips))]
        varied: Surface = surface._replace(
            highlight=surface.highlight * rng.choice([0, rng.random()]).item(),
            crease=surface.crease * rng.uniform(0.3, 1.5),
            spread=surface.spread * rng.uniform(0.1, 1.2),
        )
        lipstick, light = _lipstick(rng), estimated if rng.random() < 0.15 else _light(rng)
        uniforms = floats([material_values(lipstick)]), floats(scene_values(light, SRGB)), features_of([lipstick])
        picture = np.zeros((*mask.shape, 3), np.float32)
        picture[pixels] = Program(floats(flatten(varied)))(get_backend(), *uniforms)[:, 0].T
        return from_unit(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.2, 0.8))), mask, lipstick

    def _swatch(self, number: int) -> tuple[Array, Array, Lipstick]:
        if number not in self._swatches:
            rng = np.random.default_rng(number)
            lipstick, shape = _lipstick(rng), str(rng.choice(list(SHAPES)))
            self._swatches[number] = swatch(lipstick, shape, 192, light=STUDIO if number % 2 else _light(rng)), lipstick
        picture, lipstick = self._swatches[number]
        return np.ascontiguousarray(picture[..., :3]), to_unit(picture[..., 3]), lipstick


def _lipstick(rng: Generator) -> Lipstick:
    """Matte, cream and gloss are most of what is sold."""
    draws = sample_lipsticks(None, int(rng.integers(1 << 31)))
    drawn = [next(draws), next(draws)][rng.random() < 0.25]
    if rng.random() < 0.6:
        return Lipstick(drawn.color, str(rng.choice(["matte", "cream", "gloss"])), opacity=rng.uniform(0.7, 1))
    return replace(with_finish(rng, drawn), coat=0)


def _light(rng: Generator) -> Light:
    """Three lamps, from spots to stretches of sky."""
    directions = rng.normal([0, 0.45, 0.8], [0.65, 0.35, 0.25], (3, 3))
    powers = rng.dirichlet(np.full(3, 0.6)) * (direct := rng.uniform(0.35, 0.95))
    exposure, radii = np.exp(rng.uniform(-1.1, 0.15)), np.exp(rng.uniform(-3, -0.2, 3))
    return Light(directions, 1.2 * powers, radii, 1 - direct, exposure, np.exp(rng.normal(0, 0.06, 3)))


def _traced(rng: Generator, pairs: Dataset) -> tuple[Array, Array, Lipstick]:
    index = int(rng.integers(len(pairs)))
    record, pictures = pairs.records[index], pairs.pictures(index)
    values = {name: record[name] for name in OUTPUTS} | ({"roughness": 0.1} if record["coat"] else {})
    return pictures["worn"], to_unit(pictures["mask"]), Lipstick.from_dict(values | {"color": None})


def _recoloured(rng: Generator, picture: Array) -> Array:
    """Another shade, under the same white highlights."""
    linear = SRGB.linear_srgb(picture)
    white = linear.min(2, keepdims=True)
    mix = (
        rng.dirichlet(np.full(3, 0.5), 3) * np.exp(rng.normal([0, -1.5, -1.2], 0.7))[:, None]
        if rng.random() < 0.7
        else np.eye(3)
    )
    return encode_srgb8((white + cv2.transform(linear - white, mix)) * np.exp(rng.normal(-0.1, 0.3)))


def finish_loss(output: Tensor, wanted: Tensor) -> Tensor:
    return ((output.flatten(1) - wanted).abs() * output.new_tensor([1.0, 0.4, 0.4])).sum(1).mean()


def task(entries: list[Entry], samples: Samples, pairs: Path | None = None) -> Task:
    return Task("finish", FinishNet, FinishExamples(entries, samples, pairs), finish_loss, batch=32, rate=3e-3)
