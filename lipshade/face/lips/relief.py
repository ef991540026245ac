"""The shape of the lips, as normals in camera axes: their roundness, and their creases."""

from functools import cache

import cv2
import numpy as np

from lipshade_kernels.ops import cross, lerp, normalize, smoothstep

from ..._util.arrays import Array
from ..filters import blur, gradient, picked, quantile, sample_of, steepness
from ..topology import CHIN, FOREHEAD, LEFT_CHEEK, RIGHT_CHEEK
from .region import Region

# The lips' section, from the top edge of the upper to the bottom edge of the lower: how far each part faces up.
_ACROSS = np.array([-1, -0.85, -0.6, -0.3, -0.001, 0.001, 0.25, 0.5, 0.75, 1])
_PITCH = np.radians([26, 12, -8, -28, -55, 58, 32, 12, -10, -38])
_SECTION = np.interp(np.linspace(-1, 1, 512), _ACROSS, _PITCH).astype(np.float32)
_TEXTURE = (512, 128)


def camera_points(landmarks: Array) -> Array:
    return landmarks * [1, -1, -1]


def head_axes(landmarks: Array) -> Array:
    """Columns: the head's rightward, upward and forward directions, as the camera sees them."""
    points = camera_points(landmarks)
    up = normalize(points[FOREHEAD] - points[CHIN])
    forward = normalize(cross(points[LEFT_CHEEK] - points[RIGHT_CHEEK], up))
    forward *= 1 if forward[2] >= 0 else -1  # mirrored landmarks
    return np.array([cross(up, forward), up, forward], np.float32).T


def round_normals(along: Array, across: Array, axes: Array) -> Array:
    """3 x N: two rolls of flesh bent around the teeth, flattening into the corners."""
    square = along * along
    pitch = _SECTION[((across + 1) * 255.5).astype(np.intp)] * (1 - 0.45 * square)
    yaw, level = along * (0.62 + 0.3 * square), np.cos(pitch)
    normals = axes @ np.array([np.sin(yaw) * level, np.sin(pitch), np.cos(yaw) * level])
    normals[2] = normals[2].clip(0.35, np.inf)  # what the camera sees faces it
    return normalize(normals)


def _texels(texture: Array, along: Array, across: Array) -> tuple[Array, Array]:
    """x and y in a texture of ... x H x W that is fixed to the lips."""
    return (along + 1) * ((texture.shape[-1] - 1) / 2), (across + 1) * ((texture.shape[-2] - 1) / 2)


@cache
def _crease_texture() -> Array:
    """Seeded furrows that run across the lips, of unit variance."""
    rng = np.random.default_rng(7)
    octaves = [((44, 9), 1.0), ((110, 16), 0.55), ((190, 60), 0.22)]
    height = sum(
        cv2.resize(rng.standard_normal(cells[::-1], np.float32), _TEXTURE, interpolation=cv2.INTER_CUBIC) * weight
        for cells, weight in octaves
    )
    return np.asarray(height / np.std(height))


def crease_slopes(region: Region, relief: Array, pixels: Array) -> Array:
    """2 x N, rightward and upward: the photo's own creases, and invented ones as far as it shows none."""
    strength = quantile(steepness(relief, sample_of(region.core > 0.5 * region.core.max())), 0.7) * region.unit
    # Dark lips show much more contrast than pale ones for the same creases, so the slopes are normalised.
    height = relief * (0.2 * region.unit / (strength + 0.012))
    x, y = _texels(texture := _crease_texture(), region.along, region.across)
    invented = blur(cv2.remap(texture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), max(0.6, region.softness))
    height = height + invented * (region.unit * lerp(0.15, 0.07, smoothstep(0.01, 0.04, strength)))
    right, down = gradient(blur(height, 0.6 * region.softness))
    return np.array([-right.take(pixels), 0.7 * down.take(pixels)]).clip(-0.6, 0.6)


def zones(along: Array, across: Array) -> tuple[Array, Array]:
    """Where a liner goes, and where the second colour of an ombré does."""
    rim = smoothstep(0.62, 0.88, np.maximum(np.abs(across), np.square(along * along)))
    return rim, smoothstep(0.95, 0.2, np.sqrt(np.square(along * 1.05) + np.square(across * 1.15)))


@cache
def _flake_texture() -> Array:
    """3 x H x W: each flake's tilt in x and y, and its size."""
    rng = np.random.default_rng(11)
    return np.array([*rng.normal(0, 0.3, (2, 60, 170)), rng.random((60, 170)) ** 4], np.float32)


def flakes(along: Array, across: Array, pitch: float, softness: float) -> Array:
    """3 x ...: tilt in x and y, and coverage, of flakes `pitch` pixels apart. Those too small to see are a sheen."""
    x, y = _texels(texture := _flake_texture(), along, across)
    column, row = np.rint(x), np.rint(y)
    cells = row.clip(0, texture.shape[1] - 1) * texture.shape[2] + column.clip(0, texture.shape[2] - 1)
    tilt_x, tilt_y, size = picked(texture, cells.astype(np.intp))
    if pitch > 2:  # large enough to have a shape
        size = size * (2.2 * smoothstep(0.5, 0.25, np.sqrt(np.square(x - column) + np.square(y - row))))
    return np.array([tilt_x, tilt_y, lerp(0.2, size, min(1.0, 0.9 * max(pitch, 1.0) / max(softness, 0.5)))])
