import numpy as np
import pytest
from helpers import BLUE, delta_e, lip_colour, needs, needs_pretrained

import lipshade
from lipshade.baselines import BASELINES, TRAINED, hybrid


@pytest.mark.parametrize("name", [name for name in BASELINES if name not in TRAINED])
def test_a_baseline_colours_the_lips_and_returns_what_render_does(face, photo, name):
    if name == "LipAT":
        needs_pretrained("vgg16")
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


def test_a_baseline_without_weights_says_how_to_train_them(face):
    needs("torch", "torch")
    with pytest.raises(lipshade.LipshadeError, match="lipshade train att-spmt"):
        lipshade.baselines.BASELINES["Att-SpMT"](face, BLUE)
