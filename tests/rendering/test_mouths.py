"""`Mouths` as a container: its crops, its way back into the photo, and its travels."""

import io
import pickle

import cv2
import numpy as np
import pytest
from helpers import BLUE, DISPLAY_P3, as_shown, delta_e, needs
from PIL import Image, ImageCms

import lipshade
from lipshade import Face, Light, Lipstick, Mouths, SettingError, render

torch = needs("torch", "torch")

GLOSS = Lipstick("#2f3c8f", "gloss", opacity=1)


@pytest.fixture(scope="module")
def faces(face, smile):
    return [face, Face.from_image(smile)]


@pytest.fixture(scope="module")
def mouths(faces):
    return Mouths.from_faces(faces)


def same(first, second):
    return torch.equal(render(first, GLOSS), render(second, GLOSS))


def test_fields_are_float32_with_the_channels_last(mouths):
    assert (len(mouths), mouths.size, mouths.light.directions.shape) == (2, (128, 64), (2, 2, 3))
    assert [getattr(mouths, x).shape[3] for x in ("photo", "matte", "normal", "albedo", "shading")] == [3, 1, 3, 3, 1]
    for field in mouths.fields.values():
        assert field.shape[:3] == (2, 64, 128) and field.dtype == torch.float32 and field.isfinite().all()
    assert torch.allclose(mouths.normal.norm(dim=3), torch.tensor(1.0), atol=1e-4)


@pytest.mark.parametrize(("size", "method"), [((256, 128), "corrected"), ((101, 77), "analytic")])
def test_pasted_back_it_is_the_faces_own_render(faces, size, method):
    mouths = Mouths.from_faces(faces, size, method=method)
    for face, picture in zip(faces, mouths.paste(render(mouths, GLOSS))):
        wanted = render(face, GLOSS, method=method)
        assert picture.shape == wanted.shape and picture.dtype == wanted.dtype
        assert delta_e(picture[face.matte > 0], wanted[face.matte > 0]).mean() < 1.5
        picture[face.box.slices] = wanted[face.box.slices]
        assert np.array_equal(picture, wanted)


def test_a_turned_photo_gives_the_same_upright_crop_normals_and_light(face, photo, mouths):
    x, y, depth = face.landmarks.T
    turned = Mouths.from_faces(
        Face.from_landmarks(np.rot90(photo), np.column_stack([y, photo.shape[1] - 1 - x, depth]))
    )
    lips = mouths.matte[0, ..., 0] > 0.9
    assert (turned.photo[0] - mouths.photo[0]).abs().mean() < 0.01
    assert (turned.normal[0] * mouths.normal[0]).sum(2)[lips].mean() > 0.98
    assert torch.cosine_similarity(turned.light.directions[0], mouths.light.directions[0]).min() > 0.98
    assert (render(turned, GLOSS)[0] - render(mouths, GLOSS)[0]).abs()[lips].mean() < 0.02


def test_the_affines_lead_from_each_photo_to_its_crop(photo, mouths):
    assert (
        np.abs(cv2.warpAffine(photo, mouths.affines[0], mouths.size) - (255 * mouths.photo[0]).round().numpy()).max()
        <= 1
    )


def test_a_matte_that_reaches_past_the_lips_fits_the_crop(face):
    matte = np.maximum(face.matte, np.roll(face.matte, 40, 1))
    mouths = Mouths.from_faces(wide := face.with_matte(matte), (192, 96))
    (picture,) = mouths.paste(render(mouths, GLOSS))
    assert delta_e(picture[matte > 0.9], render(wide, GLOSS)[matte > 0.9]).mean() < 2


def test_another_space_is_cropped_as_srgb_and_pasted_as_its_own(tmp_path, face, photo, mouths):
    wide = ImageCms.profileToProfile(Image.fromarray(photo), ImageCms.createProfile("sRGB"), io.BytesIO(DISPLAY_P3))
    wide.save(tmp_path / "a.png", icc_profile=DISPLAY_P3)
    other = Mouths.from_faces([Face.from_landmarks(tmp_path / "a.png", face.landmarks)])
    assert (other.photo[0] - mouths.photo[0]).abs().mean() < 0.004
    assert np.array_equal(other.paste(other.photo)[0], wide)
    lipshade.save(other.paste(render(other, BLUE))[0], tmp_path / "b.png")
    assert delta_e(as_shown(tmp_path / "b.png")[face.matte > 0.9], render(face, BLUE)[face.matte > 0.9]).mean() < 1.5


@pytest.mark.parametrize("white", [np.uint16(65535), np.float32(1)])
def test_depth_and_alpha_survive_pasting(face, photo, white):
    pixels = (np.dstack([photo, photo[..., 0]]) / 255 * white).astype(white.dtype)
    mouths = Mouths.from_faces(Face.from_landmarks(pixels, face.landmarks))
    assert np.array_equal(mouths.paste(mouths.photo)[0], pixels)
    (picture,) = mouths.paste(render(mouths, BLUE))
    assert picture.dtype == pixels.dtype and np.array_equal(picture[..., 3], pixels[..., 3])
    assert (picture != pixels).any(2)[face.matte > 0.5].all()


def test_the_matte_says_where_the_lipstick_goes_and_the_photo_shows_elsewhere(mouths):
    photo, matte = torch.rand_like(mouths.photo), torch.zeros_like(mouths.matte)
    matte[:, :4] = 1  # above the lips
    picture = render(mouths.replace(photo=photo, matte=matte), GLOSS)
    assert torch.equal(picture[:, 4:], photo[:, 4:])
    assert (picture[:, :4, :, 2] > picture[:, :4, :, 0]).all()


def test_mouths_of_ones_own_show_a_shades_colour_under_even_light():
    colors = torch.rand(2, 3, 5, 3, generator=torch.manual_seed(0))
    picture = render(Mouths(torch.full((2, 3, 5, 3), 0.5)), {"color": colors, "opacity": 1})
    assert torch.allclose(picture, colors, atol=1.5 / 255)


def test_indexing_gives_batches_that_keep_their_photos(mouths, smile):
    whole = render(mouths, GLOSS)
    for index, items in (-1, [1]), (slice(1), [0]), ([1, 0, 1], [1, 0, 1]), (torch.tensor([False, True]), [1]):
        assert torch.equal(render(mouths[index], GLOSS), whole[items])
    assert np.array_equal(mouths[1].paste(mouths[1].photo)[0], smile)
    assert [len(item) for item in mouths] == [1, 1]


@pytest.mark.parametrize(("workers", "start"), [(0, None), (2, "fork"), (2, "forkserver"), (1, "spawn")])
def test_a_data_loader_collates_them(mouths, smile, workers, start):
    items = [{"mouths": mouths[n % 2], "number": n} for n in range(5)]
    batches = list(torch.utils.data.DataLoader(items, batch_size=3, num_workers=workers, multiprocessing_context=start))
    assert [len(batch["mouths"]) for batch in batches] == [3, 2]
    for batch in batches:
        assert same(batch["mouths"], mouths[batch["number"] % 2])
    assert np.array_equal(batches[1]["mouths"].paste(batches[1]["mouths"].photo)[0], smile)


def test_a_pickle_holds_only_its_own_items_and_photos_only_if_asked(faces):
    light = Mouths.from_faces(faces, keep_photos=False)
    stored = pickle.dumps(light[1])
    assert same(pickle.loads(stored), light[1])
    assert len(stored) < 1.02 * sum(4 * field.numel() for field in light[1].fields.values())
    with pytest.raises(SettingError, match="keep_photos"):
        light.paste(light.photo)


def test_bad_requests_are_refused(faces, mouths):
    collate = torch.utils.data.default_collate
    for request, message in [
        (lambda: Mouths.from_faces([]), "empty"),
        (lambda: Mouths.from_faces(faces, 128), "width and a height"),
        (lambda: Mouths.from_faces(faces, (128, 0)), "whole number"),
        (lambda: Mouths.from_faces(faces, method="tiny"), "choose from analytic"),
        (lambda: Mouths(faces), "from_faces"),
        (lambda: mouths.replace(normals=mouths.normal), "did you mean 'normal'"),
        (lambda: mouths.replace(matte=mouths.matte[..., 0]), r"\(2, 64, 128, 1\)"),
        (lambda: mouths.replace(photo=mouths.photo.byte()), "floats"),
        (lambda: mouths.replace(photo=mouths.photo.to("meta")), "is on meta"),
        (lambda: mouths.replace(light=Light(exposure=torch.ones(3))), "batch of 3"),
        (lambda: mouths.to(torch.float16), "float32"),
        (lambda: mouths[:, 3], "by item"),
        (lambda: mouths[2:], "no mouths"),
        (lambda: mouths.paste(mouths.photo.permute(0, 3, 1, 2)), r"\(2, 64, 128, 3\)"),
        (lambda: mouths.paste(mouths.photo * torch.nan), "finite"),
        (lambda: collate([mouths, Mouths.from_faces(faces, (64, 32))]), "one size"),
    ]:
        with pytest.raises(SettingError, match=message):
            request()
    with pytest.raises(lipshade.LipshadeError, match="more than is free"):
        Mouths.from_faces(faces * 5000, (4096, 4096))
