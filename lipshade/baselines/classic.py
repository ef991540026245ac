"""Baselines with no network of their own. `benchmarks/tune_baselines.py` found the defaults of their settings."""

import cv2
import numpy as np

from lipshade_kernels import color
from lipshade_kernels.ops import lerp, smoothstep

from .._util.arrays import Array, floats, from_unit, to_unit
from .._util.colors import unit_rgb
from ..errors import SettingError
from ..face.correction import corrected_program
from ..face.face import Face
from ..face.topology import LIP_CURVES
from ..lipstick import Lipstick
from ..photos.saving import remember_origin
from ..rendering.backend import get_backend
from ..rendering.uniforms import features_of, material_values, own_lighting


def shade_of(lipstick: Lipstick) -> Array:
    if not isinstance(lipstick.color, str):
        raise SettingError("the baselines need a plain colour, such as '#b0172a'")
    return floats(unit_rgb(lipstick.color))


def with_lips(face: Face, lips: Array) -> Array:
    """The photo with 3 x N new values, in 0..1 in its own space, at `face.pixels`."""
    picture = face._photo.pixels.copy()
    picture[face.box.slices][..., :3][face.pixels] = from_unit(lips.T, picture.dtype)
    remember_origin(picture, face._photo)
    return picture


def _linear_lips(face: Face) -> Array:
    return face._photo.space.to_srgb @ color.decode(face.surface.photo, face._photo.space.curve)


def _blended(face: Face, linear: Array, amount: float) -> Array:
    return with_lips(face, lerp(face.surface.photo, face._photo.space.encoded(linear), face.surface.matte * amount))


def _moved_in_lab(face: Face, linear: Array, lipstick: Lipstick, lightness: float, dim: float, spread: float) -> Array:
    """Reinhard et al. 2001. A shade has a mean but no spread, so the lips' own is scaled by a constant."""
    lab = cv2.cvtColor(floats(linear.T[None]).clip(0, 1), cv2.COLOR_LRGB2Lab)[0]
    wanted = cv2.cvtColor(floats(dim * color.decode(shade_of(lipstick)))[None, None], cv2.COLOR_LRGB2Lab)[0, 0]
    mean = np.average(lab, 0, face.surface.matte)
    wanted[0] = lerp(mean[0], wanted[0], lightness)
    return cv2.cvtColor(floats((lab - mean) * spread + wanted)[None], cv2.COLOR_Lab2LRGB)[0].T


def overlay(face: Face, lipstick: Lipstick, alpha: float = 0.73, dim: float = 0.5) -> Array:
    """What open-source try-on does: MediaPipe's polygon, blurred, and blended in as a flat colour."""
    edges = np.rint(face.landmarks[LIP_CURVES, :2]).astype(np.int32)
    rings = [np.vstack([edges[0], edges[3, ::-1]]), np.vstack([edges[1], edges[2, ::-1]])]
    picture = face._photo.pixels.copy()
    mask = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), rings, 255)
    mask = cv2.GaussianBlur(mask, (7, 7), np.ptp(edges, (0, 1)).max() / 70 + 0.1)
    tint, lips = face._photo.space.encoded(dim * color.decode(shade_of(lipstick))), np.nonzero(mask)
    amount = to_unit(mask[lips])[:, None] * min(alpha * lipstick.opacity, 1)
    picture[..., :3][lips] = from_unit(lerp(to_unit(picture[lips][:, :3]), tint, amount), picture.dtype)
    remember_origin(picture, face._photo)
    return picture


def colour_transfer(
    face: Face, lipstick: Lipstick, lightness: float = 0.72, dim: float = 0.45, spread: float = 0.8
) -> Array:
    return _blended(face, _moved_in_lab(face, _linear_lips(face), lipstick, lightness, dim, spread), lipstick.opacity)


def ar(
    face: Face, lipstick: Lipstick, dim: float = 0.85, screen: float = 0.0, gamma: float = 3.51, shine: float = 0.25
) -> Array:
    """After Sokal et al. 2019: shadows and midtones screened with the shade, and highlights shaped by a gamma."""
    grey = color.luminance(color.encode(_linear_lips(face).clip(0, 1)))
    dark, middle, bright = np.quantile(grey[face.surface.matte > 0.5 * face.surface.matte.max()], [0.02, 0.6, 0.995])
    shadows, highlights = smoothstep(middle + 1e-3, dark, grey), ((grey - middle) / (bright - middle + 1e-3)).clip(0, 1)
    material = dim * shade_of(lipstick)[:, None] * np.minimum(grey / (middle + 1e-3), 1)
    lips = 1 - (1 - material) * (1 - screen * grey * (1 - 0.5 * shadows))
    lips = lerp(lips, 1, shine * (1 - lipstick.roughness) * highlights ** abs(gamma))
    return _blended(face, color.decode(lips.clip(0, 1)), lipstick.opacity)


def lam(face: Face, lipstick: Lipstick, lightness: float = 0.71, dim: float = 0.46, spread: float = 0.86) -> Array:
    """LipAT's first stage: the diffuse part moved in CIELAB, under the corrector's highlights."""
    lit = face._lit_shading() * floats(face.light.illuminant)[:, None]
    diffuse = _moved_in_lab(face, _linear_lips(face) - face.surface.highlight * lit, lipstick, lightness, dim, spread)
    black = Lipstick("black", roughness=lipstick.roughness, opacity=1)  # shows the highlights alone
    shown = corrected_program(face)(
        get_backend(), floats([material_values(black)]), own_lighting(face), features_of([black], face._photo.space)
    )[:, 0]
    on_lips = smoothstep(0.9, 1.0, face.surface.matte)
    highlights = color.luminance(color.decode(shown, face._photo.space.curve)) * on_lips
    return _blended(face, diffuse + highlights, lipstick.opacity)
