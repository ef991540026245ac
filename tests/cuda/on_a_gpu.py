"""Tests that need a GPU, and have never run. Pytest takes this file only by name, as benchmarks/gpu.py gives it."""

import warnings

import numpy as np
import pytest
import torch

import lipshade
from lipshade import Light, Mouths, render


@pytest.fixture(autouse=True)
def backend(use_backend):
    use_backend("auto")
    assert lipshade.get_backend() == "cuda" and torch.cuda.is_available()


def picture_and_gradient(subject, colors):
    colors = colors.detach().requires_grad_()
    picture = render(subject, {"color": colors}, light=Light([(0.3, 0.4, 1)], exposure=colors[:, 0]), crop=True)
    return picture.detach(), *torch.autograd.grad(picture.square().sum(), colors)


@pytest.mark.parametrize("on_face", [False, True])
def test_results_last_until_a_busy_side_stream_has_read_them(face, on_face):
    subject, colors = face if on_face else Mouths.from_faces([face] * 8).to("cuda"), torch.rand(20, 8, 3, device="cuda")
    wanted, found = [picture_and_gradient(subject, x) for x in colors], []
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for values in colors:
            picture, gradient = picture_and_gradient(subject, values)
            torch.cuda._sleep(20_000_000)
            found.append((picture * 1, gradient * 1))
    torch.cuda.synchronize()
    torch.testing.assert_close(found, wanted, rtol=1e-3, atol=1e-4)


def test_the_kernel_waits_for_a_field_that_a_side_stream_has_yet_to_write(face):
    mouths = Mouths.from_faces([face]).to("cuda")
    wanted, late = render(mouths, {"color": "red"}), torch.zeros_like(mouths.shading)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        found = render(mouths.replace(shading=late.copy_(mouths.shading)), {"color": "red"})
    torch.cuda.synchronize()
    assert torch.equal(found, wanted)


@pytest.mark.parametrize("index", range(torch.cuda.device_count()))
def test_each_gpu_keeps_its_own_results_and_agrees_with_the_cpu(face, index):
    mouths, colors, device = Mouths.from_faces([face] * 2), torch.rand(2, 3), torch.device("cuda", index)
    for there, here in (mouths.to(device), mouths), (face, face):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "the fused kernel runs on")
            found = picture_and_gradient(there, colors.to(device))
        assert all(x.device == device for x in found)
        torch.testing.assert_close(
            [x.cpu() for x in found], [*picture_and_gradient(here, colors)], rtol=0.01, atol=5e-3
        )


def test_a_loader_pins_mouths_and_results_paste_from_the_gpu(face):
    (batch,) = torch.utils.data.DataLoader(Mouths.from_faces([face] * 2), 2, pin_memory=True)
    assert batch.photo.is_pinned()
    found, wanted = (x.paste(render(x, {"color": "red"}))[0] for x in (batch.to("cuda", non_blocking=True), batch))
    assert np.abs(found.astype(int) - wanted).max() <= 1
