"""The picture on the stage: its faces, its close-up, its matte, and the line between before and after."""

import cv2
import numpy as np
import pytest
from helpers import delta_e, lip_colour
from PIL import Image

import lipshade
from lipshade import Face

RED = {"color": "#b0172a"}  # the look that the studio starts with


@pytest.fixture(scope="module")
def both(couple):
    first = Face.from_image(couple)
    return [first, *(face for face in Face.all(couple) if abs(face.box.left - first.box.left) > 100)]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory, photo):
    """The file and the face of a 24 MP photo, in which the face is a twentieth of the height."""
    pixels = np.full((4000, 6000, 3), 120, np.uint8)
    pixels[1700:2300, 2700:3212] = photo
    Image.fromarray(pixels).save(file := tmp_path_factory.mktemp("crowd") / "far.jpg", quality=95, subsampling=0)
    return file, Face.from_image(file)


def test_a_click_chooses_a_face(page, files, both):
    page.open(files / "couple.png")
    page.shows(lipshade.render(both[0], RED))
    page.until(page["everyone"].is_displayed)
    x, y = both[1].landmarks[:, :2].mean(0) / both[1].matte.shape[::-1]
    page.drag(page["view"], (x, y))
    page.shows(second := lipshade.render(both[1], RED))
    saved = page.download("picture")[1]
    assert all(delta_e(lip_colour(saved, face), lip_colour(second, face)) < 1 for face in both)
    page.reload()
    page.shows(second)
    page.click("everyone")
    page.shows(lipshade.render(both, RED))
    page.click("mode-close")
    page.shows(second[page.close_up(1).slices])


def test_the_close_up_of_a_small_face_in_24_mp_has_every_pixel(page, crowd):
    file, face = crowd
    page.open(file)
    page.click("mode-close")
    box = page.close_up()
    assert box.right - box.left < 3 * (face.box.right - face.box.left)
    page.shows(lipshade.render(face, RED)[box.slices])


def test_the_brush_and_the_eraser_mend_the_matte_and_the_downloads_agree(page, files, face, photo):
    page.open(files / "me.png")
    page.click("mode-mend")
    page.until(page["ink"].is_displayed)
    box, lip = page.close_up(), np.unravel_index(cv2.blur(face.matte, (9, 9)).argmax(), face.matte.shape)
    chin = (face.box.bottom + 6, lip[1])

    def at(y, x):
        return (x + 0.5 - box.left) / (box.right - box.left), (y + 0.5 - box.top) / (box.bottom - box.top)

    page.set("size", 0.03)
    page.drag(page["ink"], at(chin[0], chin[1] - 10), at(*chin), at(chin[0], chin[1] + 10))
    page.click("eraser")
    page.drag(page["ink"], at(*lip))
    name, matte = page.download("matte")
    assert name == "me-matte.png" and (face.matte[chin], face.matte[lip]) == (0, 1)
    assert matte[chin].min() > 250 and matte[lip].max() < 5
    far = np.hypot(*(np.indices(face.matte.shape) - np.reshape(lip, (2, 1, 1)))) > 10
    far[chin[0] - 10 :] = False
    assert np.abs(matte[..., 0] - 255 * face.matte)[far].max() <= 1

    mended = lipshade.render(face.with_matte(matte), RED)
    page.shows(mended[box.slices])
    name, layer = page.download("layer")
    laid = Image.alpha_composite(Image.fromarray(photo).convert("RGBA"), Image.fromarray(layer))
    assert name == "me-b0172a-cream-layer.png" and np.abs(np.array(laid)[..., :3] - mended.astype(int)).max() <= 3
    page.click("show-matte")
    page.until(lambda: np.subtract(*page.pixels()[chin[0] - box.top, chin[1] - box.left, 1::-1].astype(int)) > 50)
    page.reload()
    page.click("mode-whole")
    page.shows(mended)
    page.click("mode-mend", "undo", "undo")
    page.shows(lipshade.render(face, RED)[box.slices])


def test_the_line_follows_a_drag_and_the_arrow_keys(page, files, face, photo):
    page.open(files / "me.png")
    page.click("mode-close", "split")
    box = page.close_up()
    before, after = photo[box.slices], lipshade.render(face, RED)[box.slices]
    page.until(lambda: page.pixels().shape == before.shape)

    def place():
        line, view = (page.run("return arguments[0].getBoundingClientRect()", page[x]) for x in ("line", "view"))
        return (line["x"] + line["width"] / 2 - view["x"]) / view["width"]

    for share in 0.4, 0.62:
        page.drag(page["view"], (place(), 0.3), (0.5, 0.4), (share, 0.5))
        page.until(lambda share=share: abs(place() - share) < 0.003)
        column = round(page.run("return parseFloat(line.style.left)") / 100 * before.shape[1])
        page.shows(np.hstack([before[:, :column], after[:, column:]]))
    page["line"].send_keys("\ue014" * 5)  # the right arrow
    assert place() == pytest.approx(0.67, abs=0.003) and page["line"].get_attribute("aria-valuenow") == "67"
