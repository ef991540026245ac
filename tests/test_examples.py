import json
import re
from pathlib import Path

import pytest
from helpers import as_shown, delta_e, needs, python

import lipshade
from lipshade.photos.folders import portrait

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("try_on", "ombre.jpg"),
        ("group_photo", "group.jpg"),
        ("swatches", "sheet.png"),
        ("mesh_and_reference", "traced.png"),
        ("copy_a_look", "copied.jpg"),
        ("synthetic_data", "pairs/manifest.json"),
    ],
)
def test_an_example_writes_its_picture(tmp_path, name, written):
    done = python(ROOT / f"examples/{name}.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / written).stat().st_size > 100


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*.py")), ids=lambda file: file.stem)
def test_an_example_uses_public_names_only(file):
    text, public = file.read_text("utf-8"), {*lipshade.__all__, "datasets", "evaluation"}
    assert set(re.findall(r"lipshade(?:\.| import )(\w+)", text)) <= public
    assert not re.findall(r"\._[a-z]", text)


def test_gradient_descent_finds_the_lipstick():
    needs("torch", "torch")
    found = json.loads(python(ROOT / "examples/gradients.py").stdout)
    assert delta_e(found["color"], [178.5, 25.5, 51]) < 1
    assert found["roughness"] == pytest.approx(0.2, abs=0.03)


def test_a_painted_pattern_is_recovered_as_a_colour_map(tmp_path):
    needs("torch", "torch")
    done = python(ROOT / "examples/color_map.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["error after"] < 3 / 255 and found["error before"] > 0.2
    assert (tmp_path / "pattern.png").exists()


def test_a_predictor_learns_attributes_through_the_renderer_alone():
    needs("torch", "torch")
    done = python(ROOT / "examples/attribute_predictor.py")
    assert done.returncode == 0, done.stderr
    errors = json.loads(done.stdout)
    assert all(errors["after"][name] < 0.5 * errors["before"][name] for name in ("color", "roughness"))


def test_makeup_is_drawn_for_examples(tmp_path):
    assert python(ROOT / "examples/drawn_makeup.py", tmp_path, portrait()).returncode == 0
    bare, worn = (as_shown(tmp_path / part / "grace_hopper.png") for part in ("bare", "worn"))
    assert (bare != worn)[:230].any()  # above the mouth


def test_the_public_sets_are_indexed_and_their_held_out_people_set_apart(tmp_path):
    files = {
        "london/info.csv": "id,ethnicity\n1,black\n2,black",
        "portraits/index.csv": "file,group,lipstick\na.jpg,Indian,1\nb.jpg,Indian,\n" + "c.jpg,Indian,\n" * 9,
        "sharp/index.csv": "file,lipstick",
        "women/index.csv": "file,group",
        **dict.fromkeys(["london/front/1.jpg", "london/front/2.jpg", "london/masks/front/1.png"], ""),
        **dict.fromkeys([f"portraits/{name}.jpg" for name in "abc"], ""),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    python(ROOT / "examples/index_public_sets.py", ".", "index.csv", cwd=tmp_path)
    python(ROOT / "examples/held_out_sets.py", "index.csv", "sets", cwd=tmp_path)
    found = {path.relative_to(tmp_path / "sets").as_posix() for path in tmp_path.glob("sets/**/*.jpg")}
    assert found == {"faces/1.jpg", "everyday/worn/indian/a.jpg", "everyday/bare/indian/c.jpg"}
