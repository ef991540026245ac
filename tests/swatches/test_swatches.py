import cv2
import numpy as np
import pytest
from helpers import delta_e, needs_opengl

import lipshade
from lipshade import Light, Lipstick, swatch
from lipshade.photos.sheets import labelled_grid
from lipshade.swatches import swatch as swatches


def core(picture):
    return cv2.erode(picture[..., 3], None, iterations=3) == 255


@pytest.mark.parametrize("shape", swatches.SHAPES)
def test_a_swatch_is_its_shade_on_a_clear_background(shape):
    picture = swatch(Lipstick("#b8606c", "matte", opacity=1), shape, 96)
    assert picture.shape == (96, 96, 4)
    assert not picture[0, :, 3].any() and not picture[:, 0, 3].any() and 0.15 < core(picture).mean() < 0.7
    assert delta_e(np.percentile(picture[core(picture)][:, :3], 68, axis=0), "#b8606c") < 3


@pytest.mark.parametrize("shape", swatches.SHAPES)
def test_every_finish_looks_different(shape):
    pictures = [swatch(Lipstick("#a81a2c", finish), shape, 96).astype(int) for finish in lipshade.FINISHES]
    assert min(np.abs(a - b).max() for n, a in enumerate(pictures) for b in pictures[:n]) > 12


def test_size_and_banding_do_not_change_the_picture(monkeypatch):
    look = Lipstick("#a81a2c", "satin")
    whole, large = swatch(look, "lips", 400), swatch(look, "lips", 1200)
    monkeypatch.setattr(swatches, "_BAND", 5000)
    assert np.abs(swatch(look, "lips", 400) - whole.astype(int)).max() <= 1
    assert (
        np.abs(cv2.resize(large, (400, 400), interpolation=cv2.INTER_AREA) - whole.astype(int))[core(whole)].mean() < 1
    )


@pytest.mark.parametrize("finish", ["matte", "cream", "gloss", "metallic"])
def test_the_kernel_agrees_with_mitsuba_on_a_sphere(finish):
    look, light = Lipstick("#b8606c", finish, opacity=1), Light([(-0.4, 0.5, 0.8)], 0.7, 0.2, ambient=0.3)
    fast, traced = (swatch(look, "sphere", 48, engine=engine, light=light) for engine in ("kernel", "mitsuba"))
    assert delta_e(fast[core(fast)][:, :3], traced[core(fast)][:, :3]).mean() < 3
    peaks = [
        cv2.minMaxLoc(cv2.GaussianBlur(picture[..., 1] * core(fast), (0, 0), 1.5))[3] for picture in (fast, traced)
    ]
    assert finish == "matte" or np.abs(np.subtract(*peaks)).max() <= 1


def test_each_finish_is_nearest_to_mitsubas_picture_of_that_finish():
    light = Light([(-0.4, 0.5, 0.8)], 0.7, 0.2, ambient=0.3)
    looks = [Lipstick("#b8606c", finish, opacity=1) for finish in ("matte", "cream", "gloss", "metallic")]
    fast, traced = (
        [swatch(x, "sphere", 48, engine=name, light=light) for x in looks] for name in ("kernel", "mitsuba")
    )
    inside = core(fast[0])
    # The root mean square, since a highlight is most of the difference and few of the pixels.
    gaps = np.array([[np.mean(delta_e(a[inside][:, :3], b[inside][:, :3]) ** 2) ** 0.5 for b in traced] for a in fast])
    assert gaps.argmin(0).tolist() == gaps.argmin(1).tolist() == [0, 1, 2, 3], gaps
    assert min(gaps[0, 2], gaps[2, 0]) > 1.5 * max(gaps[0, 0], gaps[2, 2]), gaps


@pytest.mark.parametrize("finish", ["oil", "stain"])
def test_mitsuba_draws_a_dye_as_the_kernel_does(finish):
    fast = swatch(Lipstick("#c21e56", finish), "sphere", 48)
    dye, paint = (swatch(Lipstick("#c21e56", finish, tint=x), "sphere", 48, engine="mitsuba") for x in (1, 0))
    near, far = (delta_e(*(np.median(x[core(fast)][:, :3], 0) for x in (fast, other))) for other in (dye, paint))
    assert near < 0.5 * far


def test_pyvista_draws_the_same_shade():
    needs_opengl()
    fast, drawn = (
        swatch(Lipstick("#b8606c", "matte"), "sphere", 48, engine=engine) for engine in ("kernel", "pyvista")
    )
    assert delta_e(fast[core(fast)][:, :3], drawn[core(fast)][:, :3]).mean() < 4  # VTK has no velvet lobe


def test_a_sheet_has_a_tile_for_each_lipstick_and_shape():
    sheet = lipshade.swatch_sheet({"a": {"color": "blue"}, "b": {"color": "blue"}}, ["sphere", "smear"], 64)
    assert cv2.connectedComponents(np.uint8(sheet[..., 2] > sheet[..., 0] + 20.0))[0] == 1 + 4


@pytest.mark.parametrize(
    "options", [{"shape": "cube"}, {"engine": "blender"}, {"size": 0}, {"size": 10**6}, {"light": None}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(lipshade.SettingError):
        swatch({"color": "red"}, **options)


def over(picture, level):
    alpha = picture[..., 3:] / 255
    return picture[..., :3] * alpha + level * (1 - alpha)


@pytest.mark.parametrize("engine", ["kernel", "mitsuba"])
def test_a_smear_hides_more_as_its_opacity_grows(engine):
    smears = [swatch(Lipstick("#a81a2c", opacity=x), size=40, engine=engine, samples=4) for x in (0.2, 0.5, 0.8)]
    alphas = [np.median(picture[core(smears[-1])][:, 3]) for picture in smears]
    assert 30 < alphas[0] < 110 < alphas[1] < 200 and alphas[2] == 255


def test_a_clear_gloss_is_colourless_with_highlights_and_an_edge():
    clear, inside = swatch(Lipstick(None, "gloss"), size=192), core(swatch(Lipstick("red"), size=192))
    assert np.median(clear[inside][:, 3]) < 64 and np.ptp(over(clear, 255), axis=2).max() < 8
    assert over(clear, 0).max() > 200 and over(clear, 255).min() < 200


def test_a_dye_darkens_white_by_beers_law():
    inside = core(swatch(Lipstick("red"), size=96))
    looks = (Lipstick("#c04070", "stain", opacity=x) for x in (0.15, 0.3))
    thin, thick = (-np.log(np.median(over(swatch(look, size=96), 255)[inside], axis=0) / 255) for look in looks)
    assert thick[1:] / thin[1:] == pytest.approx(2, abs=0.2)  # the gel's own shadows add a little to both


def test_long_and_accented_names_stay_within_their_columns():
    tile = np.full((10, 100, 3), 255, np.uint8)
    sheet = labelled_grid({"": [tile] * 2}, ["Rouge Allure Velvet Extraordinairement Long", ""])
    assert sheet[:, :-104].min() < 100 and sheet[:, -104:].min() == 255
    # A font that lacks both letters draws the same box for each.
    assert not np.array_equal(*(labelled_grid({"": [tile]}, [name]) for name in ("Crème", "Crême")))
