import dataclasses
import importlib

import cv2
import numpy as np
import pytest
from helpers import needs
from PIL import Image

from lipshade import LipshadeError
from lipshade.cli import main
from lipshade.training.index import Entry, read_index

torch = needs("torch", "torch")


@pytest.fixture(scope="module")
def index(tmp_path_factory, photo, smile, face):
    folder = tmp_path_factory.mktemp("photos")
    for name, pixels in {"closed": photo, "open": smile, "mask": np.uint8(255 * face.matte)}.items():
        Image.fromarray(pixels).save(folder / f"{name}.png")
    (folder / "index.csv").write_text("File, Mask,studio\r\nclosed.png,mask.png,yes\r\n\r\nopen.png\r\n", "utf-8-sig")
    return folder / "index.csv"


def train(network, index, folder, steps, *options):
    return main(["train", network, str(index), "-o", str(folder), "--steps", str(steps), *options])


@pytest.mark.parametrize("network", ["matte", "exposure"])
def test_a_run_that_is_interrupted_ends_as_an_unbroken_one(index, tmp_path, monkeypatch, network):
    from lipshade.training import loop

    assert train(network, index, tmp_path / "whole", 3) == 0
    batch = loop._batch

    def interrupted(task, seed, step):
        if step == 2:
            raise KeyboardInterrupt
        return batch(task, seed, step)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_CHECKPOINT_EVERY", 2)
        patch.setattr(loop, "_batch", interrupted)
        assert train(network, index, tmp_path / "broken", 3) == 130
    assert train(network, index, tmp_path / "broken", 3, "--seed", "1") == 1
    assert train(network, index, tmp_path / "broken", 3) == 0
    whole, broken = (
        loop.safetensors.torch.load_file(tmp_path / run / f"{network}.safetensors") for run in ("whole", "broken")
    )
    assert all(torch.allclose(whole[key].float(), broken[key].float(), atol=1e-5) for key in whole)


@pytest.mark.parametrize("name", ["matte", "exposure", "finish"])
def test_training_lowers_the_loss_and_opencv_runs_the_export_as_torch_does(index, tmp_path, name):
    from lipshade.training import loop, samples

    entries = read_index(index)
    task = importlib.import_module(f"lipshade.training.{name}").task(entries, samples.load_samples(entries, tmp_path))
    inputs, *labels = loop._batch(task, 1, 0)
    network = task.network()
    before = task.loss(network(inputs), *labels).item()
    path = loop.train(dataclasses.replace(task, network=lambda: network, batch=4, rate=0.05), tmp_path, 40, 0)
    exported = cv2.dnn.readNetFromONNX(str(path))
    exported.setInput(inputs[:1].numpy())
    assert exported.forward() == pytest.approx(network(inputs[:1]).detach().numpy(), abs=1e-3)
    assert task.loss(network.train()(inputs), *labels).item() < 0.9 * before


def test_light_labels_do_not_depend_on_a_groups_skin():
    from lipshade.training.exposure_data import log_illuminants

    light = np.random.default_rng(0).normal(0, 0.5, (9, 3))
    rows = [Entry(None, None, group, False, False) for group in ("dark", "fair") for _ in light]
    dark, fair = np.split(log_illuminants(rows, np.vstack([light - 2.5, light - 1])), 2)
    assert dark == pytest.approx(fair)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column called file"),
        ("file,msk\na,b", "did you mean 'mask'"),
        ("file\nnobody.png", "line 2"),
        ("file,studio\nindex.csv,maybe", "write 1 or 0"),
    ],
)
def test_a_bad_index_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "index.csv").write_text(text)
    with pytest.raises(LipshadeError, match=message):
        read_index(tmp_path / "index.csv")
