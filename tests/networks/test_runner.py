import numpy as np
import pytest
from helpers import needs

from lipshade import LipshadeError
from lipshade.face import correction
from lipshade.networks import lite, runner

needs_litert = pytest.mark.skipif(not lite.litert(), reason="LiteRT has no wheel here")


@needs_litert
def test_the_networks_of_a_new_photo_run_on_litert_and_give_what_opencv_does(photo, monkeypatch):
    from lipshade import Face

    calls, run = {}, runner.run
    monkeypatch.setattr(runner, "run", lambda name, channels: run(name, calls.setdefault(name, channels)))
    correction.network_output(Face.from_image(photo))
    assert set(calls) == {"matte", "shadow", "exposure", "corrector"}
    for name, channels in calls.items():
        graph = runner.weights_path(f"{name}.onnx").read_bytes()
        assert runner._on_litert(graph, (("", channels.shape),)), f"{name} has an operator that translate.py lacks"
        assert run(name, channels) == pytest.approx(runner.run_graph(graph, {"": channels})[0], abs=1e-3)


@needs_litert
def test_the_mouth_pass_runs_on_litert_and_gives_what_opencv_does(face):
    from lipshade.tiny import mouth_pass, network

    look, place = network.shipped("tiny_mouth"), mouth_pass.Place.of(face.landmarks)
    inputs = mouth_pass._inputs(face._photo, place, look, np.random.default_rng(0).random((18, 1, 1), np.float32))
    inputs["mouth"] = mouth_pass._crop(face._photo, place.mouth, mouth_pass.MOUTH_SIZE)
    assert runner._on_litert(look.graph, tuple(mouth_pass.INPUTS.items()), mouth_pass.OUTPUTS)
    found, expected = (run(look.graph, inputs, mouth_pass.OUTPUTS) for run in (runner.run_fastest, runner.run_graph))
    assert all(np.allclose(a, b, atol=1e-3) for a, b in zip(found, expected)) and np.abs(found[0]).max() > 0.05


@needs_litert
@pytest.mark.parametrize(
    ("last", "translated"),
    [
        ("nn.Conv2d(8, 4, (3, 5), (2, 1), (1, 2))", True),
        ("nn.Conv2d(8, 4, 2, bias=False)", True),
        ("nn.PixelShuffle(2)", True),
        ("nn.InstanceNorm2d(8, affine=True)", True),
        ("nn.Upsample(scale_factor=3, mode='bilinear')", True),
        ("nn.AdaptiveAvgPool2d(1)", True),
        ("nn.Sigmoid()", True),
        ("nn.Hardtanh(-0.2, 0.4)", True),
        ("nn.Conv2d(8, 8, 3, groups=2)", False),
        ("nn.Conv2d(8, 8, 3, dilation=2)", False),
        ("nn.Upsample(scale_factor=2)", False),
        ("nn.Upsample(scale_factor=2, mode='bilinear', align_corners=True)", False),
        ("nn.Softplus()", False),
    ],
)
def test_a_users_network_gives_what_torch_does_whichever_runs_it(last, translated, tmp_path, monkeypatch):
    torch = needs("torch", "torch")
    from lipshade.training.task import export_onnx

    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3, padding=1), torch.nn.Tanh(), eval(last, {"nn": torch.nn}))
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    graph = export_onnx(network, given := torch.randn(1, 3, 9, 14), tmp_path / "own.onnx").read_bytes()
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    assert runner.run("own", given[0].numpy()) == pytest.approx(network(given)[0].detach().numpy(), abs=1e-4)
    assert bool(runner._on_litert(graph, (("", (3, 9, 14)),))) == translated


@pytest.mark.parametrize("length", [0, 1, 300, 100_000])
def test_a_network_that_is_cut_short_is_refused(length, tmp_path, monkeypatch):
    (tmp_path / "matte.onnx").write_bytes(runner.weights_path("matte.onnx").read_bytes()[:length])
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    with pytest.raises(LipshadeError, match="cannot run the network"):
        runner.run("matte", np.zeros((4, 96, 128), np.float32))
