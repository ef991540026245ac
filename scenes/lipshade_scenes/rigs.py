"""Environment maps, reduced to the few lamps that the shader takes."""

from collections.abc import Sequence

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


def envmap_from_lamps(lamps: Sequence[Lamp], ambient: Array, height: int = 128) -> Array:
    """The reverse of `lamps_from_envmap`. No disc is drawn narrower than a few texels."""
    directions, solid_angle = envmap_directions(height, 2 * height)
    radiance = np.tile(np.asarray(ambient, float), (len(directions), 1))
    for lamp in lamps:
        cosine = directions @ lamp.direction / np.linalg.norm(lamp.direction)
        disc = cosine > np.cos(max(lamp.radius, 4 / height))
        radiance[disc] += np.multiply(lamp.color, np.pi / (cosine * solid_angle)[disc].sum())
    return radiance.reshape(height, -1, 3)


def frontal_light(radiance: Array) -> Array:
    """What a white surface that faces the camera shows under a map."""
    directions, solid_angle = envmap_directions(*radiance.shape[:2])
    return directions[:, 2].clip(0) * solid_angle / np.pi @ radiance.reshape(-1, 3)


def random_envmap(rng: np.random.Generator) -> Array:
    """A room or a sky: brighter above than below, patchy, with one to four lamps or windows in front."""
    lamps = [
        Lamp(
            rng.normal([0, 0.5, 0.8], [0.7, 0.35, 0.35]),
            power * rng.normal(1, 0.05, 3),
            np.exp(rng.uniform(-3.2, -0.5)),
        )
        for power in rng.dirichlet(np.ones(rng.integers(1, 5))) * rng.uniform(0.3, 3)
    ]
    directions = envmap_directions(128, 256)[0]
    skyline = directions[:, 1] + np.sin(directions @ rng.normal(0, 6, (3, 5))).sum(1) * rng.uniform(0, 0.12)
    room = np.where(skyline > rng.uniform(-0.1, 0.4), 1, rng.uniform(0.05, 0.7)).reshape(128, 256, 1)
    return room * rng.uniform(0.15, 1) + envmap_from_lamps(lamps, np.zeros(3))
