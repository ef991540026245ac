"""Random training examples for the finish network: lips and swatches rendered in a known finish, and real lips."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from lipshade_kernels.records import Surface
from lipshade_scenes.swatch_shapes import SHAPES

from ..._util.arrays import Array, floats, from_unit, to_unit
from ...baselines.classic import colour_transfer
from ...datasets.folder import Dataset
from ...datasets.pairs import with_finish
from ...datasets.sampler import draw_lipstick
from ...face.filters import blur
from ...fitting.finish import network_input
from ...light import Light
from ...lipstick import Lipstick
from ...photos.spaces import SRGB, encode_srgb8
from ...rendering.mouths import Mouths
from ...rendering.render import render
from ...swatches.swatch import STUDIO, swatch
from ..task import Example
from .camera import degrade
from .faces import RelightableFace, load_faces, usable_files
from .glints import LabelledLips, apparent_finish, labelled_lips
from .relighting import RelitFace
from .skies import Skies
from .sources import Sources

_SWATCHES, _FACES = 240, 300
_LABELS = ("metallic", "shimmer", "roughness")
_Picture = tuple[Array, Array, Lipstick]
"""With the lipstick's mask, and the lipstick."""


class FinishExamples:
    def __init__(self, sources: Sources) -> None:
        files, self.skies = usable_files(sources, wearing=False), Skies(sources.envmaps)
        self.subjects = load_faces(files[:_FACES])
        self.everyone = self.subjects + load_faces(files[_FACES :: 1 + len(files) // (2 * _FACES)])
        real = list(labelled_lips(usable_files(sources)))
        self.dry, self.shiny = ([x for x in real if (x.finish == "matte") == dry] for dry in (True, False))
        self.vivid = sorted(self.dry, key=LabelledLips.saturation)[len(self.dry) * 3 // 4 :]
        self.pairs = Dataset(sources.pairs) if sources.pairs else None
        self._swatches: dict[int, tuple[Array, Lipstick]] = {}

    def __call__(self, rng: Generator) -> Iterator[Example]:
        for picture, mask, lipstick in self._pictures(rng):
            turn = cv2.getRotationMatrix2D((mask.shape[1] / 2, mask.shape[0] / 2), rng.normal(0, 4), 1)
            turn[0] = [0, 0, mask.shape[1] - 1] - turn[0] if rng.random() < 0.5 else turn[0]
            slip = np.pad(rng.normal(0, 0.006 * mask.shape[1], (2, 1)), ((0, 0), (2, 0)))  # no matte is exact
            picture, mask = (cv2.warpAffine(x, m, mask.shape[::-1]) for x, m in ((picture, turn), (mask, turn + slip)))
            if rng.random() < 0.2:
                picture = _sharpened(rng, picture)
            if rng.random() < 0.25:
                picture = from_unit(degrade(rng, to_unit(picture), rng.uniform(0.5, 2.5)))
            yield network_input(picture, mask), floats([getattr(lipstick, name) for name in _LABELS])

    def _pictures(self, rng: Generator) -> Iterator[_Picture]:
        chance, subject = rng.random(), self.subjects[rng.integers(len(self.subjects))]
        if chance < 0.05:
            picture, mask, lipstick = self._swatch(int(rng.integers(_SWATCHES)))
            yield _recoloured(rng, picture), mask, lipstick
        elif chance < 0.22 and self.pairs:
            picture, mask, lipstick = _traced(rng, self.pairs)
            yield _recoloured(rng, picture), mask, lipstick
        elif chance < 0.27:
            yield _under_lamps(rng, subject)
        elif chance < 0.52:
            yield from self._real(rng)
        elif chance < 0.64:  # with the photo's own glints, of which a matte keeps a trace
            subject = self.everyone[rng.integers(len(self.everyone))]
            for lipstick in _lipstick(rng), _lipstick(rng), _lipstick(rng):
                picture = render(subject.face, lipstick, crop=True)
                # These pass for photos, so a cream that shows no shine would teach that real mattes are creams.
                if lipstick.finish not in ("cream", "gloss") or apparent_finish(picture, subject.matte) != "matte":
                    yield picture, subject.matte, lipstick
        else:
            relit = RelitFace.under_sky(rng, subject, self.skies)
            for lipstick in (replace(_lipstick(rng), shimmer=0) for _ in range(4)):
                yield relit.worn(lipstick), subject.matte, lipstick

    def _real(self, rng: Generator) -> Iterator[_Picture]:
        """Real lips have a texture that no renderer of ours makes."""
        # The dry lips begin with the largest mouths, which are the most like a selfie's.
        for among, skew in (self.dry, 3), (self.dry, 3), (self.vivid, 1), (self.vivid, 1), (self.shiny, 1):
            if among:
                picture, mask, finish = among[int(len(among) * rng.random() ** skew)]
                yield _recoloured(rng, picture) if rng.random() < 0.6 else picture, mask, Lipstick(None, finish)
        for subject in (self.everyone[n] for n in rng.integers(len(self.everyone), size=2)):
            shade = Lipstick(draw_lipstick(rng).color, opacity=1)
            picture = colour_transfer(subject.face, shade, dim=rng.uniform(0.5, 1), spread=rng.uniform(0.7, 1.2))
            if shown := apparent_finish(picture := picture[subject.face.box.slices], subject.matte):
                yield picture, subject.matte, Lipstick(None, shown)

    def _swatch(self, number: int) -> _Picture:
        if number not in self._swatches:
            rng = np.random.default_rng(number)
            # Opaque, since the mask is the swatch's alpha.
            lipstick, shape = replace(_lipstick(rng), opacity=1, tint=0), str(rng.choice(list(SHAPES)))
            self._swatches[number] = swatch(lipstick, shape, 192, light=STUDIO if number % 2 else _light(rng)), lipstick
        picture, lipstick = self._swatches[number]
        return np.ascontiguousarray(picture[..., :3]), to_unit(picture[..., 3]), lipstick


def _under_lamps(rng: Generator, subject: RelightableFace) -> _Picture:
    surface, pixels, mask, estimated = subject.face.surface, subject.face.pixels, subject.matte, subject.face.light
    varied: Surface = surface._replace(
        highlight=surface.highlight * rng.choice([0, rng.random()]).item(),
        crease=surface.crease * rng.uniform(0.3, 1.5),
        spread=surface.spread * rng.uniform(0.1, 1.2),
    )
    lipstick, light = _lipstick(rng), estimated if rng.random() < 0.15 else _light(rng)
    fields = varied._asdict() | {"matte": np.ones_like(varied.matte)}
    fields["removal"] = fields.pop("bare") - varied.photo
    rows: dict[str, Any] = {name: torch.tensor(np.atleast_2d(x).T)[None, None] for name, x in fields.items()}
    picture = to_unit(subject.face._photo.pixels[subject.face.box.slices])
    picture[pixels] = render(Mouths(**rows), lipstick, light=light)[0, 0].numpy()
    return from_unit(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.2, 0.8))), mask, lipstick


def _sharpened(rng: Generator, picture: Array) -> Array:
    """As a phone does, which makes every crease look like a glint."""
    values = to_unit(picture)
    return from_unit(values + (values - blur(values, rng.uniform(0.7, 2))) * rng.uniform(0.3, 1.3))


def _lipstick(rng: Generator) -> Lipstick:
    """Matte, cream and gloss are most of what is sold."""
    drawn = draw_lipstick(rng)
    if rng.random() < 0.72:
        return Lipstick(
            drawn.color, str(rng.choice(["matte", "cream", "gloss"], p=[0.3, 0.37, 0.33])), opacity=rng.uniform(0.7, 1)
        )
    return replace(with_finish(rng, drawn), coat=0)


def _light(rng: Generator) -> Light:
    """Three lamps, from spots to stretches of sky."""
    directions = rng.normal([0, 0.45, 0.8], [0.65, 0.35, 0.25], (3, 3))
    powers = rng.dirichlet(np.full(3, 0.6)) * (direct := rng.uniform(0.35, 0.95))
    exposure, radii = np.exp(rng.uniform(-1.1, 0.15)), np.exp(rng.uniform(-3, -0.2, 3))
    return Light(directions, 1.2 * powers, radii, 1 - direct, exposure, np.exp(rng.normal(0, 0.06, 3)))


def _traced(rng: Generator, pairs: Dataset) -> _Picture:
    index = int(rng.integers(len(pairs)))
    record, pictures = pairs.records[index], pairs.pictures(index)
    values = {name: record[name] for name in _LABELS} | ({"roughness": 0.1} if record["coat"] else {})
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
