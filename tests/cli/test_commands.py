import sys

import numpy as np
import pytest
from helpers import as_shown, python
from PIL import Image

import lipshade
from lipshade.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, photo, couple):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo).save("me.png", compress_level=0)
    Image.fromarray(couple).save("us.png", compress_level=0)
    return tmp_path


def test_render_writes_what_the_api_returns(face):
    assert (
        main(["render", "me.png", "--color", "#b0172a", "--finish", "gloss", "--liner", "brown", "-o", "new/a.png"])
        == 0
    )
    assert np.array_equal(
        as_shown("new/a.png"), lipshade.render(face, lipshade.Lipstick("#b0172a", "gloss", liner="brown"))
    )


def test_options_override_a_saved_lipstick_and_light(folder, face):
    light = lipshade.Light([(1, 1, 1)], ambient=0.2)
    (folder / "light.json").write_text(light.to_json())
    (folder / "plum.json").write_text(lipshade.Lipstick("plum", "matte").to_json())
    assert (
        main(
            [
                "render",
                "me.png",
                "--lipstick",
                "plum.json",
                "--finish",
                "gloss",
                "--light",
                "light.json",
                "--crop",
                "-o",
                "a.png",
            ]
        )
        == 0
    )
    assert np.array_equal(
        as_shown("a.png"), lipshade.render(face, lipshade.Lipstick("plum", "gloss"), crop=True, light=light)
    )


@pytest.mark.parametrize(("choice", "count"), [("largest", 1), ("all", 2), ("2", 1), ("1,2", 2)])
def test_faces_can_be_chosen(couple, choice, count):
    assert main(["render", "us.png", "--color", "blue", "--faces", choice, "-o", "a.png"]) == 0
    assert sum(half.any() for half in np.hsplit(as_shown("a.png") != couple, 2)) == count


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("render me.png -o a.png", "--color"),
        ("render me.png --color red --opacity 80 -o a.png", "0.8"),
        ("render me.png --color red -o me.png", "is an input"),
        ("render me.png --color red -o a.xyz", ".jpg"),
        ("render me.png --color red -o me.png/a.png", "cannot write"),
        ("render me.png --color red --faces 3 -o a.png", "only 1"),
        ("render me.png --color red --faces some -o a.png", "--faces takes"),
        ("render me.png --lipstick me.png -o a.png", "not valid JSON"),
        ("render nobody.png --color red -o a.png", "nobody.png"),
        ("demo me.png -o me.png", "is an input"),
    ],
)
def test_refusals_are_one_line_and_write_nothing(folder, capfd, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(arguments.split()) == 1
    printed = capfd.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_usage_error_is_one_line_too():
    done = python("-m", "lipshade", "render", "me.png", "--opacity", "much")
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "--opacity" in done.stderr


def test_demo_writes_a_sheet_quietly():
    done = python("-m", "lipshade", "demo")
    assert (done.returncode, done.stdout, done.stderr) == (0, "wrote lipshade-demo.png\n", "")
    assert as_shown("lipshade-demo.png").shape[1] > 1000


def test_doctor_says_how_to_get_a_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert main(["doctor"]) == 0
    assert 'pip install ".[heic]"' in capsys.readouterr().out


@pytest.mark.parametrize(
    "command",
    [
        "swatch --size 64 -o a.png",
        "swatch --sheet --shape sphere --size 32 -o a.png",
        "reference me.png --crop --samples 4 -o a.png",
    ],
)
def test_the_scene_commands_draw_the_shade(command):
    assert main([*command.split(), "--color", "blue"]) == 0
    shown = as_shown("a.png").astype(int)
    assert (shown[..., 2] > shown[..., 0] + 60).mean() > 0.05


def test_mesh_writes_a_gltf_binary(folder):
    assert main(["mesh", "me.png", "--color", "blue", "-o", "a.glb"]) == 0
    assert (folder / "a.glb").read_bytes()[:4] == b"glTF"
