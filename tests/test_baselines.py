import numpy as np
import pytest
from helpers import BLUE, delta_e, lip_colour, needs, needs_pretrained

import lipshade
from lipshade.baselines import BASELINES, hybrid
from lipshade.networks.runner import weights_path

LEARNED = "Swatch-SpMT", "Att-SpMT", "LAM + SpMT", "LAM + CPM", "LAM + SSAT"
VIVID, NUDE = (
    {"color": "#e0185a", "finish": "gloss", "opacity": 1},
    {"color": "#c08a72", "finish": "matte", "opacity": 1},
)


def needs_weights(name):
    if name in (*LEARNED, "LipAT"):
        needs("torch", "torch")
    if name == "LipAT" or "SpMT" in name:
        needs_pretrained("vgg16")


@pytest.fixture(scope="module")
def deep_face(smile):
    return lipshade.Face.from_image(np.uint8(255 * (smile / 255) ** 1.3 * [0.52, 0.42, 0.38]))


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_colours_the_lips_and_returns_what_render_does(face, photo, name):
    needs_weights(name)
    made = BASELINES[name](face, BLUE)
    assert delta_e(lip_colour(made, face), BLUE["color"]) < 0.6 * delta_e(lip_colour(photo, face), BLUE["color"])
    assert np.array_equal(made[: face.box.top - 5], photo[: face.box.top - 5])
    assert np.array_equal(BASELINES[name](face, BLUE | {"opacity": 0}), photo)
    deep = BASELINES[name](np.dstack([photo, photo[..., 0]]).astype(np.uint16) * 257, BLUE)
    assert deep.dtype == np.uint16 and np.array_equal(deep[..., 3] // 257, photo[..., 0])
    assert delta_e(lip_colour(deep / 257, face), lip_colour(made, face)) < 1


@pytest.mark.parametrize(
    ("name", "differs"), [("Overlay", False), ("Colour-Transfer", False), ("AR", True), ("LAM", True)]
)
def test_only_some_have_finishes(face, name, differs):
    gloss, matte = (BASELINES[name](face, BLUE | {"finish": finish}).astype(int) for finish in ("gloss", "matte"))
    assert ((gloss - matte).max() > 5) == differs


def test_a_hybrid_is_handed_the_photo_and_lams_result(face, photo):
    assert np.array_equal(hybrid(lambda source, reference: source)(face, BLUE), photo)
    assert np.array_equal(hybrid(lambda source, reference: reference)(face, BLUE), BASELINES["LAM"](face, BLUE))


def test_lipats_eight_baselines_and_two_more_are_there():
    theirs = {"Colour-Transfer", "AR", "LAM", "Swatch-SpMT", "Att-SpMT", "LAM + CPM", "LAM + SSAT", "LAM + SpMT"}
    assert set(BASELINES) == theirs | {"LipAT", "Overlay"}


@pytest.mark.parametrize("name", LEARNED)
def test_a_trained_baseline_gives_lams_shade_on_pale_and_deep_skin(face, deep_face, name):
    """LAM's result is their reference or their teacher."""
    needs_weights(name)
    for wearer, shade in (face, VIVID), (face, NUDE | {"opacity": 0.5}), (deep_face, NUDE), (deep_face, BLUE):
        made, taught = (lip_colour(BASELINES[x](wearer, shade), wearer) for x in (name, "LAM"))
        assert delta_e(made, taught) < 3


def test_weights_of_format_1_take_the_place_of_the_shipped_ones(face, photo, tmp_path, monkeypatch):
    needs_weights("Att-SpMT")
    from safetensors.torch import load_file, save_file

    tensors = {key: x.float() for key, x in load_file(weights_path("att-spmt.safetensors")).items()}
    tensors["end.weight"] *= 0
    tensors["end.bias"] = tensors["end.bias"].new_tensor([0, 0, 0.2]).atanh()  # a residual of 0.2 in blue
    settings = {"lipshade_weights": "1", "network": "att-spmt", "encoder": "vgg16"}
    save_file(tensors, tmp_path / "att-spmt.safetensors", settings)
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    change = BASELINES["Att-SpMT"](face, VIVID).astype(int) - photo
    assert change[face.matte > 0.99].mean(0) == pytest.approx([0, 0, 51], abs=1)


def test_weights_of_other_layers_are_refused_by_name(face, tmp_path, monkeypatch):
    torch = needs("torch", "torch")
    from safetensors.torch import save_file

    save_file({"a": torch.zeros(1)}, tmp_path / "cpm.safetensors", {"lipshade_weights": "2", "network": "cpm"})
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    with pytest.raises(lipshade.LipshadeError, match=r"cpm\.safetensors' are not those"):
        BASELINES["LAM + CPM"](face, BLUE)
