from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import as_shown, needs, needs_pretrained
from PIL import Image

import lipshade
from lipshade import Face, Lipstick, SettingError
from lipshade.cli import main

torch = needs("torch", "torch")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, photo, smile, made_up):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lipshade.training.tasks.distillation.framing.BACKDROPS", 4)
    for name, pixels in {"closed": photo, "open": smile}.items():
        lipshade.save(pixels, f"look/bare/{name}.png")
        lipshade.save(made_up(Face.from_image(pixels)), f"look/worn/{name}.png")
    return tmp_path


def test_onnx_agrees_with_torch_and_the_network_is_small(photo):
    from lipshade.learned.tiny import TinyNet
    from lipshade.tiny.face_pass import OUTPUTS, condition
    from lipshade.tiny.network import shipped

    network, crop, lipstick = TinyNet.load(), photo[100:356, 130:386], Lipstick("#b0172a", "gloss")
    inputs = torch.tensor(crop).permute(2, 0, 1)[None] / 255, torch.tensor(condition(lipstick))[None]
    residual, lips, _ = (output[0].detach().numpy() for output in network(*inputs))
    found = shipped("tiny").run({name: x[0].numpy() for name, x in zip(("photo", "lipstick"), inputs)}, OUTPUTS)
    assert np.abs(found[0] - residual).max() < 1e-4 < np.abs(residual).max()
    assert np.abs(found[1] - lips).max() < 1e-4
    assert 70_000 < sum(weight.numel() for weight in network.parameters()) < 90_000


def test_sobel_is_opencvs():
    from lipshade.training.tasks.distillation.objective import sobel

    field = np.random.default_rng(0).random((9, 12))
    expected = sum(np.abs(cv2.Sobel(field, -1, *order)) for order in ((1, 0), (0, 1)))[1:-1, 1:-1] / 8
    assert sobel(torch.tensor(field)).numpy() == pytest.approx(expected)


def test_a_lipstick_needs_no_training_and_reaches_every_face(couple, photo):
    Image.fromarray(couple).save("us.png")
    assert main(["distill", "--color", "#5a1a33", "--finish", "metallic", "-o", "plum.onnx"]) == 0
    assert main(["apply", "us.png", "plum.onnx", "-o", "out.png"]) == 0
    assert all(half.any() for half in np.hsplit(as_shown("out.png") != couple, 2))
    expected = lipshade.render(photo, Lipstick("#5a1a33", "metallic"), method="tiny")
    assert np.abs(lipshade.apply_look(photo, "plum.onnx") - expected.astype(int)).max() <= 1


@pytest.mark.parametrize("source", ["--pairs look", "--examples look --portraits look/bare"])
def test_whole_face_makeup_is_learned(folder, face, photo, made_up, monkeypatch, source):
    monkeypatch.setattr("lipshade.training.tasks.distillation.distill._PAIRS", 8)
    monkeypatch.setattr("lipshade.training.optimizer._WARM_UP", 5)
    assert main(["distill", *source.split(), "--steps=70", "-o", "look.onnx"]) == 0
    result, truth = lipshade.apply_look(photo, "look.onnx"), made_up(face)
    after, before = (np.square(x - truth.astype(float))[face.matte == 0].sum() for x in (result, photo))
    assert after < 0.9 * before
    assert sorted(path.name for path in folder.iterdir()) == ["look", "look.onnx"]


def test_every_loss_of_the_paper_reaches_the_network():
    needs_pretrained("vgg16")
    from lipshade.learned.tiny import TinyNet
    from lipshade.training.loop import draw_batch
    from lipshade.training.task import Task
    from lipshade.training.tasks.distillation import distill, framing, objective
    from lipshade.training.tasks.distillation import training_sets as lessons

    recipe = distill.RECIPES["paper"]._replace(encoder="vgg16")
    losses = objective.TinyObjective(TinyNet.load(), recipe, ())
    frames = framing.Frames(lessons.given_set("look").draw, 128)
    found = losses(*draw_batch(Task("look", None, frames, recipe), [0], 2))
    for name in "l1", "sobel", "perceptual", "adversarial":
        assert torch.autograd.grad(found[name], losses.network.head.weight, retain_graph=True)[0].any(), name
    found["discriminator"].backward()
    assert losses.network.head.weight.grad is None
    assert all(next(adversary.parameters()).grad is not None for adversary in losses.adversaries)


def test_an_interrupted_run_goes_on_but_not_with_another_look(folder, monkeypatch):
    from lipshade.training import loop

    draw_batch, steps = loop.draw_batch, []

    def interrupted_once(task, seed, size):
        steps.extend(seed[1:2])
        if steps == [0, 1]:
            steps.append("stop")
            raise KeyboardInterrupt
        return draw_batch(task, seed, size)

    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY", 1)
    monkeypatch.setattr(loop, "draw_batch", interrupted_once)
    command = ["distill", "--portraits=look/bare", "--steps=2", "-o", "look.onnx", "--color"]
    assert [main([*command, color]) for color in ("red", "blue", "red")] == [130, 0, 0]
    assert steps == [0, 1, "stop", 0, 1, 1]


def test_the_shipped_networks_command_trains(monkeypatch):
    from lipshade.learned.tiny import TinyNet

    monkeypatch.setattr("lipshade.training.tasks.tiny.PAIRS", 3)
    assert main(["train", "tiny", "look/bare", "-o", "run", "--steps=2", "--batch=2", "--without=perceptual"]) == 0
    assert TinyNet.load("run/tiny.safetensors").head.weight.any()


def test_the_mouth_pass_trains_and_its_export_paints_as_torch_does(monkeypatch, face):
    from safetensors.torch import load_file

    from lipshade.rendering.uniforms import material_values
    from lipshade.tiny import mouth_pass
    from lipshade.tiny.network import LookFile
    from lipshade.training.tasks.tiny_mouth.objective import MouthObjective

    monkeypatch.setattr("lipshade.training.tasks.tiny.MOUTH_PAIRS", 3)
    monkeypatch.setattr("lipshade.training.tasks.tiny_mouth.examples.BACKDROPS", 3)
    assert main(["train", "tiny", "look/bare", "-o", "run", "--preset=mouth", "--steps=2", "--batch=2"]) == 0
    objective = MouthObjective().eval()
    objective.load_state_dict(load_file("run/tiny_mouth-checkpoint.safetensors"), strict=False)
    assert objective.head.numbers.weight[:8].any()

    place, lipstick = mouth_pass.Place.of(face.landmarks), np.float32(material_values(Lipstick("blue")))
    head = mouth_pass._crop(face._photo, place.head, mouth_pass.HEAD_SIZE)
    mouth = mouth_pass._crop(face._photo, place.mouth, mouth_pass.MOUTH_SIZE)
    head, mouth = (255 * torch.tensor(x).permute(1, 2, 0)[None] for x in (head, mouth))
    _, made, _ = objective.pictures(head[:, None], mouth, mouth, None, torch.tensor(lipstick)[None], None)
    look = LookFile.read(Path("run/tiny_mouth.onnx"))
    layer = mouth_pass.painting_at(place, face._photo, look, lipstick[:, None, None]).layer
    photo = mouth[0].numpy() / 255
    ours, torchs = layer[..., :3] + layer[..., 3:] * photo, made[0].permute(1, 2, 0).detach().numpy() - photo
    # The export also fades the change away from the lips, which two steps have not taught it where to do.
    lips = np.abs(torchs).max(2) > 0.2
    cosines = (ours * torchs).sum(2)[lips] / (np.linalg.norm(ours, axis=2) * np.linalg.norm(torchs, axis=2) + 1e-9)[
        lips
    ]
    assert lips.sum() > 500 and np.median(cosines) > 0.999


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--color red -o look.png", "end 'look.png' with .onnx"),
        ("-o a.onnx", "give one of"),
        ("--color red --pairs look -o a.onnx", "give one of"),
        ("--examples look -o a.onnx", "give portraits"),
        ("--pairs look/bare -o a.onnx", "holds no pairs"),
        ("--examples nowhere -o a.onnx", "nowhere"),
        ("--pairs look --without l2 -o a.onnx", "unknown loss"),
    ],
)
def test_a_request_that_cannot_work_is_refused(folder, capsys, arguments, message):
    assert main(["distill", *arguments.split()]) == 1
    assert message in capsys.readouterr().err and [path.name for path in folder.iterdir()] == ["look"]


def test_the_tiny_method_refuses_tensors(face):
    with pytest.raises(SettingError, match="no gradients"):
        lipshade.render(face, {"color": torch.rand(3)}, method="tiny")
