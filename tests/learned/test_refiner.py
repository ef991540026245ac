import numpy as np
import pytest
from helpers import BLUE, DISPLAY_P3, needs, needs_pretrained
from PIL import Image

import lipshade
from lipshade import LipshadeError, render
from lipshade.cli import main

torch = needs("torch", "torch")


@pytest.fixture(autouse=True)
def weights():
    needs_pretrained("vgg16")


@pytest.mark.parametrize("scale", [1, 4])
def test_arrays_and_tensors_are_refined_alike(tmp_path, photo, scale):
    """One runs the ONNX file in 8 bits, with OpenCV's and Pillow's filters, and the other runs in torch alone."""
    picture = Image.fromarray(photo).resize(scale * np.array(photo.shape[1::-1]))
    picture.save(tmp_path / "a.jpg", icc_profile=DISPLAY_P3 if scale > 1 else None)
    face, shades = lipshade.Face.from_image(tmp_path / "a.jpg"), [BLUE, {"color": "#d08878", "opacity": 0.3}]
    found, first = (render(face, shades, method=method, crop=True).astype(float) for method in ("refined", "corrected"))
    tensors = [shade | {"opacity": torch.tensor(float(shade["opacity"]))} for shade in shades]
    assert np.abs(found - 255 * render(face, tensors, method="refined", crop=True).numpy()).max() < 1
    assert np.abs(found - first).max() > 4


def test_a_users_weights_win_with_or_without_their_onnx_file(tmp_path, monkeypatch, face):
    from safetensors.torch import save_file

    from lipshade.learned.refiner import Refiner
    from lipshade.training.tasks.refiner import RefinerObjective

    first, shipped = (render(face, BLUE, method=method) for method in ("corrected", "refined"))
    own = Refiner("vgg16").requires_grad_(False)  # as released
    own.end.bias += 0.5
    for name in "released", "trained":
        (tmp_path / name).mkdir()
    settings = {"lipshade_weights": "1", "network": "refiner", "encoder": "vgg16"}
    save_file(own.state_dict(), tmp_path / "released/refiner.safetensors", settings)
    monkeypatch.setattr("lipshade.training.tasks.refiner.ProjectedAdversary", torch.nn.Identity)
    RefinerObjective(own).export(tmp_path / "trained/refiner")
    assert np.array_equal(Refiner.load(tmp_path / "trained/refiner.safetensors").end.bias.detach(), own.end.bias)
    pictures = []
    for name in "released", "trained":
        monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path / name))
        pictures.append(render(face, BLUE, method="refined").astype(int))
        monkeypatch.setattr("lipshade.learned.refiner.refine_array", None)  # the second must not run in torch
    lips = face.matte > 0.95
    assert (pictures[0] - first)[lips].mean() == pytest.approx(255 * Refiner.limit * np.tanh(0.5), abs=4)
    assert np.abs(pictures[0] - pictures[1]).max() <= 1
    monkeypatch.delenv("LIPSHADE_WEIGHTS")
    assert np.array_equal(render(face, BLUE, method="refined"), shipped)


def test_gradients_pass_through_to_the_attributes(face):
    def loss(values):
        attrs = {"color": values[:3], "roughness": values[3], "opacity": values[4]}
        return render(face, attrs, method="refined", crop=True).double().square().sum()

    values = torch.tensor([0.7, 0.2, 0.25, 0.22, 0.5], requires_grad=True)
    loss(values).backward()
    slopes = [
        (loss(values.detach() + step) - loss(values.detach() - step)).item() / 0.008 for step in 0.004 * torch.eye(5)
    ]
    assert values.grad.tolist() == pytest.approx(slopes, rel=0.05)


def test_mouths_are_refined_as_their_faces_are(face):
    mouths, lips = lipshade.Mouths.from_faces(face), face.matte > 0.9
    color = torch.tensor([0.2, 0.2, 0.6], requires_grad=True)
    changes = []
    for subject in mouths, face:
        first, refined = (render(subject, BLUE, method=method) for method in ("corrected", "refined"))
        first, refined = (mouths.paste(x)[0] if subject is mouths else x for x in (first, refined))
        changes.append((refined[lips] - first[lips].astype(float)).ravel())
    assert np.corrcoef(changes)[0, 1] > 0.8
    assert torch.autograd.grad(render(mouths, {"color": color}, method="refined").sum(), color)[0].all()
    with pytest.raises(LipshadeError, match="twice as wide"):
        render(lipshade.Mouths.from_faces(face, (32, 32)), BLUE, method="refined")


def test_its_training_refuses_environment_maps_which_it_would_not_use(tmp_path, photo, capsys):
    Image.fromarray(photo).save(tmp_path / "a.png")
    assert main(["train", "refiner", str(tmp_path), "-o", str(tmp_path / "run"), "--envmaps", str(tmp_path)]) == 1
    assert "no use of --envmaps" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["vgg16", "vgg19"])
def test_the_encoder_is_timms_from_a_folder_too(tmp_path, monkeypatch, name):
    vgg = needs("timm.models.vgg", "eval")
    from safetensors.torch import save_file

    from lipshade.learned.vgg import frozen_vgg

    theirs = vgg.VGG(vgg.cfgs[name], mlp_ratio=0.001)
    save_file(theirs.state_dict(), tmp_path / f"{name}.safetensors")
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    picture, config = torch.rand(1, 3, 16, 32), vgg.default_cfgs[name].default
    normalised = (picture - torch.tensor(config.mean)[:, None, None]) / torch.tensor(config.std)[:, None, None]
    relu4_1 = theirs.features[: {"vgg16": 19, "vgg19": 21}[name]](normalised)
    assert torch.allclose(frozen_vgg.__wrapped__(name, picture.device)(picture)[-1], relu4_1, atol=1e-5)


def test_the_light_encoder_is_the_whole_ones_first_level_and_its_first_three_at_half_the_size():
    from lipshade.learned.vgg import frozen_vgg, levels_of

    picture = torch.rand(1, 3, 16, 32)
    whole, light = (frozen_vgg(name, picture.device) for name in ("vgg16", "vgg16-light"))
    wanted = [whole(picture)[0], *whole(torch.nn.functional.avg_pool2d(picture, 2))[:3]]
    torch.testing.assert_close(light(picture), wanted, atol=1e-4, rtol=1e-4)
    assert [channels for channels, _ in levels_of("vgg16-light")] == [level.shape[1] for level in wanted]


def test_a_failed_download_says_what_to_do(monkeypatch):
    import huggingface_hub

    from lipshade.learned.pretrained import pretrained

    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(LipshadeError, match=r"absent\.safetensors in a folder"):
        pretrained("absent")


def test_spmt_rebuilds_each_region_from_the_same_region_of_the_reference():
    from lipshade.learned.spmt import warped

    mask = torch.zeros(1, 1, 8, 8)
    mask[..., :4, :] = 1
    source, reference = torch.ones(1, 2, 8, 8), torch.cat([1 + mask.flip(2), 2 - mask.flip(2)], 1)
    assert torch.allclose(warped(source, reference, mask, mask.flip(2), 2), reference.flip(2), atol=1e-3)
