"""Environment maps, reduced to the few lamps that the shader takes."""

import numpy as np

from lipshade_kernels.color import LUMA
from lipshade_kernels.ops import Array
from lipshade_kernels.records import Lamp

_REACH = 0.45  # radians around a peak that count as one lamp


def envmap_directions(height: int, width: int) -> tuple[Array, Array]:
    """The direction and solid angle of each texel of a latitude-longitude map, as Mitsuba lays it out.

    The top row is +y. The middle column is +z, behind the camera; a quarter of the way along is +x.
    """
    polar, azimuth = np.meshgrid(
        (np.arange(height) + 0.5) * np.pi / height, (np.arange(width) + 0.5) * 2 * np.pi / width, indexing="ij"
    )
    directions = np.dstack([np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)])
    return directions.reshape(-1, 3), np.sin(polar).ravel() * 2 * np.pi**2 / (height * width)


def lamps_from_envmap(radiance: Array, count: int) -> tuple[list[Lamp], Array]:
    """The `count` strongest sources as lamps, and the rest as even ambient light.

    A surface that faces the camera gets the same irradiance from the result as from the map.
    """
    directions, solid_angle = envmap_directions(*radiance.shape[:2])
    rest = radiance.reshape(-1, 3).astype(float)
    facing = directions[:, 2].clip(0) * solid_angle / np.pi
    total = facing @ rest
    floor = np.median(rest, axis=0)
    excess = (rest - floor).clip(0) * (directions[:, 2:] > -0.3)  # what is behind the head lights no lips
    stride = max(1, len(directions) // 509) | 1
    candidates = directions[::stride]
    near = (candidates @ directions.T > np.cos(_REACH)).astype(np.float32)
    lamps = []
    for _ in range(count):
        power = excess @ LUMA * solid_angle
        members = near[np.argmax(near @ power.astype(np.float32))] > 0
        if power[members].sum() <= 1e-3 * (total @ LUMA):
            break
        mean = power[members] @ directions[members] / power[members].sum()
        length = np.linalg.norm(mean)
        # A disc of angular radius r has a mean direction of length (1 + cos r) / 2.
        radius = np.arccos(np.clip(2 * length - 1, -1, 1))
        lamps.append(Lamp(mean / length, solid_angle[members] @ excess[members] * length / np.pi, radius))
        excess[members] = 0
    return lamps, (total - sum(lamp.color * max(lamp.direction[2], 0) for lamp in lamps)).clip(0)
