import itertools
import json

import cv2
import numpy as np
import pytest
from helpers import needs, needs_opengl

from lipshade import Light, LipshadeError, Lipstick, datasets
from lipshade._util.colors import unit_rgb
from lipshade.catalogs.products import Product
from lipshade.cli import main
from lipshade.datasets import folder as dataset_folder
from lipshade.datasets import specular
from lipshade.datasets.pairs import mouth_window
from lipshade.meshes.engines import trace
from lipshade_scenes.model import Maps, Mesh, View

PAIRS = {"size": 48, "samples": 4}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("backend", ["auto", "numpy"])
def test_the_specular_set_has_every_combination_in_linear_floats(photos, tmp_path, backend, use_backend):
    use_backend(backend)
    made = datasets.make_specular(photos, tmp_path, 2, size=48)
    assert (
        len({(r["photo"], *r["direction"], r["roughness"], r["intensity"]) for r in made.records}) == len(made) == 250
    )
    weak, strong = (made.pictures(n)["specular"] for n in (5, 9))
    assert weak.dtype == np.float32 and strong.max() > 1
    assert strong == pytest.approx(10 * weak)


def test_the_kernel_and_pyvista_draw_the_same_maps(face):
    needs_opengl()
    mesh, view = specular.framed(face, 128)
    canvas = specular.open_canvas(view.size)
    ours, theirs = specular.kernel_maps(mesh, view), specular.pyvista_maps(canvas, mesh, view)
    canvas.close()
    assert min(np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(ours, theirs)) > 0.9
    assert np.sum(ours, (1, 2)) == pytest.approx(np.sum(theirs, (1, 2)), rel=0.2)


def test_a_killed_run_resumes_to_the_same_files(photos, tmp_path, monkeypatch):
    datasets.make_specular(photos, tmp_path / "whole", 2, size=16)
    monkeypatch.setattr(specular, "cores", lambda: 1)  # so that the calls come in one order
    write, calls = dataset_folder._write, itertools.count()

    def dying(*arguments):
        if next(calls) == 150:
            (tmp_path / "broken/.lipshade-0.part").touch()
            raise KeyboardInterrupt
        return write(*arguments)

    monkeypatch.setattr(dataset_folder, "_write", dying)
    with pytest.raises(KeyboardInterrupt):
        datasets.make_specular(photos, tmp_path / "broken", 2, size=16)
    assert len(datasets.Dataset(tmp_path / "broken")) == 125
    datasets.make_specular(photos, tmp_path / "broken", 2, size=16)
    assert next(calls) == 151 + 125
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_a_folder_is_never_mixed_up_with_other_work(photos, tmp_path):
    datasets.make_specular(photos, tmp_path, 1, size=16)
    for output, options, message in [
        (tmp_path, {"seed": 1}, "another seed"),
        (photos, {}, "other files"),
        (tmp_path, {"count": 3}, "only 2 of the 4"),
    ]:
        with pytest.raises(LipshadeError, match=message):
            datasets.make_specular(photos, output, size=16, **options)
    (tmp_path / "manifest.json").write_text('{"format_version": 3}')
    with pytest.raises(LipshadeError, match="upgrade"):
        datasets.Dataset(tmp_path)


@pytest.mark.parametrize("crop", [False, True])
def test_a_pair_differs_on_the_lips_and_is_seeded(photos, tmp_path, crop):
    made = datasets.make_pairs(photos, tmp_path / "a", 3, crop=crop, **PAIRS)
    for n in range(len(made)):
        pictures = made.pictures(n)
        change = np.abs(pictures["worn"] - pictures["bare"].astype(int)).max(2)
        away = cv2.dilate(pictures["mask"], None, iterations=3) == 0
        assert change[pictures["mask"] > 128].mean() > 3 + 5 * change[away].mean()
    assert len({tuple(record["illuminant"]) for record in made.records}) == 3
    again = datasets.make_pairs(photos, tmp_path / "b", 1, crop=crop, **PAIRS)
    assert again.records[0] == made.records[0]
    assert np.abs(again.pictures(0)["worn"] - made.pictures(0)["worn"].astype(int)).max() <= 1


def test_the_mouth_is_as_noisy_as_the_face_around_it(photos, tmp_path):
    """A scene's seed sets its grain too, so what a fine trace takes away is the path tracer's noise alone."""
    rough, fine = (datasets.make_pairs(photos, tmp_path / str(n), 2, size=96, samples=n) for n in (4, 36))
    squares = []
    for n in range(2):
        mask, noise = rough.pictures(n)["mask"], rough.pictures(n)["worn"] / 255 - fine.pictures(n)["worn"] / 255
        left, top, width, height = mouth_window(mask)
        window = np.zeros_like(mask)
        window[top : top + height, left : left + width] = 1
        within, beyond = window - cv2.erode(window, None, iterations=3), cv2.dilate(window, None, iterations=3) - window
        squares.append([np.square(noise[ring > 0]).mean() for ring in (within, beyond)])
    within, beyond = np.sqrt(np.mean(squares, 0))
    assert within == pytest.approx(beyond, rel=0.2)  # noise goes as 1 / sqrt(samples), so a quarter would double it


def test_a_traced_window_is_no_noisier_along_its_edge():
    square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * 2.0
    mesh = Mesh(square, np.array([[0, 1, 2], [0, 2, 3]]), np.tile([0.0, 0, 1], (4, 1)), np.zeros((4, 2)))
    one = np.ones((2, 2), np.float32)
    maps = Maps(np.dstack([one / 2] * 3), one, 0 * one, 0 * one, np.dstack([0 * one, 0 * one, one]))
    view = View(np.zeros(3), 2.0, (4096, 64), window=(0, 20, 4096, 8))
    rows = trace(mesh, maps, np.ones((8, 16, 3), np.float32), view, 4)[..., 1].std(1)
    assert rows[[0, -1]].mean() == pytest.approx(rows[1:-1].mean(), rel=0.035)


def test_torch_loads_a_dataset_in_batches(photos, tmp_path):
    torch = needs("torch", "torch")
    options = "--count=1", "--shades=3", "--size=48", "--samples=4"
    assert main(["dataset", "pairs", str(photos), "-o", str(tmp_path), *options]) == 0
    made = datasets.Dataset(tmp_path)
    batch = next(iter(torch.utils.data.DataLoader(made, batch_size=3)))
    assert batch["worn"].shape == (3, 3, 48, 48) and batch["mask"].shape == (3, 1, 48, 48)
    assert batch["roughness"].shape == (3,) and batch["illuminant"].shape == (3, 3) and batch["worn"].max() <= 1
    assert [f"#{bytes((255 * x).round().int().tolist()).hex()}" for x in batch["color"]] == [
        record["color"] for record in made.records
    ]
    assert batch["lighting"]["directions"].shape == (3, 6, 3) and batch["lighting"]["exposure"].shape == (3,)
    assert {name for name, value in batch.items() if isinstance(value, list)} == {"finish", "light", "photo"}


def test_a_scenes_lamps_light_a_white_card_as_its_illuminant_says(photos, tmp_path):
    for record in datasets.make_pairs(photos, tmp_path, 2, **PAIRS).records:
        light = Light(**record["lighting"])
        frontal = light.ambient + np.array(light.directions)[:, 2].clip(0) @ light.colors  # Lambert's law
        assert frontal * light.illuminant == pytest.approx(record["illuminant"], rel=0.03)


def test_a_folder_that_an_older_lipshade_began_still_loads_in_batches(photos, tmp_path):
    torch = needs("torch", "torch")
    datasets.make_pairs(photos, tmp_path, 2, **PAIRS)
    parts = {file: json.loads(file.read_text()) for file in tmp_path.glob("0*.json")}
    file, part = max(item for item in parts.items() if item[1]["records"])
    del part["format_version"], part["records"][0]["lighting"], part["records"][0]["tint"]
    file.write_text(json.dumps(part))
    batch = next(iter(torch.utils.data.DataLoader(datasets.Dataset(tmp_path), batch_size=2)))
    assert batch["color"].shape == batch["illuminant"].shape == (2, 3) and "lighting" not in batch


def test_the_sampler_alternates_the_catalogue_with_uniform_draws():
    from scipy.stats import kstest

    shades = np.random.default_rng(0).normal([0.7, 0.2, 0.3], 0.03, (200, 3))
    catalog = [Product(Lipstick(shade, "matte"), True, {}) for shade in shades]
    draws = list(itertools.islice(datasets.sample_lipsticks(catalog, seed=1), 1000))
    values = np.array([[*unit_rgb(draw.color), draw.roughness, draw.opacity] for draw in draws])
    assert values[::2, :4].mean(0) == pytest.approx([0.7, 0.2, 0.3, 0.7], abs=0.01)
    assert values[::2, :3].std(0) == pytest.approx(0.03 * np.sqrt(1 + 200**-0.25), rel=0.15)  # Scott's rule
    assert min(kstest(column, "uniform").pvalue for column in [*values[1::2].T, values[::2, 4]]) > 0.001
    assert draws[:5] == list(itertools.islice(datasets.sample_lipsticks(catalog, seed=1), 5))


def test_the_default_sampler_draws_reds_every_other_time(tmp_path):
    assert main(["dataset", "lipsticks", "--count", "400", "-o", str(tmp_path / "a.jsonl")]) == 0
    colors = np.array(
        [
            unit_rgb(Lipstick.from_dict(json.loads(line)).color)
            for line in (tmp_path / "a.jsonl").read_text().splitlines()
        ]
    )
    assert (colors[::2].argmax(1) == 0).mean() > 0.8 > 0.5 > (colors[1::2].argmax(1) == 0).mean()


def test_a_refused_folder_keeps_another_runs_drafts(photos, tmp_path):
    for name in "result.jpg", ".lipshade-0.part":
        (tmp_path / name).touch()
    with pytest.raises(LipshadeError, match="other files"):
        datasets.make_specular(photos, tmp_path, 1, size=16)
    assert (tmp_path / ".lipshade-0.part").exists()
