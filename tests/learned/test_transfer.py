"""The warp between mouths, the pseudo-pairs made with it, and the two networks that learn from them."""

import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import BLUE, needs, needs_pretrained
from PIL import Image
from skimage.exposure import match_histograms

import lipshade
from lipshade.cli import main

torch = needs("torch", "torch")

from lipshade.learned.crop import SIZE, MouthCrop  # noqa: E402
from lipshade.learned.layout import LaidOut, bands, layout_of, plain_layout, warp  # noqa: E402
from lipshade.learned.spmt import Spmt  # noqa: E402
from lipshade.learned.ssat import Ssat, carried, parsing  # noqa: E402
from lipshade.training.data.painted import Crop  # noqa: E402
from lipshade.training.data.pseudo_pairs import histogram_matched, warped_onto  # noqa: E402


def laid_out(face):
    crop = MouthCrop(face)
    return LaidOut(crop.photo, crop.matte, torch.from_numpy(layout_of(face))[None])


@pytest.fixture(scope="module")
def mouths(face, smile):
    """A closed one and an open one."""
    return laid_out(face), laid_out(lipshade.Face.from_image(smile))


def test_a_warp_takes_each_point_of_one_layout_to_the_same_point_of_another(mouths):
    old, new = mouths[1].layout, torch.from_numpy(plain_layout())[None]
    places = torch.stack(torch.meshgrid(*map(torch.arange, SIZE), indexing="xy"))[None].float()
    assert torch.allclose(warp(places, old, old), places, atol=1e-3)
    came_from = warp(places, old, new)[0].permute(1, 2, 0).numpy()
    (x, *ys), (old_x, *old_ys) = new[0, :, 3:-3].numpy(), old[0, :, 3:-3].numpy()
    for y, old_y in zip(ys[1:-1], old_ys[1:-1]):
        found = cv2.remap(came_from, x[None], y[None], cv2.INTER_LINEAR)[0]
        assert found == pytest.approx(np.column_stack([old_x, old_y]), abs=1.5)  # pixels straddle the warp's bends


def test_the_bands_share_out_each_pixel_and_two_of_them_are_the_lips(mouths):
    for mouth in mouths:
        shares = bands(mouth.layout)
        assert shares.min() >= 0 and torch.allclose(shares.sum(1), torch.ones(1), atol=1e-4)
        lips, matte = shares[0, 1] + shares[0, 3] > 0.5, mouth.matte[0, 0] > 0.5
        assert (lips & matte).sum() > 0.7 * (lips | matte).sum()


def test_landmarks_that_cross_or_coincide_still_give_a_warp(face):
    scrambled = np.random.default_rng(0).permutation(face.landmarks)
    for landmarks in scrambled, 0 * scrambled:
        layout = torch.from_numpy(layout_of(replace(face, landmarks=landmarks)))[None]
        assert (layout[0, 0].diff() > 0).all() and (layout[0, 1:].diff(dim=0) > 0).all()
        assert warp(torch.ones(1, 1, *SIZE[::-1]), layout, layout).isfinite().all()


def test_histogram_matching_agrees_with_scikit_images(mouths):
    bare, reference = (Crop(*(x[0].numpy() for x in mouth)) for mouth in mouths)
    lips, others = (crop.matte[0] > 0.5 for crop in (bare, reference))
    expected = match_histograms(bare.photo[:, lips], reference.photo[:, others], channel_axis=0)
    errors = np.abs(histogram_matched(bare, reference)[:, lips] - expected)
    assert np.median(errors) < 1 / 255 and errors.mean() < 2 / 255


def test_a_warped_pseudo_pair_keeps_each_lips_colour_on_that_lip_and_takes_no_teeth(mouths):
    bare, reference = (Crop(*(x[0].numpy() for x in mouth)) for mouth in mouths)
    upper, lower = bands(mouths[1].layout)[0, :2].sum(0).numpy(), bands(mouths[1].layout)[0, 3:].sum(0).numpy()
    two_toned = np.where(reference.matte > 0.5, np.float32([upper, 0 * upper, lower]), np.float32(1))
    made, own = warped_onto(bare, reference._replace(photo=two_toned)), bands(mouths[0].layout)[0].numpy()
    for band, colour in (1, [1, 0, 0]), (3, [0, 0, 1]):
        assert made[:, (own[band] > 0.99) & (bare.matte[0] > 0.99)].mean(1) == pytest.approx(colour, abs=0.15)
    assert np.array_equal(made[:, bare.matte[0] == 0], bare.photo[:, bare.matte[0] == 0])


@torch.no_grad()
def test_the_shipped_ssat_finds_lips_in_lips_and_treats_both_mouths_alike(mouths):
    network, both = Ssat.load(), mouths[0].joined(mouths[1])
    residuals, correspondence = network.swapped(both)
    lips = parsing(both)[:, :1]
    assert carried(lips, correspondence)[lips > 0.9].mean() > 0.8 > 0.5 > lips.mean()
    assert torch.allclose(network(*mouths[::-1])[0], residuals[1:], atol=1e-4)


@pytest.mark.parametrize(("name", "label"), [("cpm", "LAM + CPM"), ("ssat", "LAM + SSAT")])
def test_a_short_run_learns_and_its_weights_are_used(tmp_path, monkeypatch, face, photo, smile, name, label):
    from lipshade.training import loop

    (photos := tmp_path / "photos").mkdir()
    for file, pixels in {"a.png": photo, "b.png": smile}.items():
        Image.fromarray(pixels).save(photos / file)
    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY", 30)
    monkeypatch.setattr("lipshade.training.optimizer._WARM_UP", 5)
    shipped = lipshade.baselines.BASELINES[label](face, BLUE)
    assert main(["train", name, str(photos), "-o", str(tmp_path), "--steps=60", "--batch=2"]) == 0
    with (tmp_path / f"{name}-curves.csv").open(encoding="utf-8-sig") as file:
        early, late = csv.DictReader(file)
    assert all(float(late[loss]) < 0.8 * float(early[loss]) for loss in ("cos", "removal"))
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    made = lipshade.baselines.BASELINES[label](face, BLUE)
    assert not np.array_equal(made, shipped) and not np.array_equal(made, photo)


@torch.no_grad()
def test_spmt_takes_its_finest_condition_from_the_references_lips_alone(mouths, tmp_path):
    needs_pretrained("vgg16")
    (photo, matte, _), hard = mouths[0], (mouths[0].matte > 0.5).float()
    near = torch.nn.functional.max_pool2d(hard, 3, 1, 1)  # the first layer reaches one pixel
    for sees, alike in ("lips", True), ("all", False):
        network = Spmt.load(Spmt(sees=sees).save(tmp_path / "spmt.safetensors"))
        plain, masked = (network.conditions(photo, matte, x, hard)[0] for x in (photo, photo * near))
        assert torch.allclose(plain, masked, atol=1e-4) == alike
