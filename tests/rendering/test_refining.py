"""The refined method on the base install."""

import io

import numpy as np
import pytest
from helpers import BLUE, DISPLAY_P3, as_shown, delta_e, lip_colour, python
from PIL import Image, ImageCms

import lipshade
from lipshade import LipshadeError, render
from lipshade.networks import lite, runner
from lipshade.rendering import refining


def test_it_changes_the_lips_a_little_and_nothing_else(face, photo):
    none, refined = render(face, [BLUE | {"opacity": 0}, BLUE], method="refined")
    first = render(face, BLUE)
    assert np.array_equal(none, photo)
    assert np.array_equal(refined[face.matte == 0], first[face.matte == 0])
    assert (refined != first).any(2)[face.matte > 0.5].mean() > 0.5
    assert delta_e(lip_colour(refined, face), lip_colour(first, face)) < 3
    assert np.abs(next(lipshade.render_each(face, [BLUE], method="refined")) - refined.astype(int)).max() <= 1


def test_a_photo_in_another_space_is_refined_alike(tmp_path, face, photo):
    wide = ImageCms.profileToProfile(Image.fromarray(photo), ImageCms.createProfile("sRGB"), io.BytesIO(DISPLAY_P3))
    wide.save(tmp_path / "a.png", icc_profile=DISPLAY_P3)
    lipshade.save(render(tmp_path / "a.png", BLUE, method="refined"), tmp_path / "b.png")
    lips = face.matte > 0.9
    assert delta_e(as_shown(tmp_path / "b.png")[lips], render(face, BLUE, method="refined")[lips]).mean() < 1.5


def test_it_needs_no_torch_except_for_a_users_weights_that_have_no_onnx_file(tmp_path, photo, face):
    Image.fromarray(photo).save(tmp_path / "a.png")
    (tmp_path / "refiner.safetensors").touch()
    code = f"""
import os, sys
sys.modules.update(torch=None, onnx=None, safetensors=None, huggingface_hub=None)
import lipshade
os.chdir({str(tmp_path)!r})
lipshade.save(lipshade.render("a.png", {BLUE}, method="refined"), "b.png")
os.environ["LIPSHADE_WEIGHTS"] = "."
lipshade.render("a.png", {BLUE}, method="refined")
"""
    assert "no refiner.onnx beside it, so the refined method needs the torch extra" in python("-c", code).stderr
    assert np.abs(as_shown(tmp_path / "b.png") - render(face, BLUE, method="refined").astype(int)).max() <= 1


@pytest.mark.skipif(not lite.litert(), reason="LiteRT has no wheel here")
def test_it_runs_on_litert_and_gives_what_opencv_does(face, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(runner, "run_graph", None)
        expected = render(face, BLUE, method="refined")
    monkeypatch.setattr(runner, "run_fastest", runner.run_graph)
    monkeypatch.setattr(refining, "_photo_features", lambda face: {})
    assert np.abs(render(face, BLUE, method="refined") - expected.astype(int)).max() <= 1


def test_a_file_that_is_cut_short_is_refused(tmp_path, monkeypatch, face):
    (tmp_path / "refiner.onnx").write_bytes(runner.weights_path("refiner.onnx").read_bytes()[:100_000])
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    with pytest.raises(LipshadeError, match=r"cannot run the network .*refiner\.onnx"):
        render(face, BLUE, method="refined")
