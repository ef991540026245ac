import cv2
import numpy as np
import pytest
from helpers import enlarged, overlap
from skimage.color import rgb2lab

from lipshade import Face, Lipstick, render
from lipshade.face.topology import LIP_CURVES, fill_between, lip_curves


def test_lips_in_a_band_of_shadow_are_still_lips(face, photo):
    band = np.abs(np.arange(photo.shape[1]) - face.landmarks[82, 0]) < 7
    shaded = np.uint8(photo * (1 - 0.47 * cv2.GaussianBlur(np.float32(band)[None], (0, 0), 1))[..., None])
    assert Face.from_image(shaded).matte[(face.matte > 0.99) & band].mean() > 0.9


@pytest.mark.parametrize(("shade", "skin"), [("#10d030", 1), ("#15151a", 1), ("#e0b0a0", 0.45)])
def test_lips_are_found_under_any_lipstick(face, photo, shade, skin):
    worn = render(face, Lipstick(shade, "gloss", opacity=1))
    picture = np.uint8(worn * (skin + (1 - skin) * face.matte[..., None]))
    assert overlap(Face.from_image(picture).matte > 0.5, face.matte > 0.5) > 0.85


def test_the_dark_corners_of_a_smile_are_left_alone(smile):
    picture = enlarged(smile, 2)
    landmarks = Face.from_image(picture).landmarks
    opening = fill_between(*lip_curves(landmarks)[1:3], picture.shape[1::-1])
    x = landmarks[LIP_CURVES[1], 0]
    corners = opening * (np.abs(np.arange(picture.shape[1]) - x.mean()) > 0.3 * np.ptp(x))
    dark = np.uint8(picture * (1 - corners[..., None]) + corners[..., None] * [30, 12, 12])
    assert Face.from_image(dark).matte[cv2.erode(corners, np.ones((3, 3))) > 0.99].mean() < 0.1


def test_old_lipstick_is_covered_to_its_edge(photo):
    bare = Face.from_image(enlarged(photo, 2))
    old, new = render(bare, Lipstick("#b0172a", "matte", opacity=1)), Lipstick("#c98a7d", "matte", opacity=1)
    edge = (bare.matte > 0.3) & (bare.matte < 0.9)
    before, after, wanted = (rgb2lab(x[edge])[:, 1] for x in (old, render(old, new), render(bare, new)))
    assert (after - wanted).clip(0).mean() < 0.2 * (before - wanted).mean()  # the old red that is left


def test_on_a_large_smile_the_lower_lip_ends_sharply_at_the_teeth(smile):
    picture = enlarged(smile, 6)
    soft = Face.from_image(picture)
    x, y = np.rint(soft.landmarks[14, :2]).astype(int)  # the middle of the lower lip's inner edge
    columns = slice(x - 25, x + 25)
    edge = y - 30 + np.argmax(soft.matte[y - 30 :, x] > 0.5)
    picture[edge - 25 : edge, columns], picture[edge : edge + 25, columns] = (235, 228, 215), (190, 100, 105)
    pores = np.random.default_rng(0).normal(0, 10, (*picture.shape[:2], 1)).repeat(3, 2)
    face = Face.from_landmarks(cv2.add(picture, pores, dtype=cv2.CV_8U), soft.landmarks)
    matte = face.matte[edge - 12 : edge + 12, x - 8 : x + 8].mean(1)
    assert matte[:12].max() < 0.1 and matte[14:].min() > 0.9


@pytest.mark.parametrize("widths", [0.42, 0.55])
def test_a_lower_lip_that_drops_far_below_its_landmarks_is_found(smile, widths):
    face = Face.from_image(smile)
    x, y = face.landmarks[LIP_CURVES[2], :2].T
    drop, middle = int(widths * np.ptp(x)), int(y.max()) - 3
    # The rows just above the lower lip are drawn out, as if the jaw had dropped.
    rows = np.interp(
        np.arange(len(smile)), [0, middle - 6, middle + drop, len(smile)], [0, middle - 6, middle, len(smile) - drop]
    )
    picture, matte = smile[np.rint(rows).astype(int)], face.matte[np.rint(rows).astype(int)]
    found, lower = Face.from_landmarks(picture, face.landmarks).matte, np.s_[middle + drop :]
    assert overlap(found[lower] > 0.5, matte[lower] > 0.5) > 0.75
