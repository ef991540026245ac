"""A lipstick belongs to its photo: it takes the photo's blur, black and grade."""

import cv2
import numpy as np
import pytest
from helpers import BLUE, delta_e, enlarged, lip_colour, to_linear, to_srgb

from lipshade import Face, render


@pytest.fixture(scope="module")
def sharp(photo):
    """With grain at the scale of its pixels, as a beauty shot has pores."""
    large = enlarged(photo[80:380, 130:400], 4)
    return Face.from_image(
        cv2.add(large, np.random.default_rng(0).normal(0, 14, (*large.shape[:2], 1)).repeat(3, 2), dtype=cv2.CV_8U)
    )


def edge_width(face):
    """The area that is partly covered, over the length of the outline."""
    alpha = render(face, {"color": "black", "finish": "matte", "opacity": 1}, layer=True)[..., 3]
    outlines = cv2.findContours(np.uint8(alpha > 100), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return ((alpha > 20) & (alpha < 130)).sum() / max(map(len, outlines))


def test_the_edge_is_as_soft_as_the_photo(sharp):
    soft = Face.from_landmarks(cv2.GaussianBlur(sharp._photo.pixels, (0, 0), 4), sharp.landmarks)
    assert edge_width(soft) > 1.4 * edge_width(sharp)


def test_nothing_is_darker_than_a_faded_photos_black(face, photo):
    faded = np.uint8(60 + photo * (195 / 255))
    black = {"color": "black", "finish": "matte", "opacity": 1}
    assert render(faded, black).min() > 35 > render(photo, black)[face.matte > 0.9].min()


def test_a_shade_is_muted_in_a_muted_photo(face, photo):
    muted = np.uint8(0.25 * photo + 0.75 * cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)[..., None])
    full, less = (lip_colour(render(x, BLUE | {"color": "#b0172a"}), face) for x in (photo, muted))
    assert np.ptp(less) / less.max() < 0.92 * np.ptp(full) / full.max()


def test_a_bright_photo_brightens_its_shade(face, photo):
    plum = BLUE | {"color": "#7a4050"}
    before, after = (to_linear(lip_colour(render(x, plum), face)) for x in (photo, to_srgb(to_linear(photo) * 1.5)))
    assert after.sum() / before.sum() == pytest.approx(1.5, rel=0.15)


def test_a_dark_lipstick_on_the_middle_does_not_show_through_a_new_one(face, photo):
    x = np.abs(np.arange(photo.shape[1]) - (face.box.left + face.box.right) / 2) / (face.box.right - face.box.left)
    stained = to_srgb(to_linear(photo) * (1 - (face.matte * (x < 0.2))[..., None] * [0.8, 0.9, 0.8]))
    nude, lips = {"color": "#c98a7d", "finish": "matte", "opacity": 1}, (face.matte > 0.99) & (x < 0.15)
    over, plain = (render(Face.from_landmarks(picture, face.landmarks), nude) for picture in (stained, photo))
    assert delta_e(over[lips], plain[lips]).mean() < 0.4 * delta_e(stained[lips], photo[lips]).mean()
