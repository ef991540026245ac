"""The whole material, held to laws: film, coat, powder, flakes and metal together."""

import itertools

import numpy as np
import pytest

from lipshade_kernels.material import Features, Film, Normals, irradiance, mirrored, scattered
from lipshade_kernels.records import Lamp

# Equal areas of the sphere, on a Fibonacci spiral. A sky of 1 gives each lamp its solid angle over pi.
_Z = 1 - (np.arange(60_000) + 0.5) / 30_000
_TURN = np.arange(60_000) * np.pi * (3 - 5**0.5)
SKY = Lamp(np.array([np.sqrt(1 - _Z**2) * np.cos(_TURN), np.sqrt(1 - _Z**2) * np.sin(_TURN), _Z]), 4 / 60_000, 0.0)
PARTS = list(itertools.product([0.25, 0.45, 0.7, 1.0], [0, 0.6, 1], [0, 1], [0, 0.5]))


def reflectance(shade, tilt, roughness, metallic, coat, flakes):
    """Under a sky of 1: given as lamps, and as ambient light."""
    normal, flake = (np.array([[np.sin(x)], [0], [np.cos(x)]]) for x in np.radians([tilt, tilt - 15]))
    film = Film(np.full((3, 1), shade), *np.array([[roughness], [metallic], [coat], [flakes], [1.0]]))
    # A little blur, so that the coat's highlight is wider than the gaps between the lamps.
    normals = Normals(normal, normal, normal, flake, np.array([5e-4]))
    return [
        (
            scattered(film, normals, *light, irradiance(normals.body, *light))
            + mirrored(film, normals, *light, Features())
        )[0].sum()
        for light in (([SKY], 0.0), ([], 1.0))
    ]


@pytest.mark.parametrize("tilt", [0, 40, 65])
def test_a_white_furnace_never_gains_energy(tilt):
    for parts in PARTS:
        as_lamps, as_ambient = reflectance(1.0, tilt, *parts)
        assert as_lamps <= 1.005 and as_ambient <= 1 + 1e-6, parts  # the slack is the sum's own error
        if parts[1] == parts[3] == 0:  # only rough metal loses light, to the bounces that are left out
            assert as_lamps > 0.985, parts


@pytest.mark.parametrize("tilt", [0, 40, 65])
@pytest.mark.parametrize("shade", [0.1, 0.8])
def test_a_sky_of_lamps_is_the_same_sky_as_ambient_light(shade, tilt):
    for parts in PARTS:
        as_lamps, as_ambient = reflectance(shade, tilt, *parts)
        assert as_lamps == pytest.approx(as_ambient, rel=0.04), parts
