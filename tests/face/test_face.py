import dataclasses
import pickle

import cv2
import numpy as np
import pytest
from helpers import BLUE, delta_e, enlarged, lip_colour, overlap

from lipshade import Face, Light, LipsHiddenError, NoFaceError, SettingError, Tracker, render
from lipshade.face.topology import LIP_CURVES


def test_it_is_immutable_and_keeps_its_own_pixels(photo):
    mine = photo.copy()
    face = Face.from_image(mine)
    mine[:] = 0
    assert (render(face, BLUE)[:100] == photo[:100]).all()
    with pytest.raises(dataclasses.FrozenInstanceError):
        face.light = None
    for array in face.matte, face.landmarks, face._photo.pixels:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_it_pickles_after_rendering(face):
    expected = render(face, BLUE)
    assert (render(pickle.loads(pickle.dumps(face)), BLUE) == expected).all()


def test_the_matte_is_soft_and_lies_in_the_box(face, photo):
    assert face.matte.shape == photo.shape[:2]
    assert face.matte[face.box.slices].sum() == pytest.approx(face.matte.sum())
    assert face.matte.max() == 1 and ((face.matte > 0.1) & (face.matte < 0.9)).sum() > 50


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("count", [468, 478])
def test_landmarks_may_be_brought_with_or_without_depth(face, photo, columns, count):
    brought = Face.from_landmarks(photo, face.landmarks[:count, :columns].tolist())
    assert overlap(brought.matte > 0.5, face.matte > 0.5) > 0.95
    assert np.corrcoef(brought.landmarks[:, 2], face.landmarks[:count, 2])[0, 1] > 0.95


def test_bad_landmarks_are_refused(face, photo):
    for points in face.landmarks[:68], face.landmarks * np.nan, np.zeros((468, 3)), "points":
        with pytest.raises(SettingError, match="landmarks"):
            Face.from_landmarks(photo, points)
    with pytest.raises(LipsHiddenError):
        Face.from_landmarks(photo, face.landmarks + np.array([2000, 0, 0]))


def turned(picture):
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((256, 250), 50, 1), (512, 600))


FRAMINGS = {
    "on its side": np.rot90,
    "on its other side": lambda picture: np.rot90(picture, 3),
    "upside down": lambda picture: np.rot90(picture, 2),
    "tilted": turned,
    "mirrored": np.fliplr,
    "tiny in a large frame": lambda picture: cv2.copyMakeBorder(picture, 2000, 400, 300, 3500, cv2.BORDER_CONSTANT),
    "cut by the edge": lambda picture: picture[:, 225:],
    "filling the frame": lambda picture: picture[150:310, 185:345],
    "enlarged": lambda picture: enlarged(picture, 6),
}


@pytest.mark.parametrize("framing", FRAMINGS)
def test_the_same_lips_are_found_however_the_photo_is_framed(face, photo, framing):
    framed = Face.from_image(FRAMINGS[framing](photo))
    assert overlap(framed.matte > 0.5, FRAMINGS[framing](face.matte) > 0.5) > 0.8
    assert delta_e(lip_colour(render(framed, BLUE), framed), lip_colour(render(face, BLUE), face)) < 6


def test_closed_lips_have_no_bare_line_between_them(face):
    x, y = np.rint(face.landmarks[LIP_CURVES[1:3, 2:-2]].mean(0)[:, :2]).astype(int).T
    assert face.matte[y, x].min() > 0.9


def test_teeth_are_left_alone(smile):
    face = Face.from_image(smile)
    ring = np.int32(np.concatenate([face.landmarks[LIP_CURVES[0]], face.landmarks[LIP_CURVES[3, ::-1]]])[:, :2])
    lab = cv2.cvtColor(np.float32(smile / 255), cv2.COLOR_RGB2Lab)
    teeth = (
        cv2.erode(
            cv2.fillPoly(np.zeros(lab.shape[:2], np.uint8), [ring], 1) & (lab[..., 0] > 70) & (lab[..., 1] < 8), None
        )
        > 0
    )
    assert teeth.sum() > 100
    assert face.matte[teeth].mean() < 0.02


@pytest.mark.parametrize("colour", [(20, 20, 20), (220, 150, 120), (40, 160, 70)])
def test_something_in_front_of_the_lips_is_left_alone(face, photo, colour):
    x, y = np.int32(face.landmarks[13, :2])
    bar = cv2.line(np.zeros(photo.shape[:2], np.uint8), (x + 5, y - 20), (x + 30, y + 150), 1, 15)
    matte = Face.from_image(np.where(bar[..., None], np.uint8(colour), photo)).matte
    assert matte[(cv2.erode(bar, None) > 0) & (face.matte > 0.5)].mean() < 0.1
    assert matte[(cv2.dilate(bar, None, iterations=3) == 0) & (face.matte > 0.99)].mean() > 0.8


@pytest.mark.parametrize("colour", [(150, 190, 230), (200, 30, 50), (15, 15, 15)])
def test_a_masked_mouth_is_refused(face, photo, colour):
    masked = cv2.ellipse(photo.copy(), np.int32(face.landmarks[14, :2]), (70, 35), 0, 0, 360, colour, -1)
    with pytest.raises(LipsHiddenError, match="hidden"):
        Face.from_image(masked)


@pytest.mark.parametrize("name", ["coffee", "rocket", "chelsea"])
def test_pictures_of_other_things_have_no_face(name):
    import skimage.data

    for find in Face.from_image, Face.all:
        with pytest.raises(NoFaceError, match="no face"):
            find(getattr(skimage.data, name)())


def test_all_finds_each_face_once_largest_first(photo, smile):
    crowd = np.zeros((1500, 2400, 3), np.uint8)
    for left, picture in (0, enlarged(smile, 0.4)), (400, enlarged(photo, 2.4)), (1800, photo):
        crowd[: picture.shape[0], left : left + picture.shape[1]] = picture
    faces = Face.all(crowd)
    assert [np.searchsorted([400, 1800], face.box.left) for face in faces] == [1, 2, 0]
    assert Face.from_image(crowd).box == faces[0].box


def test_the_mesh_is_one_sheet_with_three_holes_and_finer_on_the_lips(face, photo):
    mesh = face.mesh
    assert mesh.is_winding_consistent and mesh.face_normals[:, 2].mean() > 0.3
    assert mesh.euler_number == 1 - 3  # so refining left no crack
    on_lips = mesh.vertex_attributes["lips"][mesh.faces].all(1)
    assert np.median(mesh.area_faces[on_lips]) < 0.02 * np.median(mesh.area_faces[~on_lips])
    height, width = photo.shape[:2]
    assert mesh.visual.uv[:468] * [width, -height] + [-0.5, height - 0.5] == pytest.approx(face.landmarks[:468, :2])


def test_the_light_is_found_on_the_brighter_side(photo):
    ramp = np.interp(np.arange(photo.shape[1]), (180, 350), (0.4, 1))[:, None]
    from_right, from_left = (Face.from_image(np.uint8(photo * gain)).light for gain in (ramp, 1.4 - ramp))
    assert from_right.directions[0][0] > 0.15 and from_left.directions[0][0] < -0.15


def test_an_estimated_light_is_one_that_a_user_could_give(photo, face):
    tracker = Tracker()
    for light in face.light, [tracker.update(photo) for _ in range(2)][-1].light:
        assert Light(**vars(light)) == light and hash(light)
