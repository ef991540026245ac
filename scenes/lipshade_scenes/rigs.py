"""Environment maps, reduced to the few lamps that the shader takes."""

from collections.abc import Sequence

import numpy as np

from lipshade_kernels.color import LUMA
from lipshade_kernels.ops import Array, normalize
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
    """A room or a landscape: brighter above than below, patchy, with one to four lamps or windows in front."""
    directions, solid_angle = envmap_directions(128, 256)

    def waves(frequency: float) -> Array:
        return np.sin(directions @ rng.normal(0, frequency, (3, 6)) + rng.uniform(0, 6.3, 6)).sum(1) / 1.7

    skyline = directions[:, 1] + (waves(2) + 0.5 * waves(7) + 0.25 * waves(20)) * rng.uniform(0, 0.25)
    ground = rng.uniform(0.03, 0.6) * np.exp(waves(9) * rng.uniform(0, 0.7))
    above = np.exp(waves(2.5) * rng.uniform(0, 0.6))
    radiance = np.where(skyline > rng.uniform(-0.1, 0.5), above, ground)[:, None] * np.full(3, rng.uniform(0.15, 1))
    portrait = rng.random() < 0.4  # a flash, or lamps beside the camera
    strength = rng.uniform(1, 5) if portrait else max(rng.uniform(-0.5, 3), 0.02)
    for power in rng.dirichlet(np.ones(rng.integers(1, 5))) * strength:
        towards = normalize(rng.normal([0, 0.5, 1.5 if portrait else 0.8], [0.65, 0.35, 0.35]))
        radius, tint = np.exp(rng.uniform(-3.2, -0.6)), power * rng.normal(1, 0.05, 3)
        across = normalize(np.cross([0, 1, 0], towards))
        # Half are discs, and half windows, softboxes or tubes.
        offsets = np.abs(directions @ np.column_stack([across, np.cross(towards, across)])) / np.exp(
            rng.normal(0, 0.5, 2)
        ).clip(0.04 / radius)
        distance = np.linalg.norm(offsets, rng.choice([2, np.inf]), axis=1)
        source = (distance < radius) & (directions @ towards > 0)
        radiance[source] += tint * np.pi / max(solid_angle[source].sum(), 1e-3)
    return radiance.reshape(128, 256, 3)
