"""A lipstick belongs to its photo: it takes the photo's blur, black and grade."""

import cv2
import numpy as np
import pytest
from helpers import BLUE, delta_e, enlarged, lip_colour, to_linear, to_srgb
from skimage.color import rgb2lab

from lipshade import Face, render
from lipshade.face.topology import LIP_CURVES, NOSE_TIP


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


@pytest.mark.parametrize(("shaded", "least", "most"), [("mouth", 0.2, 0.6), ("brow", 0.7, 1.4)])
def test_a_shadow_dims_the_lipstick_only_if_it_falls_on_the_mouth(face, photo, shaded, least, most):
    below_nose = 0.5 + 0.5 * np.tanh((np.arange(len(photo)) - face.landmarks[NOSE_TIP, 1]) / 4)
    shadow = 1 - 0.65 * (below_nose if shaded == "mouth" else 1 - below_nose)
    picture, plum = to_srgb(to_linear(photo) * shadow[:, None, None]), BLUE | {"color": "#7a4050"}
    before, after = (to_linear(lip_colour(render(x, plum), face)) for x in (photo, picture))
    assert least < after.sum() / before.sum() < most


def test_a_blue_shadow_on_the_mouth_cools_the_lipstick(face, photo):
    below_nose = 0.5 + 0.5 * np.tanh((np.arange(len(photo)) - face.landmarks[NOSE_TIP, 1]) / 4)
    skylight = np.array([0.26, 0.33, 0.42])
    shaded = Face.from_image(to_srgb(to_linear(photo) * (1 - below_nose[:, None, None] * (1 - skylight))))
    red, _, blue = np.log(shaded.light.illuminant / face.light.illuminant)
    assert blue - red > 0.4 * np.log(skylight[2] / skylight[0])


def test_a_matte_over_a_glint_is_a_lighter_spot_of_the_same_hue(face, photo):
    lower = (face.matte > 0.99) & (np.arange(len(photo))[:, None] > face.landmarks[14, 1])
    y, x = np.indices(lower.shape) - np.argwhere(lower).mean(0)[:, None, None]
    away = np.hypot(x / 7, y / 2)
    wet = to_srgb(to_linear(photo) + 0.5 * np.exp(-(away**2))[..., None])
    lab = rgb2lab(
        render(Face.from_landmarks(wet, face.landmarks), {"color": "#c8402c", "finish": "matte", "opacity": 1})
    )
    spot, around = (lab[lower & where].mean(0) for where in (away < 0.6, (away > 2) & (away < 3)))
    assert spot[0] > around[0] and abs(np.angle(complex(*spot[1:]) / complex(*around[1:]), deg=True)) < 8


def test_lips_keep_their_form_however_far_a_camera_has_compressed_them(face, photo):
    def form(exposure):
        picture = to_srgb(1 - np.exp(-exposure * to_linear(photo)))
        return np.log(to_linear(render(Face.from_landmarks(picture, face.landmarks), BLUE)[core])[:, 2]).std()

    core = cv2.erode(np.uint8(face.matte > 0.99), None) > 0
    assert form(4) == pytest.approx(form(0.5), rel=0.2)


def opening_of(face):
    return np.int32(face.landmarks[[*LIP_CURVES[1], *LIP_CURVES[2, ::-1]], :2])


def test_colour_does_not_bleed_onto_the_teeth_of_a_soft_photo(smile):
    soft = cv2.GaussianBlur(enlarged(smile, 3), (0, 0), 2)
    face = Face.from_image(soft)
    opening = cv2.fillPoly(np.zeros(soft.shape[:2], np.uint8), [opening_of(face)], 1)
    teeth = (opening > 0) & (cv2.dilate(face.matte, None) < 0.01)
    assert teeth.sum() > 100 and delta_e(render(face, BLUE)[teeth], soft[teeth]).max() < 2


def test_taking_a_lipstick_off_draws_no_pale_line_in_the_dark_corners_of_a_smile(smile):
    bare = Face.from_image(large := enlarged(smile, 3))
    inside = cv2.fillPoly(np.zeros(large.shape[:2], np.uint8), [opening_of(bare)], 1) * (1 - bare.matte)
    left, right = bare.landmarks[LIP_CURVES[1, [0, -1]], 0]
    corners = inside * (np.abs(np.arange(large.shape[1]) - (left + right) / 2) > 0.3 * (right - left))
    dark = np.uint8(large * (1 - 0.9 * corners[..., None]))
    worn = render(Face.from_landmarks(dark, bare.landmarks), {"color": "#c8107c", "opacity": 1})
    result = render(Face.from_landmarks(worn, bare.landmarks), {"color": "#301820", "finish": "matte", "opacity": 1})
    assert (rgb2lab(result) - rgb2lab(dark))[corners > 0.6, 0].max() < 8
