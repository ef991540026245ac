import io

import numpy as np
import pytest
from helpers import BLUE, DISPLAY_P3, as_shown, delta_e, lip_colour, needs, needs_pretrained
from PIL import Image, ImageCms

import lipshade
from lipshade import LipshadeError, render
from lipshade.cli import main

torch = needs("torch", "torch")


@pytest.fixture(autouse=True)
def weights():
    needs_pretrained("vgg16")


def test_it_changes_the_lips_a_little_and_nothing_else(face, photo):
    none, refined = render(face, [BLUE | {"opacity": 0}, BLUE], method="refined")
    first = render(face, BLUE)
    assert np.array_equal(none, photo)
    assert np.array_equal(refined[face.matte == 0], first[face.matte == 0])
    assert (refined != first).any(2)[face.matte > 0.5].mean() > 0.5
    assert delta_e(lip_colour(refined, face), lip_colour(first, face)) < 3
    assert np.abs(next(lipshade.render_each(face, [BLUE], method="refined")) - refined.astype(int)).max() <= 1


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


def test_a_photo_in_another_space_is_refined_alike(tmp_path, face, photo):
    wide = ImageCms.profileToProfile(Image.fromarray(photo), ImageCms.createProfile("sRGB"), io.BytesIO(DISPLAY_P3))
    wide.save(tmp_path / "a.png", icc_profile=DISPLAY_P3)
    lipshade.save(render(tmp_path / "a.png", BLUE, method="refined"), tmp_path / "b.png")
    lips = face.matte > 0.9
    assert delta_e(as_shown(tmp_path / "b.png")[lips], render(face, BLUE, method="refined")[lips]).mean() < 1.5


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
