import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data
from helpers import DISPLAY_P3, as_shown, delta_e, enlarged, lip_colour, python
from PIL import Image, ImageCms

import lipshade
from lipshade import Face, LipshadeError, Lipstick, NoFaceError, SettingError, render
from lipshade.face.topology import EYES
from lipshade.networks.runner import weights_path

RED = Lipstick("#a81a2c")


def tiny(source, attrs=RED, **options):
    return render(source, attrs, method="tiny", **options)


def off_the_mouth(result, face):
    changed = (result != face._photo.pixels).any(2)
    changed[face.box.slices] = False
    return changed.sum()


@pytest.mark.parametrize("lipstick", [RED, Lipstick("#5a1a33", "matte", opacity=1), Lipstick("#e07a6c", "sheer")])
@pytest.mark.parametrize("factor", [0.5, 1, 3])
def test_it_follows_its_teacher_at_any_size(smile, lipstick, factor):
    face = Face.from_image(enlarged(smile, factor))
    result, truth = tiny(face._photo.pixels, lipstick), render(face, lipstick)
    assert delta_e(lip_colour(result, face), lip_colour(truth, face)) < 3.5
    assert not off_the_mouth(result, face)


@pytest.mark.parametrize(
    ("lipstick", "without"),
    [
        (Lipstick("#2f3c8f", tint=1), {"tint": 0}),
        (Lipstick("#b0172a", "matte", coat=1), {"coat": 0}),
        (Lipstick("#b08030", metallic=1), {"metallic": 0}),
        (Lipstick("#e07a6c", liner="#401010"), {"liner": None}),
        (Lipstick("#e07a6c", center="#401010"), {"center": None}),
        (Lipstick("#5a1a33", roughness=0.1), {"roughness": 0.7}),
        (Lipstick(None), {"opacity": 0}),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_each_attribute_changes_the_lips_as_it_does_for_the_teacher(face, smile, lipstick, without):
    both = [lipstick, replace(lipstick, **without)]
    for each in face, Face.from_image(smile):
        ours, truth = (
            np.diff(x(each, both)[:, each.matte > 0.5].astype(float), axis=0).ravel() for x in (tiny, render)
        )
        assert ours @ truth > 0.4 * np.linalg.norm(ours) * np.linalg.norm(truth) > 0


def test_shimmer_sparkles(face):
    pictures = tiny(face, [RED, replace(RED, shimmer=1)]).astype(np.float32)
    plain, shimmer = ((x - cv2.medianBlur(x, 5))[face.matte > 0.95].max(1) > 25 for x in pictures)
    assert shimmer.sum() > 2 * plain.sum() + 10


@pytest.mark.parametrize("framing", ["in a corner", "cut by the frame", "small"])
def test_a_face_need_not_be_centred_whole_or_large(face, photo, framing):
    margins = {"in a corner": (500, 0, 0, 700), "cut by the frame": (0,) * 4, "small": (1200, 600, 900, 1700)}[framing]
    picture, truth, lips = (
        cv2.copyMakeBorder(x, *margins, cv2.BORDER_REPLICATE) for x in (photo, render(face, RED), face.matte)
    )
    part = np.s_[175:, 215:] if framing == "cut by the frame" else np.s_[:]
    result, core = tiny(picture[part]), lips[part] > 0.95
    assert delta_e(np.median(result[core], 0), np.median(truth[part][core], 0)) < 7


def test_what_covers_the_lips_stays_unpainted(face, photo):
    middle = (face.box.left + face.box.right) // 2
    covered = cv2.rectangle(photo.copy(), (middle + 4, 235), (middle + 90, 330), (70, 110, 160), -1)
    change = np.abs(tiny(covered).astype(int) - covered).max(2)
    assert change[:, middle + 8 :].max() < 8 and change[:, : middle - 4].max() > 30


@pytest.mark.parametrize("name", ["coffee", "chelsea", "rocket", "colorwheel"])
def test_a_picture_without_lips_is_refused(name):
    with pytest.raises(NoFaceError, match="no lips"):
        tiny(getattr(skimage.data, name)())


def test_only_the_largest_face_is_painted_unless_faces_are_given(couple):
    for source, count in (couple, 1), (Face.all(couple), 2):
        assert sum(half.any() for half in np.hsplit(tiny(source) != couple, 2)) == count


def test_a_face_gives_crops_stacks_and_untouched_pixels_at_opacity_zero(face, photo):
    shades = [RED, Lipstick("blue", opacity=0)]
    whole, crops = tiny(face, shades), tiny(face, shades, crop=True)
    assert np.array_equal(whole[0][face.box.slices], crops[0]) and not off_the_mouth(whole[0], face)
    assert np.array_equal(whole[1], photo) and not np.array_equal(whole[0], photo)
    assert np.array_equal(next(lipshade.render_each(photo, shades, method="tiny")), tiny(photo))


def test_depth_and_alpha_are_kept(photo):
    result = tiny(np.dstack([photo, photo[..., 0]]).astype(np.uint16) * 257)
    assert np.array_equal(result[..., 3] // 257, photo[..., 0])
    assert np.abs(result[..., :3] / 257 - tiny(photo)).mean() < 0.02


def test_a_wide_gamut_photo_shows_the_same_shade(tmp_path, face, photo):
    wide = ImageCms.profileToProfile(Image.fromarray(photo), ImageCms.createProfile("sRGB"), io.BytesIO(DISPLAY_P3))
    wide.save(tmp_path / "wide.png", icc_profile=DISPLAY_P3)
    # From the same landmarks, so that both get the same close-up.
    lipshade.save(tiny(Face.from_landmarks(tmp_path / "wide.png", face.landmarks)), tmp_path / "out.png")
    assert delta_e(lip_colour(as_shown(tmp_path / "out.png"), face), lip_colour(tiny(face), face)) < 1


@pytest.mark.parametrize(
    ("attrs", "options", "message"),
    [
        (RED, {"light": lipshade.Light([(0, 0, 1)])}, "no light"),
        (RED, {"crop": True}, "give it a Face"),
    ],
)
def test_it_refuses_what_it_cannot_do(photo, attrs, options, message):
    with pytest.raises(SettingError, match=message):
        tiny(photo, attrs, **options)


def test_the_command_loads_neither_mediapipe_nor_torch(tmp_path, photo):
    Image.fromarray(photo).save(tmp_path / "me.png")
    command = "render", "me.png", "--color", RED.color, "--method", "tiny", "-o", "out.png"
    done = python("-X", "importtime", "-m", "lipshade", *command, cwd=tmp_path)
    assert np.array_equal(as_shown(tmp_path / "out.png"), tiny(photo))
    assert " cv2" in done.stderr and not any(f" {name}\n" in done.stderr for name in ("mediapipe", "torch", "drjit"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda graph: graph[:-2000], "cut short"),
        (lambda graph: graph[:-1] + b"3", "format 3; upgrade"),
        (lambda graph: graph[5000:].replace(b"_lipstick", b"_nonsense"), "damaged"),
        (lambda graph: graph, "needs a lipstick"),
    ],
)
@pytest.mark.parametrize("name", ["tiny.onnx", "tiny_mouth.onnx"])
def test_a_file_that_is_no_usable_look_is_refused(tmp_path, photo, name, damage, message):
    render(photo, RED, method="tiny")  # the shipped graph must not remember this lipstick
    (tmp_path / "look.onnx").write_bytes(damage(weights_path(name).read_bytes()))
    with pytest.raises(LipshadeError, match=message):
        lipshade.apply_look(photo, tmp_path / "look.onnx")


@pytest.mark.parametrize("name", ["plum-1.onnx", "plum-2.onnx"])
def test_a_look_of_either_format_paints_its_shade(looks, face, photo, name):
    truth = render(face, Lipstick("#5a1a33", opacity=1))
    assert delta_e(lip_colour(lipshade.apply_look(photo, looks / name), face), lip_colour(truth, face)) < 6


def test_a_close_up_of_the_eyes_is_refused(photo, smile):
    for picture in photo, smile:
        eyes = Face.from_image(picture).landmarks[EYES, :2]
        for points, margin in (eyes[0], 1.0), (eyes[1], 1.0), (np.vstack(eyes), 0.25):
            reach = margin * np.ptp(points[:, 0])
            (left, top), (right, bottom) = np.int32([points.min(0) - reach, points.max(0) + reach * np.array([1, 0.6])])
            with pytest.raises(lipshade.NoFaceError):
                tiny(picture[top:bottom, left:right])
