"""Reading the shade from a product's picture. They are drawn here, with none of lipshade's shading."""

import io

import cv2
import numpy as np
import pytest
from helpers import delta_e
from PIL import Image, ImageColor

import lipshade
from lipshade import Lipstick, fit, swatch
from lipshade.fitting import inverse
from lipshade.fitting.swatch import fit_swatch
from lipshade.photos.read import read_photo

GOLD, SILVER, ROSE_GOLD, BLACK = "#d8b058", "#c8c8cc", "#e0ac94", "#141414"


def pack_shot(shade, sleeve=GOLD, case=BLACK, backdrop="white", turn=0, cap=False, shadow=False, streak=0.6, open=True):
    """As a JPEG, or as a PNG without a `backdrop`. Two backdrops are the top and bottom of a sweep."""
    y, x = np.mgrid[:600, :600].astype(np.float32)
    layer = np.zeros((600, 600, 4), np.float32)

    def cylinder(color, middle, radius, rows, metal, shine, outline=True):
        t = ((x - middle) / radius).clip(-1, 1)
        lit = 0.75 + 0.45 * np.cos(7 * t + 1) if metal else 1.02 - 0.4 * (t + 0.1) ** 4
        colour = np.multiply.outer(lit, ImageColor.getrgb(color))
        colour += (255 - colour) * (shine * np.exp(-(((t + 0.45) / 0.09) ** 2)))[..., None]
        inside = (np.abs(x - middle) < radius) & (rows[0] <= y) & (y < rows[1]) & outline
        layer[inside] = np.dstack([colour.clip(0, 255), np.full_like(x, 255)])[inside]

    if open:
        cylinder(shade, 270, 36, (70, 220), False, streak, y > 90 + 0.7 * (x - 255) + 0.012 * (x - 262) ** 2)
        cylinder(sleeve, 270, 41, (220, 320), True, 0.9)
    cylinder(case, 270, 52, (320 if open else 150, 540), case in (GOLD, SILVER), 0.7)
    if cap:
        cylinder(case, 380, 54, (200, 540), case in (GOLD, SILVER), 0.7)
    layer = cv2.warpAffine(layer, cv2.getRotationMatrix2D((300, 300), turn, 0.9), (600, 600), flags=cv2.INTER_NEAREST)
    if backdrop is None:
        Image.fromarray(np.uint8(layer)).save(file := io.BytesIO(), "PNG")
        return file.getvalue()
    top, bottom = (np.array(ImageColor.getrgb(x)) for x in (backdrop.split() * 2)[:2])
    paper, alpha = top + (bottom - top) * (y / 600)[..., None], layer[..., 3:] / 255
    paper *= 1 - 0.3 * shadow * cv2.GaussianBlur(np.roll(alpha, (8, 22), (0, 1)), (0, 0), 9)[..., None]
    picture = paper + (layer[..., :3] - paper) * alpha + np.random.default_rng(0).normal(0, 1.5, paper.shape)
    Image.fromarray(np.uint8(cv2.GaussianBlur(picture, (0, 0), 0.8).clip(0, 255))).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("shade", "scene"),
    [
        ("#b0172a", {}),
        ("#c98a7d", {"case": "#b01020", "cap": True}),
        ("#c98a7d", {"sleeve": ROSE_GOLD, "case": "#f0b0c0", "streak": 0}),
        ("#3a1420", {"sleeve": SILVER, "cap": True, "shadow": True}),
        ("#7a4234", {"case": GOLD, "backdrop": "#f3d9dc"}),
        ("#c2185b", {"sleeve": SILVER, "case": "#f4f4f4", "turn": 35, "streak": 0.95}),
        ("#e8604c", {"sleeve": BLACK, "backdrop": "#f0f0f0 #a8a8b0", "turn": -90}),
        ("#d98ca0", {"case": SILVER, "backdrop": "#101014", "turn": 160}),
        ("#2f3c8f", {"sleeve": SILVER, "case": "#d04070", "backdrop": None, "cap": True}),
        ("#a01c30", {"case": "#a01c30", "backdrop": "#80b0a8 #508078", "shadow": True}),
    ],
)
def test_the_shade_is_the_bullets_and_not_the_cases(shade, scene):
    assert delta_e(fit_swatch(read_photo(pack_shot(shade, **scene))).color, shade) < 2


@pytest.mark.parametrize("shade", ["#b0172a", "#c98a7d"])
def test_a_bullet_with_a_bright_streak_is_a_gloss_and_one_without_a_matte(shade):
    assert [fit_swatch(read_photo(pack_shot(shade, streak=x))).finish for x in (0, 0.9)] == ["matte", "gloss"]


def test_fit_reads_a_pack_shot_and_refuses_a_closed_one():
    assert delta_e(fit(pack_shot("#b0172a", cap=True)).color, "#b0172a") < 2
    for case in BLACK, "#b01020":
        assert fit_swatch(read_photo(pack_shot("#c98a7d", case=case, open=False))) is None


def test_a_case_that_passes_for_a_face_is_read_but_a_masked_head_is_not(monkeypatch):
    def hidden(_):
        raise lipshade.LipsHiddenError("hidden")

    monkeypatch.setattr(inverse.Face, "from_image", hidden)
    assert delta_e(fit(pack_shot("#b0172a")).color, "#b0172a") < 2
    with pytest.raises(lipshade.LipsHiddenError):
        fit(pack_shot("#825c43", sleeve="#a0c8e8"))


def test_a_translucent_smear_gives_its_colour_and_opacity():
    found = fit_swatch(read_photo(swatch(Lipstick("#9c2f4a", "sheer"), size=300)))
    assert delta_e(found.color, "#9c2f4a") < 4 and found.opacity == pytest.approx(0.35, abs=0.08)
    assert fit_swatch(read_photo(swatch(Lipstick(None, "gloss"), size=300))) is None


def test_a_logo_or_a_shadow_beside_a_smear_is_no_bullet():
    smear = swatch(Lipstick("#9c2f4a"), size=300)
    alpha = smear[..., 3:] / 255
    paper = 250 * (1 - 0.25 * cv2.GaussianBlur(np.roll(alpha, (9, 6), (0, 1)), (0, 0), 4)[..., None])
    picture = np.uint8(paper + (smear[..., :3] - paper) * alpha)
    picture[5:65, 5:65] = np.minimum(250, Image.open(io.BytesIO(pack_shot("#2f3c8f"))).resize((60, 60)))
    assert delta_e(fit_swatch(read_photo(picture)).color, "#9c2f4a") < 3


def side_by_side(*pictures):
    """Pack shots as files, or 600 x 300 arrays."""
    parts = [read_photo(x).pixels[:, 130:430] if isinstance(x, bytes) else x for x in pictures]
    return read_photo(np.hstack(parts))


def blot(shade, radii=(110, 70)):
    return cv2.ellipse(
        np.full((600, 300, 3), 254, np.uint8), (150, 300), radii, 20, 0, 360, ImageColor.getrgb(shade), -1
    )


@pytest.mark.parametrize("shades", [("#b0172a", "#c98a7d"), ("#b0172a", "#5a1a33", "#b0172a")])
def test_lipsticks_in_a_row_are_read_only_if_they_are_one_shade(shades):
    with pytest.raises(lipshade.NoFaceError, match=r"several shades, such as #\w{6} and #\w{6}; crop"):
        fit_swatch(side_by_side(*map(pack_shot, shades)))
    alike = side_by_side(*(pack_shot(shades[0], case=case) for case in (BLACK, GOLD, SILVER)[: len(shades)]))
    assert delta_e(fit_swatch(alike).color, shades[0]) < 2


def test_smears_are_read_only_if_they_are_one_shade():
    with pytest.raises(lipshade.NoFaceError, match="several shades"):
        fit_swatch(side_by_side(blot("#b0172a"), blot("#c98a7d", (60, 40))))
    assert delta_e(fit_swatch(side_by_side(blot("#b0172a"), blot("#b0172a", (60, 40)))).color, "#b0172a") < 1


def test_beside_a_smear_and_badges_the_bullet_is_read_and_a_closed_case_is_refused():
    badges = np.full((600, 300, 3), 254, np.uint8)
    for row, color in (200, (200, 30, 110)), (296, (240, 200, 60)), (392, (240, 200, 60)):
        cv2.circle(badges, (150, row), 50, color, -1)
    assert delta_e(fit_swatch(side_by_side(pack_shot("#7a4234"), blot("#c98a7d"), badges)).color, "#7a4234") < 2
    with pytest.raises(lipshade.NoFaceError, match="collage"):
        fit_swatch(side_by_side(pack_shot("#7a4234", open=False), blot("#c98a7d"), badges))
