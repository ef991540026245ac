import cv2
import numpy as np
import pytest
from helpers import needs

from lipshade import Light, LipshadeError
from lipshade_scenes.rigs import envmap_directions


def test_json_round_trip(face):
    for light in Light(), face.light:
        assert Light.from_json(light.to_json()) == light


def test_grey_levels_stand_for_colours():
    light = Light([(0, 0, 1), (1, 0, 1), (0, 1, 1)], [0.1, 0.2, 0.3], ambient=0.5)
    assert light.colors == ((0.1,) * 3, (0.2,) * 3, (0.3,) * 3)
    assert light.ambient == (0.5,) * 3


@pytest.mark.parametrize(
    "fields",
    [
        {"directions": [(0, 0, 0)]},
        {"directions": [1, 2]},
        {"exposure": -1},
        {"cast": (1, 1)},
        {"ambient": "warm"},
        {"exposure": np.inf},
        {"directions": [(0, 0, 1)], "radii": 30},
        {"expsure": 1},
    ],
)
def test_bad_lights_are_refused(fields):
    with pytest.raises(LipshadeError):
        Light.from_dict(fields)


def test_only_tensors_make_a_batch_and_its_axis_comes_first():
    torch = needs("torch", "torch")
    light = Light(torch.ones(5, 2, 3), torch.ones(5, 1, 1), torch.ones(2), torch.ones(5, 1), torch.ones(5))
    assert light.batched and not Light(torch.ones(5, 3)).batched
    assert [tuple(x.shape) for x in (light.colors, light.radii, light.ambient)] == [(5, 2, 3), (2,), (5, 3)]
    for request, message in [
        (lambda: Light(np.ones((5, 1, 3))), "tensor of B x 1 x 3"),
        (lambda: Light(torch.ones(3, 2)), "N x 3"),
        (lambda: Light(torch.ones(2, 2, 1, 3)), "B x 1 x 3"),
        (lambda: Light(ambient=torch.ones(5)), "B x 3"),
        (lambda: Light(torch.ones(5, 1, 3), exposure=torch.ones(4)), "batch sizes differ"),
        (lambda: Light(torch.eye(3)[:, None] * torch.tensor([1, 1, 0])), "cannot be zero"),
        (lambda: Light(exposure=torch.tensor([1, torch.nan])), "finite"),
        (light.to_json, "one light at a time"),
    ]:
        with pytest.raises(LipshadeError, match=message):
            request()


def test_an_even_sky_is_all_ambient():
    light = Light.from_envmap(np.full((32, 64, 3), 7.0))
    assert light.directions == ()
    assert light.ambient == pytest.approx((1, 1, 1))


def test_a_disc_in_the_sky_becomes_a_lamp_of_its_direction_size_and_power(tmp_path):
    toward, radius, radiance = np.array([0.48, 0.6, 0.64]), 0.2, np.array([40.0, 20.0, 10.0])
    sky = (envmap_directions(256, 512)[0] @ toward > np.cos(radius)).reshape(256, 512, 1) * radiance
    cv2.imwrite(str(tmp_path / "sky.hdr"), np.float32(sky[..., ::-1]))
    light = Light.from_envmap(tmp_path / "sky.hdr", exposure=1)
    assert light.directions[0] == pytest.approx(toward, abs=0.01)
    assert light.radii == pytest.approx([radius], abs=0.01)
    assert light.colors[0] == pytest.approx(radiance * np.sin(radius) ** 2, rel=0.03)  # a disc's form factor


def test_the_map_is_laid_out_as_mitsubas():
    import mitsuba as mi

    mi.set_variant("scalar_rgb")
    directions = envmap_directions(64, 128)[0]
    sky = mi.load_dict({"type": "envmap", "bitmap": mi.Bitmap(np.float32(directions.reshape(64, 128, 3) + 1))})
    for direction in directions[1000:7000:997]:
        hit = mi.SurfaceInteraction3f()
        hit.wi = (-direction).tolist()
        assert np.array(sky.eval(hit)) == pytest.approx(direction + 1, abs=0.05)


def test_a_file_that_is_no_map_is_refused(tmp_path):
    (tmp_path / "empty.hdr").touch()
    for name in "empty.hdr", "missing.hdr":
        with pytest.raises(LipshadeError, match=name):
            Light.from_envmap(tmp_path / name)
