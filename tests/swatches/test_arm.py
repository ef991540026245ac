import numpy as np
import pytest
from helpers import delta_e
from PIL import Image

from lipshade import Light, Lipstick, SettingError, swatch, swatch_sheet
from lipshade.catalogs.products import parse_catalog
from lipshade.catalogs.ranges import labelled_range
from lipshade.cli import main
from lipshade.swatches import swatch as swatches

# As Google publishes the scale.
MONK = "#f6ede4 #f3e7db #f7ead0 #eadaba #d7bd96 #a07e56 #825c43 #604134 #3a312a #292420".split()  # noqa: SIM905
STROKE, SKIN = np.s_[44:56, 44:56, :3], np.s_[25:75, :18, :3]


def median(part):
    return np.median(part.reshape(-1, 3), axis=0)


@pytest.mark.parametrize("tone", range(1, 11))
def test_the_skin_has_its_tone_and_an_opaque_stroke_its_shade(tone):
    picture = swatch(Lipstick("#b0304a", "matte", opacity=1), "arm", 100, skin=tone)
    assert picture.shape == (100, 100, 4) and (picture[..., 3] == 255).all()
    assert delta_e(median(picture[SKIN]), MONK[tone - 1]) < 3.5  # the scale's steps are 2 to 19
    assert delta_e(median(picture[STROKE]), "#b0304a") < 3


def test_skin_shows_through_a_sheer_shade_and_a_dye_never_lightens_it():
    pale, deep = (median(swatch(Lipstick("#e0607a", "sheer"), "arm", 100, skin=x)[STROKE]) for x in (1, 9))
    assert delta_e(pale, deep) > 15
    dyed, bare = (swatch(Lipstick("#f090a0", "stain", opacity=x), "arm", 100, skin=8) for x in (0.4, 0))
    assert median(dyed[STROKE]).sum() < median(bare[STROKE]).sum()
    assert delta_e(median(bare[STROKE]), MONK[7]) < 3.5 and np.array_equal(dyed[SKIN], bare[SKIN])


def test_a_tone_a_colour_and_a_typed_number_are_the_same_skin():
    first, *others = (swatch({"color": "red"}, "arm", 32, skin=x) for x in (7, "7", "#825C43", (130, 92, 67)))
    assert all(np.array_equal(first, other) for other in others)


def test_banding_leaves_no_seam_and_the_light_counts(monkeypatch):
    whole = swatch({"color": "red"}, "arm", 384).astype(int)
    monkeypatch.setattr(swatches, "_BAND", 384 * 100)
    assert np.abs(swatch({"color": "red"}, "arm", 384) - whole).max() <= 2
    even = swatch(Lipstick("#b0304a", opacity=1), "arm", 100, skin=5, light=Light())
    dim = swatch(Lipstick("#b0304a", opacity=1), "arm", 100, skin=5, light=Light(exposure=0.4))
    assert delta_e(median(even[SKIN]), MONK[4]) < 1.5
    assert all(median(dim[part])[0] < 0.8 * median(even[part])[0] for part in (SKIN, STROKE))


@pytest.mark.parametrize(
    "options",
    [*({"skin": x} for x in (0, 11, "100", 2.5, True, "olivey")), {"engine": "mitsuba"}, {"shape": "smear", "skin": 3}],
)
def test_bad_skins_are_refused(options):
    with pytest.raises(SettingError, match=r"skin|arm"):
        swatch({"color": "red"}, **{"shape": "arm"} | options)


def test_a_range_has_every_shade_on_every_skin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "Crème,Ruby,#b0172a\nCrème,Ink,#2f3c8f\nVinyl,Moss,#208030"
    (tmp_path / "shop.csv").write_text(f"product,shade,hex\n{rows}", "utf-8")
    assert main("swatch --catalog shop.csv --match creme --skin 2 9 --size 80 -o a.png".split()) == 0  # noqa: SIM905
    sheet = swatch_sheet({"Ruby": Lipstick("#b0172a"), "Ink": Lipstick("#2f3c8f")}, size=80, skins=[2, 9])
    assert np.array_equal(Image.open("a.png"), sheet)
    for row, tone in (-165, MONK[1]), (-56, MONK[8]):
        for column, wanted in (-60, "#b0172a"), (-41, tone), (-20, "#2f3c8f"):
            assert delta_e(median(sheet[row - 3 : row + 3, column - 2 : column + 2]), wanted) < 4


def test_a_range_keeps_shades_of_one_name_apart_and_refuses_what_cannot_be_drawn():
    products = parse_catalog(b"shade,hex\nRuby,#b0172a\nRuby,#a0172a", "a.csv")[0]
    assert list(labelled_range(products)) == ["Ruby", "Ruby (2)"]
    for refused in (
        lambda: labelled_range(products, "plum"),
        lambda: labelled_range(products * 61),
        lambda: swatch_sheet([{"color": "red"}] * 9, size=4000, skins="all"),
        lambda: swatch_sheet([{"color": "red"}], ["lips"], skins=[3]),
    ):
        with pytest.raises(SettingError):
            refused()


def test_the_command_draws_one_arm(tmp_path):
    assert main(["swatch", "--color", "red", "--skin", "8", "--size", "32", "-o", str(tmp_path / "a.png")]) == 0
    assert np.array_equal(Image.open(tmp_path / "a.png"), swatch({"color": "red"}, "arm", 32, skin=8))
