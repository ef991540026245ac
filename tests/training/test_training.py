import dataclasses
import importlib
import socket

import cv2
import numpy as np
import pytest
from helpers import delta_e, needs, needs_pretrained, python
from PIL import Image

import lipshade
from lipshade import LipshadeError
from lipshade.cli import main
from lipshade.training.data.index import Entry, read_index

torch = needs("torch", "torch")


@pytest.fixture(scope="module")
def index(tmp_path_factory, photo, smile, face):
    folder = tmp_path_factory.mktemp("photos")
    worn = lipshade.render(face, {"color": "#a81a2c"})
    for name, pixels in {"closed": photo, "open": smile, "worn": worn, "mask": np.uint8(255 * face.matte)}.items():
        Image.fromarray(pixels).save(folder / f"{name}.png")
    rows = "File, Mask,studio,Lipstick", "closed.png,mask.png,yes", "", "open.png", "worn.png,,,1"
    (folder / "index.csv").write_text("\r\n".join(rows), "utf-8-sig")
    return folder / "index.csv"


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    for name in "corrector", "refiner", "spmt":
        monkeypatch.setattr(f"lipshade.training.tasks.{name}.EXAMPLES", 6)


def command(network, index, folder, steps, *options):
    return ["train", network, str(index), "-o", str(folder), "--steps", str(steps), "--batch=4", *options]


def state(folder, network):
    from safetensors.torch import load_file

    return load_file(folder / f"{network}-checkpoint.safetensors")


@pytest.mark.parametrize("network", ["matte", "exposure", "corrector", "refiner"])
def test_a_run_that_is_interrupted_ends_as_an_unbroken_one(index, tmp_path, monkeypatch, network):
    from lipshade.training import loop

    if network == "refiner":
        needs_pretrained("vgg16")
    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY", 2)
    assert main(command(network, index, tmp_path / "whole", 3)) == 0
    draw_batch = loop.draw_batch

    def interrupted(task, seed, size):
        if seed[1:2] == [2]:
            raise KeyboardInterrupt
        return draw_batch(task, seed, size)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "draw_batch", interrupted)
        assert main(command(network, index, tmp_path / "broken", 3)) == 130
    assert main(command(network, index, tmp_path / "broken", 3, "--seed", "1")) == 1
    assert main(command(network, index, tmp_path / "broken", 3)) == 0
    whole, broken = (state(tmp_path / run, network) for run in ("whole", "broken"))
    assert all(torch.allclose(whole[key].float(), broken[key].float(), atol=1e-4) for key in whole)
    assert len((tmp_path / f"broken/{network}-curves.csv").read_text().splitlines()) == 3
    assert (tmp_path / f"broken/{network}-samples.png").exists() == (network in ("corrector", "refiner"))


@pytest.mark.parametrize(("network", "steps"), [("shadow", 5), ("corrector", 1)])
def test_workers_make_the_batches_that_one_process_does(index, tmp_path, monkeypatch, network, steps):
    monkeypatch.setattr("lipshade.training.tasks.corrector.EXAMPLES", 4)
    for workers in "0", "2":
        assert main(command(network, index, tmp_path / workers, steps, "--workers", workers)) == 0
    alone, helped = (state(tmp_path / workers, network) for workers in "02")
    assert all(torch.allclose(alone[key].float(), helped[key].float(), atol=1e-4) for key in alone)


def test_a_workers_refusal_is_one_line(tmp_path, capsys):
    (tmp_path / "a.jpg").write_bytes(b"no picture")
    assert main(command("shadow", tmp_path, tmp_path / "run", 1, "--workers", "1")) == 1
    assert (message := capsys.readouterr().err).count("\n") == 1 and "a.jpg" in message


def test_the_corrector_starts_from_the_analytic_picture_or_from_the_weights_given(index, tmp_path):
    from lipshade.learned.corrector import Corrector
    from lipshade.networks.runner import weights_path

    shipped = weights_path("corrector.safetensors")
    for run, options, wanted in ("new", [], 0), ("on", ["--start", str(shipped)], Corrector.load().changes.weight):
        assert main(command("corrector", index, tmp_path / run, 1, *options)) == 0
        assert (Corrector.load(tmp_path / run / "corrector.safetensors").changes.weight - wanted).abs().max() < 1e-3


def trained(index, folder, module, *name, rate):
    """The objective after a short run, the first batch, and its losses before."""
    from lipshade.training import loop, task
    from lipshade.training.data import sources

    made = importlib.import_module(f"lipshade.training.tasks.{module}").task(
        sources.Sources(read_index(index), folder), task.Recipe(40, 4, rate), *name
    )
    torch.manual_seed(0)
    objective, batch = made.objective(), loop.draw_batch(made, [1], 24)
    before = objective(*batch)
    loop.train(dataclasses.replace(made, objective=lambda: objective), folder, 0)
    return objective, batch, before


@pytest.mark.parametrize("name", ["matte", "shadow", "exposure", "finish", "corrector"])
def test_training_lowers_the_loss_and_opencv_runs_the_export_as_torch_does(index, tmp_path, name):
    objective, batch, before = trained(index, tmp_path, name, rate=0.01 if name == "corrector" else 0.05)
    exported, inputs = cv2.dnn.readNetFromONNX(str(tmp_path / f"{name}.onnx")), batch[0][:1].float()
    exported.setInput(inputs.numpy())
    expected = objective.network(inputs).detach().numpy()
    assert exported.forward()[:, : expected.shape[1]] == pytest.approx(expected, abs=1e-3)
    after, aims = objective.train()(*batch), before.keys() - {"adv", "discriminator"}  # those two are a game
    assert sum(after[name] for name in aims) < 0.93 * sum(before[name] for name in aims)


@pytest.mark.parametrize(("label", "name"), lipshade.baselines.TRAINED.items())
def test_a_trained_baseline_learns_and_then_runs(index, tmp_path, monkeypatch, face, photo, label, name):
    needs_pretrained("vgg16")
    objective, batch, before = trained(index, tmp_path, "spmt", name, rate=0.01)
    assert objective(*batch)["cos"] < 0.8 * before["cos"]
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    changed = (lipshade.baselines.BASELINES[label](face, {"color": "red"}) != photo).any(2)
    assert changed[face.matte > 0.9].mean() > 0.9 and not changed[face.matte == 0].any()


def test_the_generators_loss_and_the_discriminators_train_only_their_own():
    from lipshade.training.adversary import Adversary

    adversary, made, mask = Adversary(), torch.rand(2, 3, 16, 16, requires_grad=True), torch.ones(2, 1, 16, 16)
    fooling, telling = adversary(made, mask, torch.rand(2, 3, 16, 16), mask)
    weight = next(adversary.parameters())
    for loss, trains in (fooling, [True, False]), (telling, [False, True]):
        gradients = torch.autograd.grad(loss.sum(), [made, weight], allow_unused=True, retain_graph=True)
        assert [gradient is not None for gradient in gradients] == trains


def test_two_processes_share_a_batch_under_torchrun(index, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    done = python(
        *launch, "-m", "lipshade", *command("corrector", index, tmp_path, 2, "--preset=paper"), GLOO_SOCKET_IFNAME="lo"
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("wrote") == 1 and state(tmp_path, "corrector")["network.changes.weight"].any()


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        ("matte", ["--preset=paper"], "choose from shipped"),
        ("matte", ["--encoder=vgg19"], "no use of --encoder"),
        ("corrector", ["--without=pbr"], "unknown loss"),
    ],
)
def test_a_run_that_cannot_work_is_refused(index, tmp_path, capsys, network, options, message):
    assert main(command(network, index.parent, tmp_path, 1, *options)) == 1
    assert message in capsys.readouterr().err


def test_light_labels_do_not_depend_on_a_groups_skin():
    from lipshade.training.data.exposure import log_illuminants

    light = np.random.default_rng(0).normal(0, 0.5, (9, 3))
    rows = [Entry(None, None, group, False, False) for group in ("dark", "fair") for _ in light]
    dark, fair = np.split(log_illuminants(rows, np.vstack([light - 2.5, light - 1])), 2)
    assert dark == pytest.approx(fair)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rows"),
        ("photo\na.png", "no column called file"),
        ("file,msk\na,b", "did you mean 'mask'"),
        ("file\nnobody.png", "line 2"),
        ("file,studio\nindex.csv,maybe", "write 1 or 0"),
    ],
)
def test_a_bad_index_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "index.csv").write_text(text)
    with pytest.raises(LipshadeError, match=message):
        read_index(tmp_path / "index.csv")


def test_the_projected_adversary_learns_to_tell_flat_lips_and_trains_only_itself(face, photo):
    needs_pretrained("resnet18")
    from lipshade.training.projected import ProjectedAdversary

    torch.manual_seed(0)
    real, matte = (
        torch.tensor(np.atleast_3d(x[face.box.slices])).permute(2, 0, 1).repeat(4, 1, 1, 1) for x in (photo, face.matte)
    )
    real, matte = real[..., :32, :80] / 255, matte[..., :32, :80]
    made = torch.lerp(real, torch.tensor([0.6, 0.3, 0.3])[:, None, None], matte).requires_grad_()
    adversary = ProjectedAdversary()
    optimizer, weight = torch.optim.Adam(adversary.parameters(), 3e-3), next(adversary.parameters())
    for _ in range(20):
        fooling, telling = adversary(made, matte, real, matte, torch.full((4,), 0.3))
        for loss, trains in (fooling, [True, False]), (telling, [False, True]):
            gradients = torch.autograd.grad(loss, [made, weight], allow_unused=True, retain_graph=True)
            assert [gradient is not None for gradient in gradients] == trains
        optimizer.zero_grad()
        telling.backward()
        optimizer.step()
    assert telling < 0.7 * np.log(2) < np.log(2) < fooling  # a coin would score log 2 on both


def test_fading_takes_a_lipstick_back_to_the_lips_colour_and_leaves_the_skin(face, photo):
    from lipshade.training.data.fading import against_skin, faded

    worn = lipshade.render(face, {"color": "#a81a2c", "opacity": 1})
    bare, lips = faded(worn, face.matte, against_skin(photo, face.matte)), face.matte > 0.9
    assert delta_e(bare[lips].mean(0), photo[lips].mean(0)) < 0.2 * delta_e(worn[lips].mean(0), photo[lips].mean(0))
    assert np.array_equal(bare[: face.box.top - 5], photo[: face.box.top - 5])
