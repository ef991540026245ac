import numpy as np
import pytest

from lipshade_scenes.heightfield import Horizons, Lit, grid
from lipshade_scenes.prefiltered import PrefilteredSky
from lipshade_scenes.rigs import Lamp, envmap_from_lamps

FACING = np.tile(np.float32([0, 0, 1]), (64, 64, 1))


def lit(depth, radiance):
    return Lit(
        Horizons(np.float32(depth), grid((0, 0, 64, 64), (64, 64))), FACING, PrefilteredSky(radiance), np.eye(3), 0
    )


def test_a_plane_under_an_even_sky_shows_white_and_mirrors_four_percent():
    plane = lit(np.zeros((64, 64)), np.ones((32, 64, 3)))
    assert plane.direct == pytest.approx(1, abs=0.03)
    assert plane.specular(0.1) == pytest.approx(0.04, abs=0.002)


@pytest.mark.parametrize(("direction", "turns"), [((1, 0, 1), 0), ((0, 1, 1), 1)], ids=["right", "above"])
def test_a_wall_casts_a_shadow_as_long_as_it_is_high_under_a_sun_at_45_degrees(direction, turns):
    wall = np.rot90(np.tile(12.0 * (np.arange(64) >= 48), (64, 1)), turns)
    light = np.rot90(lit(wall, envmap_from_lamps([Lamp(np.array(direction), 1.0, 0.05)], np.zeros(3))).direct, -turns)
    assert light[32, :28] == pytest.approx(np.sqrt(0.5), rel=0.1)
    assert light[32, 42:47].max() < 0.05
