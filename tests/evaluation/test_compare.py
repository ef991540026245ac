import csv
import shutil

import numpy as np
import pytest
from helpers import delta_e, lip_colour, needs, needs_pretrained

from lipshade import LipshadeError, datasets
from lipshade.cli import main

needs("timm", "eval")

from lipshade import evaluation  # noqa: E402


@pytest.fixture(autouse=True)
def weights():
    needs_pretrained("vgg16", "inception_v3", "resnet50")


def figures(folder):
    with (folder / "table.csv").open(encoding="utf-8-sig") as file:
        return {tuple(row[key] for key in ("part", "method", "metric", "group")): row for row in csv.DictReader(file)}


def test_the_command_scores_methods_results_and_hybrids_on_the_same_cases(folders, tmp_path):
    common = ["compare", "--paired", str(folders), "--unpaired", str(folders), "-o", str(tmp_path)]
    assert main([*common, "--inputs"]) == 0
    extras = ["--results", f"<i>nothing={tmp_path / 'inputs'}", "--hybrid", "darker=numpy:minimum"]
    assert main([*common, "--methods", "Overlay", "corrected", *extras]) == 0
    table = figures(tmp_path)
    errors = [float(table["paired", name, "ΔE00", ""]["value"]) for name in ("corrected", "Overlay", "<i>nothing")]
    assert 0 == errors[0] < errors[1] < errors[2]
    assert table["paired", "darker", "ΔE00", "'=a&b"]["cases"] == "1"
    assert table["unpaired", "<i>nothing", "Patch-KID", ""]["cases"] == "2"
    assert (
        float(table["finish", "Overlay", "SSIM", ""]["value"])
        == 1
        > float(table["finish", "corrected", "SSIM", ""]["value"])
    )
    assert {key[1] for key, row in table.items() if row["reconstructed"] == "1"} == {"Overlay"}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "code or weights: Overlay." in page
    assert "&lt;i&gt;nothing" in page and "<i>" not in page and "http" not in page.replace("http-equiv", "")
    assert "A probe figure needs 30 wearers" in page and not any(key[2] == "Probe" for key in table)
    assert "b/wall" in page and page.count("data:image/jpeg") == 2 * 6 + 2 * 5
    assert r"| \<i\>nothing |" in (tmp_path / "table.md").read_text(encoding="utf-8")


def test_a_traced_set_is_marked_as_favouring_us_and_scores_highlights(folders, tmp_path):
    datasets.make_pairs(folders / "bare", tmp_path / "pairs", 1, finishes=["matte", "gloss"], size=200, samples=4)
    options = "--methods", "Overlay", "--diversity=0"
    assert main(["compare", "--paired", str(tmp_path / "pairs"), *options, "-o", str(tmp_path)]) == 0
    strength = figures(tmp_path)["paired", "Overlay", "Strength", ""]
    assert (strength["value"], strength["favours_lipshade"]) == ("0.0", "1")


@pytest.mark.parametrize("supplied", [True, False])
def test_a_weak_pair_has_bare_lips_and_about_the_worn_shade(folders, tmp_path, face, photo, supplied):
    for part in ["worn", "bare"][: 1 + supplied]:
        shutil.copytree(folders / part, tmp_path / part)
    tests = evaluation.weakly_paired_set(tmp_path)
    trial = tests.cases[0].load()
    bare, worn = (lip_colour(picture.pixels, face) for picture in (trial.face._photo, trial.truth))
    assert tests.rendered != supplied and trial.lipstick.opacity == (0.8 if supplied else 1)
    assert delta_e(bare, lip_colour(photo, face)) < 0.7 * delta_e(worn, lip_colour(photo, face))
    assert delta_e(trial.lipstick.color, worn if supplied else "#a81a2c") < 6


def test_mismatches_are_refused_by_name(folders, tmp_path):
    shutil.copytree(folders, tmp_path, dirs_exist_ok=True)
    tests = evaluation.paired_set(tmp_path)
    for methods, message in [
        ({"x": evaluation.folder_of_results(tmp_path / "bare")}, "no picture paired/=a&b/hopper"),
        ({"x": lambda *_: np.zeros((8, 8, 3), np.uint8)}, "a size of"),
    ]:
        with pytest.raises(LipshadeError, match=message):
            evaluation.compare([tests], methods)
    (tmp_path / "bare/b/wall.png").unlink()
    with pytest.raises(LipshadeError, match="'b/wall' is in only one"):
        evaluation.paired_set(tmp_path)
