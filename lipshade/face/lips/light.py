"""Where the light comes from: the face's shading and the lips' own highlight both tell."""

import math

import cv2
import numpy as np

from lipshade_kernels.color import LUMA
from lipshade_kernels.ops import clip, normalize

from ..._util.arrays import Array
from ...light import Light
from ...photos.photo import transform
from ...photos.spaces import SRGB
from ..mesh import vertex_normals
from ..topology import EYES, LANDMARKS, LIP_CURVES
from .exposure import SIZE, Head

_UP_FRONT = np.array([0.0, 0.35, 0.94])  # where portrait light usually is, in the head's axes
_STIFFNESS = np.diag([1.0, 2.0, 3.0, 0.5])  # how firmly each harmonic is held to that light
_EYES, _LUMA = np.array(EYES), np.array(LUMA)


def _shading_gradient(head: Head, landmarks: Array, axes: Array) -> Array:
    """First-order spherical harmonics of the skin's brightness (Ramamoorthi and Hanrahan 2001), over its mean."""
    points, normals = transform(landmarks[:LANDMARKS], head.affine), vertex_normals(landmarks)
    x, y = points.T
    # Cheeks, nose and forehead: eyes, brows, lips and beards are dark for other reasons than shading.
    skin = (y < y[LIP_CURVES[0]].min() - 4) & (normals[:, 2] > 0.3)
    for eye_x, eye_y in (points.take(_EYES, axis=0).sum(1) / _EYES.shape[1]).tolist():
        skin &= (np.abs(x - eye_x) > 11) | (np.abs(y - (eye_y - 2)) > 7.5)
    chosen = np.flatnonzero(skin)
    columns, rows = np.rint(points.take(chosen, axis=0)).clip(0, SIZE[0] - 1).astype(int).T
    brightness = SRGB.linear_srgb(head.crop).reshape(-1, 3).take(rows * SIZE[0] + columns, axis=0) @ _LUMA
    terms = np.ones((len(chosen), 4))
    terms[:, :3] = normals.take(chosen, axis=0)
    values, prior = brightness * (len(chosen) / (brightness.sum() + 1e-6)), np.array([*axes @ (0.6 * _UP_FRONT), 0.5])
    return cv2.solve(terms.T @ terms + _STIFFNESS, (values @ terms + _STIFFNESS @ prior)[:, None])[1][:3, 0]


def estimate_light(head: Head, landmarks: Array, axes: Array, normals: Array, highlight: Array) -> Light:
    """A key, a fill and ambient light, scaled so that the lit part of the lips receives `head.illuminant`.

    `normals` (3 x N) and `highlight` (N) are the lips' pixels.
    """
    gradient = _shading_gradient(head, landmarks, axes)
    key = normalize(normalize(gradient * [1, 1, 0] + [0, 0, max(gradient[2], 0.5)]) + 0.35 * (axes @ _UP_FRONT))
    weights = highlight * highlight
    half = normalize(normals @ weights + [0, 0, 1e-9])
    mirrored = 2 * half[2] * half - [0, 0, 1]
    shine = math.sqrt(weights.sum() / len(weights))
    key = normalize(key + mirrored * (1.5 * shine / (shine + 0.015)))
    key = normalize(np.maximum(key, [-1, -1, 0.4]))

    # A second, wider source on the other side and lower down, as a wall, a window or a reflector gives.
    side = axes[:, 0] * (-1 if key @ axes[:, 0] > 0 else 1)
    fill = normalize(np.array([0, 0, 1.0]) + 0.75 * side + 0.1 * axes[:, 1])
    directness = clip(math.hypot(*gradient), 0.4, 0.7)
    powers = [directness * 0.7, 0.08]
    ambient = max(1 - powers[0] * 0.85 - powers[1] * 0.75, 0.1)
    colors = [[power] * 3 for power in powers]
    return unchecked_light(np.array([key, fill]), np.array(colors), (0.14, 0.2), np.full(3, ambient), head.illuminant)


def unchecked_light(
    directions: Array, colors: Array, radii: tuple[float, ...], ambient: Array, illuminant: Array
) -> Light:
    """From arrays of the full shapes: N x 3, N x 3, 3 and 3. It skips the checks on users' values, which are slow."""
    light, exposure = object.__new__(Light), float(illuminant @ _LUMA)
    vars(light).update(
        directions=tuple(map(tuple, directions.tolist())),
        colors=tuple(map(tuple, colors.tolist())),
        radii=radii,
        ambient=tuple(ambient.tolist()),
        exposure=exposure,
        cast=tuple((illuminant / exposure).tolist()),
    )
    return light
