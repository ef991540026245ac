"""Training examples for the corrector: a bare photo, analysed, and the truth in a smoother and a rougher finish."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator

from lipshade_kernels import color
from lipshade_kernels.brdf import DIELECTRIC_F0
from lipshade_kernels.highlights import highlights
from lipshade_kernels.records import flatten
from lipshade_scenes.heightfield import Horizons

from ..._util.arrays import Array, floats, from_unit, to_unit
from ..._util.colors import unit_rgb
from ...datasets.sampler import draw_lipstick
from ...datasets.specular import DIRECTIONS, INTENSITIES, ROUGHNESSES
from ...face.correction import network_input, places_in_crop
from ...face.face import Face
from ...face.filters import quantile
from ...face.topology import face_roll
from ...light import AXES, Light
from ...lipstick import Lipstick
from ...photos.spaces import SRGB, encode_srgb8
from ...rendering.render import render
from ..task import Example
from .camera import degrade
from .faces import RelightableFace, load_faces, usable_files
from .real_lips import MOST_PIXELS, Match
from .relighting import RelitFace
from .skies import Skies
from .sources import Sources

KINDS = ("paired", "pbr_recon", "gamma_recon")
_FACES = 250  # with the largest mouths, and as many of the rest
_SHARES = (0.74, 0.08, 0.18)
_PIXELS = 1536  # of the lips, at which the losses are taken


class _Case(NamedTuple):
    face: Face
    light: Light
    """The face's own, at the true exposure."""
    lipsticks: list[Lipstick]
    truths: list[Array]
    """8-bit sRGB over the face's box."""


class CorrectorExamples:
    def __init__(self, sources: Sources) -> None:
        files, self.skies = usable_files(sources), Skies(sources.envmaps)
        self.subjects = load_faces(files[:_FACES])
        self.real = self.subjects + load_faces(files[_FACES :: 1 + len(files) // _FACES])

    def __call__(self, rng: Generator) -> Example:
        kind = rng.choice(len(KINDS), p=_SHARES)
        among = self.real if KINDS[kind] == "gamma_recon" else self.subjects
        subject, shade = among[rng.integers(len(among))], Lipstick(draw_lipstick(rng).color, opacity=1)
        if KINDS[kind] == "paired":
            smooth = rng.choice([0.1, 0.3, rng.uniform(0.05, 0.5)], p=[0.55, 0.3, 0.15])
            case = _relit(rng, RelitFace.under_sky(rng, subject, self.skies), shade, smooth, rng.uniform(0.55, 0.85))
        elif KINDS[kind] == "pbr_recon":
            lamp = partial(_Spotlit, DIRECTIONS[rng.integers(len(DIRECTIONS))], rng.choice(INTENSITIES))
            relit = RelitFace(rng, subject, lamp, subject.relief.normals, rng.choice(ROUGHNESSES))
            case = _relit(rng, relit, shade, rng.choice(ROUGHNESSES[:2]), rng.choice(ROUGHNESSES[2:]))
        else:
            case = _gamma_altered(rng, subject, shade)
        return *_arrays(case), np.array(kind)


class _Spotlit:
    """Like `Lit`, for one lamp of the specular set. Its maps hold highlights alone, so the rest is a plain Lambert."""

    def __init__(self, direction: tuple[float, float, float], intensity: float, _: Horizons, normals: Array) -> None:
        self._lamp, self._intensity, self._normals = (direction,), intensity / np.mean(INTENSITIES), normals
        self.direct = ((normals @ floats(direction)).clip(0) + 0.5)[..., None].repeat(3, 2)
        self.bounced = np.zeros_like(self.direct)

    def specular(self, roughness: float, f0: Array | float = DIELECTRIC_F0) -> Array:
        (lobe,) = highlights("numpy", self._normals.transpose(2, 0, 1), self._lamp, (roughness,))
        return floats(lobe * self._intensity / DIELECTRIC_F0 + 0.5)[..., None] * f0


def _relit(rng: Generator, relit: RelitFace, shade: Lipstick, *roughnesses: float) -> _Case:
    lipsticks = [replace(shade, roughness=float(roughness)) for roughness in roughnesses]
    pictures = [relit.bare(), *map(relit.worn, lipsticks)]
    shrink, seed = rng.uniform(1.2, 3) if rng.random() < 0.2 else 1, rng.integers(1 << 31)
    bare, *truths = (from_unit(degrade(np.random.default_rng(seed), to_unit(x), shrink)) for x in pictures)
    face = relit.analysed(rng, bare)
    light = replace(face.light, exposure=1, cast=relit.illuminant)
    return _Case(face, light, lipsticks, truths)


def _gamma_altered(rng: Generator, subject: RelightableFace, shade: Lipstick) -> _Case:
    """A real photo with its highlights spread or sharpened. They should come back, over the analytic ones.

    Nothing else is known of the truth here, so this also holds the corrector back on what only real photos show.
    """
    face, lipsticks = (
        subject.face,
        [replace(shade, roughness=rough) for rough in (rng.choice([0.1, 0.3, 0.45]).item(), 0.7)],
    )
    shine = subject.highlight * np.maximum(subject.shading, 0.3)
    peak = quantile(shine[subject.core], 0.99) + 1e-4
    altered = peak * (shine / peak).clip(0, 1.3) ** np.exp(rng.uniform(-0.6, 0.9))
    own, change = (x[..., None] * floats(face.light.illuminant) for x in (shine, altered - shine))
    photo = SRGB.linear_srgb(face._photo.pixels[face.box.slices])
    dull = replace(face, _rows=floats(flatten(face.surface._replace(highlight=0 * face.surface.highlight))))
    truths = []
    for lipstick, share in zip(lipsticks, (1.5, 0.4)):
        truth = photo.copy()
        truth[face.pixels] = color.decode(_analytic_lips(dull, lipstick))
        truths.append(encode_srgb8(truth + share * own))
    face = subject.analysed(encode_srgb8(photo + change), subject.found.head)
    return _Case(face, face.light, lipsticks, truths)


def _analytic_lips(face: Face, lipstick: Lipstick) -> Array:
    """Pixels x 3 in 0..1. With a tensor among the attributes, `render` does not round to the photo's 8 bits."""
    unrounded = replace(lipstick, opacity=torch.tensor(lipstick.opacity))  # type: ignore[arg-type]
    return render(face, unrounded, method="analytic", crop=True).numpy()[face.pixels][:, :3]


def shader_inputs(face: Face, light: Light, lipsticks: list[Lipstick], chosen: Array) -> Example:
    """What the corrector and the shader need to paint the `chosen` of `face.pixels` in each lipstick.

    The first lamp of `light` must be the face's own, which the correction is made for.
    """
    return (
        network_input(face).astype(np.float16),
        np.vstack([face._rows, face._cues])[:, chosen].astype(np.float16),
        # In -1..1 across the crop, as grid_sample takes them.
        ((places_in_crop(face, (4, 2))[chosen] + 0.5) / [2, 1] - 1).astype(np.float16),
        floats(face_roll(face.landmarks)),
        floats([unit_rgb(str(lipstick.color)) for lipstick in lipsticks]),
        floats([lipstick.roughness for lipstick in lipsticks]),
        floats([lipstick.opacity for lipstick in lipsticks]),
        *(floats(getattr(light, name)) for name in AXES),
    )


def _arrays(case: _Case) -> Example:
    face = case.face
    inside = cv2.erode(face._in_box(face.surface.matte), None)[face.pixels]
    chosen = np.flatnonzero(inside >= 0.8 * inside.max())
    chosen = chosen[np.linspace(0, len(chosen) - 1, _PIXELS).astype(np.intp)]
    rows, columns = (axis[chosen] for axis in face.pixels)
    truths = np.array([truth[rows, columns].T for truth in case.truths])
    return *shader_inputs(face, case.light, case.lipsticks, chosen), truths


def judged_example(match: Match) -> Example:
    """`shader_inputs`, the pixels' places and analytic values, and a crop and matte each of the bare and worn lips."""
    bare, face = match.bare, match.bare.face
    chosen = np.arange(MOST_PIXELS) % len(bare.places)
    # The padding is painted too, but onto a pixel past the end of the crop.
    places = np.where(np.arange(MOST_PIXELS) < len(bare.places), bare.places[chosen], bare.matte.size)
    analytic = _analytic_lips(face, match.lipstick)[chosen].T
    crops = (x for lips in (bare, match.worn) for x in (lips.picture.transpose(2, 0, 1), lips.matte[None]))
    return *shader_inputs(face, face.light, [match.lipstick], chosen), places, analytic, *crops, floats(match.aligned)
