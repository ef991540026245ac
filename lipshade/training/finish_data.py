"""Random training examples for the finish network: real lips and swatches, rendered in a known finish."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from lipshade_kernels import brdf, color
from lipshade_kernels.ops import lerp, normalize, smoothstep
from lipshade_kernels.program import Program
from lipshade_kernels.records import Surface, flatten
from lipshade_scenes.prefiltered import PrefilteredSky
from lipshade_scenes.rigs import random_envmap
from lipshade_scenes.swatch_shapes import SHAPES

from ..arrays import Array, floats, from_unit, to_unit
from ..backend import get_backend
from ..colors import unit_rgb
from ..datasets.pairs import with_finish
from ..datasets.sampler import sample_lipsticks
from ..datasets.store import Dataset, files_in
from ..errors import LipshadeError, LipsHiddenError, NoFaceError
from ..face.face import Face
from ..fitting.finish import OUTPUTS, network_input
from ..light import Light, read_envmap
from ..lipstick import Lipstick
from ..photos.read import read_photo
from ..photos.spaces import SRGB, encode_srgb8
from ..scene.engines import develop
from ..scene.swatches import STUDIO, swatch
from ..uniforms import features_of, material_values, scene_values
from .camera import degrade, smooth_noise
from .index import Entry
from .samples import Samples

_MOUTH_DETAIL = 2.3  # photo pixels per matte pixel at which the lips are rendered, at most
_SWATCHES, _ROOMS = 240, 60


class FinishExamples:
    def __init__(self, entries: list[Entry], samples: Samples, pairs: Path | None, envmaps: Path | None) -> None:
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
        rng = np.random.default_rng(0)
        self.rooms = [PrefilteredSky(random_envmap(rng)) for _ in range(_ROOMS)]
        self.skies = [PrefilteredSky(read_envmap(file, 512)) for file in files_in(envmaps, [".hdr"])] if envmaps else []
        self._swatches: dict[int, tuple[Array, Lipstick]] = {}

    def __call__(self, rng: Generator) -> tuple[Array, ...]:
        chance = rng.random()
        if chance < 0.06:
            picture, mask, lipstick = self._swatch(int(rng.integers(_SWATCHES)))
        elif chance < 0.26 and self.pairs:
            picture, mask, lipstick = _traced(rng, self.pairs)
        else:
            picture, mask, lipstick = self._under_lamps(rng) if chance < 0.44 else self._under_sky(rng)
        if chance < 0.26:
            picture = _recoloured(rng, picture)
        turn = cv2.getRotationMatrix2D((mask.shape[1] / 2, mask.shape[0] / 2), rng.normal(0, 4), 1)
        turn[0] = [0, 0, mask.shape[1] - 1] - turn[0] if rng.random() < 0.5 else turn[0]
        picture, mask = (cv2.warpAffine(x, turn, mask.shape[::-1]) for x in (picture, mask))
        if rng.random() < 0.25:
            picture = from_unit(degrade(rng, to_unit(picture), rng.uniform(0.5, 2.5)))
        return network_input(picture, mask), floats([getattr(lipstick, name) for name in OUTPUTS])

    def _under_lamps(self, rng: Generator) -> tuple[Array, Array, Lipstick]:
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

    def _under_sky(self, rng: Generator) -> tuple[Array, Array, Lipstick]:
        """Lamps are discs, but what a gloss mirrors outdoors or in a room has a shape, and sharp edges."""
        surface, pixels, mask, _ = self.lips[rng.integers(len(self.lips))]
        lipstick, turn = replace(_lipstick(rng), shimmer=0), rng.random()
        skies = self.skies if self.skies and rng.random() < 0.65 else self.rooms
        sky, front = skies[rng.integers(len(skies))], floats([[0], [0], [1]])
        tilted = surface.normal + floats(rng.normal(0, 0.1, (3, 1))) + front * rng.uniform(0, 0.8)
        normal = normalize(normalize(tilted) + surface.crease * rng.uniform(0.2, 1.5))
        shading = (surface.shading * (1 + surface.highlight * rng.uniform(0, 3))).clip(0, 1.15) ** rng.uniform(0.3, 1)
        albedo = color.decode(floats(unit_rgb(lipstick.color or "")))[:, None] * shading
        fresnel = brdf.ambient_specular(normal[2].clip(0), lipstick.roughness, lerp(0.04, albedo, lipstick.metallic))
        open_sky = smoothstep(0.1, 0.7, surface.shading) * (1 - 0.45 * lipstick.roughness**2)
        linear = albedo * (1 - lipstick.metallic) * sky.scattered(normal, turn)
        linear += fresnel * open_sky * sky.reflected(normal, lipstick.roughness, turn)
        if rng.random() < 0.6:  # shadows that the nose and the upper lip cast
            edge = (
                smooth_noise(rng, mask.shape, 2)[pixels] * rng.uniform(0, 0.5)
                + surface.normal[1]
                + rng.normal(0.2, 0.3)
            )
            linear *= lerp(rng.uniform(0.1, 0.8), 1, smoothstep(-0.25, 0.25, edge))
        frontal = sky.scattered(front, turn) + 1e-6
        picture = np.zeros((*mask.shape, 3), np.float32)
        picture[pixels] = (linear / frontal * (frontal / frontal.mean()) ** 0.3 * np.exp(rng.uniform(-1.1, 0.15))).T
        blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.8))
        return from_unit(develop(blurred)), mask, lipstick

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
    if rng.random() < 0.72:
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
