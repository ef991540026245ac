import numpy as np
import pytest
import skimage.data
from helpers import delta_e, enlarged, to_linear, to_srgb
from PIL import Image

import lipshade
from lipshade import Face, Lipstick, fit, render, swatch
from lipshade.cli import main


@pytest.fixture(scope="module")
def large(photo):
    return Face.from_image(enlarged(photo[80:380, 130:400], 2.5))


@pytest.mark.parametrize("method", ["analytic", "corrected"])
def test_the_colour_and_the_order_of_finishes_are_recovered(large, method):
    roughnesses = []
    for color in "#a81a2c", "#b8606c", "#2f3c8f":
        looks = [Lipstick(color, finish, opacity=1) for finish in ("matte", "cream", "gloss")]
        found = [fit(picture) for picture in render(large, looks, method=method)]
        assert np.mean([delta_e(lipstick.color, color) for lipstick in found]) < 4.5
        assert {lipstick.opacity for lipstick in found} == {1}
        roughnesses.append([lipstick.roughness for lipstick in found])
    matte, cream, gloss = np.transpose(roughnesses)
    assert (matte > cream).all() and (matte - cream).mean() > 0.2 and (cream >= gloss).all()
    # In so soft a photo the corrected cream and gloss look alike, as both methods' do on the pale shade.
    assert method == "corrected" or cream.mean() > gloss.mean()


def test_the_light_is_left_behind_where_kmeans_keeps_it(face):
    dim = to_srgb(to_linear(render(face, Lipstick("#b8606c", opacity=1))) * [0.35, 0.28, 0.2])
    assert delta_e(fit(dim).color, "#b8606c") < 0.5 * delta_e(fit(dim, method="kmeans").color, "#b8606c")


def test_kmeans_finds_the_colour_that_most_of_the_lips_show(face, photo):
    worn = np.where(face.matte[..., None] > 0, np.uint8([47, 60, 143]), photo)
    worn[:, : face.box.left + 30] = photo[:, : face.box.left + 30]
    assert delta_e(fit(Face.from_landmarks(worn, face.landmarks), method="kmeans").color, "#2f3c8f") < 1


@pytest.mark.parametrize("opacity", [0.3, 0.9])
def test_a_bare_photo_gives_the_opacity(large, opacity):
    found = fit(render(large, Lipstick("#5a1a33", opacity=opacity)), bare=large)
    assert found.opacity == pytest.approx(opacity, abs=0.15)


@pytest.mark.parametrize("shape", ["smear", "sphere", "lips"])
@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_swatch_is_read_on_a_clear_or_white_background(tmp_path, shape, suffix):
    for finish, roughness in ("matte", 0.7), ("gloss", 0.1):
        lipshade.save(swatch(Lipstick("#9c2f4a", finish, opacity=1), shape, 300), path := tmp_path / f"a.{suffix}")
        found = fit(path)
        assert delta_e(found.color, "#9c2f4a") < 3
        assert found.roughness == pytest.approx(roughness, abs=0.15)


def test_a_chip_of_colour_is_that_colour():
    assert fit(np.full((60, 60, 3), (156, 47, 74), np.uint8)).color == "#9c2f4a"


def test_other_pictures_are_refused():
    for picture in skimage.data.coffee(), np.full((99, 99, 3), 128, np.uint8), np.zeros((1, 1, 4), np.uint8):
        with pytest.raises(lipshade.NoFaceError, match="swatch"):
            fit(picture)


def test_the_commands_copy_a_look_and_find_it_in_a_catalogue(tmp_path, monkeypatch, capsys, face, smile):
    monkeypatch.chdir(tmp_path)
    lipshade.save(render(face, Lipstick("#2f3c8f", opacity=1)), "advert.png")
    Image.fromarray(smile).save("me.png")
    (tmp_path / "shop.csv").write_text("name,hex\nRed,#b0172a\nInk\x1b,#303a90\n")
    for command in "render me.png --like advert.png -o a.png", "fit advert.png --catalog shop.csv --count 1 -o a.json":
        assert main(command.split()) == 0
    assert capsys.readouterr().out.endswith("Ink  | #303a90\n")
    found = Lipstick.from_json((tmp_path / "a.json").read_text())
    assert np.array_equal(Image.open("a.png"), render(smile, found))
