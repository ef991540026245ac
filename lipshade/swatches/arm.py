"""A stroke of lipstick on a forearm."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lipshade_kernels import brdf, color
from lipshade_kernels.material import irradiance
from lipshade_kernels.ops import dot, lerp, normalize, smoothstep
from lipshade_kernels.program import Program
from lipshade_kernels.records import plain_surface
from lipshade_scenes import forearm

from .._util.arrays import Array, floats, from_unit, to_unit
from .._util.colors import unit_rgb
from ..light import Light
from ..lipstick import Lipstick
from ..photos.spaces import encode_srgb8
from .shading import STUDIO, coverage, decorations, normals, shade, tilt

_OVERHEAD = Light(
    [(-0.29, 0.48, 0.82), (0.7, 0.1, 0.7), (0.25, -0.85, 0.45)], [0.64, 0.13, 0.1], [0.15, 0.25, 0.4], ambient=0.32
)
"""The studio as it is set up for an arm. Its soft box is nearer the middle, or no part of one would mirror it."""
# The change in each channel's optical density, for a standard deviation of each pigment.
_MELANIN, _BLOOD = floats([[0.022], [0.033], [0.044]]), floats([[-0.001], [0.015], [0.013]])
_FURROW_DEPTH = 0.0009
_RESCATTERED = floats([[-0.1], [0.42], [0.62]])
"""Light reaches skin's shadows from under its surface, and has lost green and blue on the way."""
_BLURRED = floats([[0.3], [0.45], [0.5]])
"""How much of the furrows' shading each channel keeps. Red spreads furthest under the surface."""
_SKIN_ALPHA, _SHEEN = 0.3, floats([[0.95], [0.62], [0.44]])
"""Skin's shine is broad. It is warmed here, since a neutral one turns the deepest tones to slate."""
_USUAL_SHEEN, _KNEE = 0.009, 0.8
_COATS = (0.0, 0.5, 1.2, 2.6, 4.0)
"""The thicknesses that are shaded, in coats as lips wear them. Each pixel lies between two."""
_FULL_STROKE = 2.6  # coats, since a swatch is laid on thickly
_DYE_BUILDS = 0.6  # how much of that a dye reaches, since it soaks in


class Patch(NamedTuple):
    """A part of the arm, with one stroke on it."""

    left: float
    top: float
    pitch: float
    """The width of a pixel."""
    size: tuple[int, int]
    stroke_at: float = 0.0
    half_width: float = 0.33
    lean: float = 0.42
    length: float | None = None
    """Of the arm from x = 0, if it is seen whole and so narrows towards the wrist."""


class _Form(NamedTuple):
    """A patch in any skin. The fields of N pixels are those of the whole patch, row by row."""

    alpha: Array
    diffuse: Array
    """3 x N: the light that the skin returns, per unit of its tone."""
    sheen: Array
    """3 x N: what its surface mirrors."""
    mottling: Array
    """3 x M: the skin's colour under the stroke, per unit of its tone."""
    painted: Array
    """The indices of the M pixels of the stroke."""
    fields: dict[str, Array]
    """Their `Surface`, but for its colours."""
    weights: Array
    """Coats x M: each pixel's share of each of `_COATS`."""


def draw_arm(lipstick: Lipstick, skin: str, patch: Patch, light: Light) -> Array:
    """H x W x 4 in 8-bit sRGB, transparent beside the arm. `skin` is '#rrggbb'."""
    light = _OVERHEAD if light == STUDIO else light
    form, (bare, program) = _form(patch, light), _bare(skin, patch, light)
    picture = bare.copy()
    if program:
        build = lerp(1, _DYE_BUILDS, lipstick.tint)
        layers = [replace(lipstick, opacity=1 - (1 - lipstick.opacity) ** (build * x)) for x in _COATS[1:]]
        shaded = np.einsum("cln,ln->nc", shade(program, layers, light), form.weights[1:])
        under = bare.reshape(-1, 4)[form.painted, :3] * (form.weights[0, :, None] / 255)
        picture.reshape(-1, 4)[form.painted, :3] = from_unit(shaded + under)
    return picture


@lru_cache(maxsize=4)
def _form(patch: Patch, light: Light) -> _Form:
    # A pixel more each way, for the slopes.
    columns, rows = ((np.arange(-1, count + 1, dtype=np.float32) + 0.5) * patch.pitch for count in patch.size)
    x, y = np.meshgrid(patch.left + columns, patch.top - rows)
    within = np.pad(np.ones(patch.size[::-1], bool), 1)
    skin = forearm.skin(x, y, x / patch.length if patch.length else 0.0)
    seed = round(patch.stroke_at * 10)
    stroke = forearm.stroke(x - patch.stroke_at, y, skin.relief, patch.half_width, patch.lean, seed)
    furrows, painted = skin.relief * _FURROW_DEPTH, within & (stroke.depth > 0)
    unfilled = lerp(1, 0.55, smoothstep(0.2, 1, stroke.depth))
    fields = decorations(x, y, stroke.along, stroke.across, patch.pitch, painted) | {
        "normal": normals(skin.height + stroke.height, patch.pitch, painted),
        "crease": tilt(furrows * unfilled, patch.pitch, painted),
        "shading": (1.05 + 0.2 * skin.relief * unfilled - 0.22 * (stroke.depth - 1).clip(-0.25))[painted],
    }
    coats = stroke.depth[painted] * _FULL_STROKE
    mottling = np.exp(-_MELANIN * (skin.melanin - 1.3 * (skin.relief + 0.35))[within] - _BLOOD * skin.blood[within])
    diffuse, sheen = _lit_skin(normals(skin.height, patch.pitch, within), tilt(furrows, patch.pitch, within), light)
    return _Form(
        from_unit(coverage(skin.inside[1:-1, 1:-1], patch.pitch)),
        diffuse * mottling,
        sheen,
        mottling[:, painted[within]],
        np.flatnonzero(painted[1:-1, 1:-1]),
        fields,
        floats([np.interp(coats, _COATS, row) for row in np.eye(len(_COATS))]),
    )


def _lit_skin(normal: Array, crease: Array, light: Light) -> tuple[Array, Array]:
    """From 3 x N normals, and what the furrows add to them: the light that comes back out, and the sheen."""
    lamps, ambient, fine = light.lamps(), floats(light.ambient)[:, None], normalize(normal + crease)
    lit = lerp(irradiance(normal, lamps, ambient), irradiance(fine, lamps, ambient), _BLURRED)
    shadow = (1 - color.luminance(lit)).clip(0)
    sheen = np.zeros_like(normal)
    for lamp in lamps:
        half, cos_l = normalize(lamp.direction + floats([[0], [0], [1]])), dot(fine, lamp.direction).clip(0)
        lobe = brdf.specular(cos_l, fine[2].clip(0.02), dot(fine, half), half[2], _SKIN_ALPHA, brdf.DIELECTRIC_F0, 0.0)
        sheen += lamp.color * lobe * (np.pi * cos_l)
    gain = floats(light.illuminant)[:, None]
    return floats(lit * np.exp(-_RESCATTERED * shadow) * gain), sheen * _SHEEN * gain


@lru_cache(maxsize=8)
def _bare(skin: str, patch: Patch, light: Light) -> tuple[Array, Program | None]:
    """The patch without lipstick, and the program for its stroke. Kept, since a catalogue paints it many times."""
    form, tone = _form(patch, light), color.decode(floats(unit_rgb(skin)))[:, None]
    # A tone is how skin looks, with some sheen in it already. So that is taken out, as far as the tone has it to give.
    body = tone * (1 - min(_USUAL_SHEEN / (float(tone.mean()) + 1e-4), 0.4))
    linear = body * form.diffuse + form.sheen
    # All channels roll off together, or the palest tones would clip to yellow.
    over = (linear.max(0) - _KNEE).clip(0)
    linear *= 1 - over * over / ((over + 1 - _KNEE) * (over + _KNEE))
    picture = np.dstack([encode_srgb8(floats(linear.T).reshape(*form.alpha.shape, 3)), form.alpha])
    if not len(form.painted):
        return picture, None
    bare = to_unit(picture.reshape(-1, 4)[form.painted, :3].T)
    albedo = body * form.mottling + form.sheen[:, form.painted]  # or a clear film would show deep skin as grey
    under = {"albedo": albedo.clip(0, 1), "bare": bare, "photo": bare}
    return picture, Program(plain_surface(**form.fields, **under, spread=1e-4))
