"""Everything that needs a GPU, in one command: the CUDA tests, whole calls beside the CPU, and `kernel.py`'s tables.

Needs the torch, scenes and test extras. Without a GPU it says so, and times the CPU alone. With `calls`, it only
times the whole calls. Each device has a process of its own, since Mitsuba cannot change its back end.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import torch
from timing import header, medians, photo, row, write_catalog

import lipshade
from lipshade import Face, Mouths, datasets, render

ROOT = Path(__file__).resolve().parent.parent
TESTS = ["tests/cuda/on_a_gpu.py", "tests/kernels/test_backends.py", "tests/rendering", "tests/datasets"]


def jobs(device):
    """Each call's name, a function that makes it and waits for its result, and how many times to run that."""
    face, runs = Face.from_image(pixels := photo(1024)), count()
    yield "A new photo", partial(render, pixels, {"color": "red"}), 9
    for number in 1, 8, 64, 4096:
        lipsticks = [lipshade.Lipstick(color) for color in torch.rand(number, 3).tolist()]
        yield f"8-bit crops, shades: {number:,}", partial(render, face, lipsticks, crop=True), 3 if number > 64 else 9

    def on_tensors(subject, colors):
        result = render(subject, {"color": colors}, crop=True)
        if colors.requires_grad:
            result.square().mean().backward()
        torch.get_device_module(device).synchronize()

    mouths = Mouths.from_faces(face)[[0] * 64].to(device)
    for name, subject, number in *(("shades", face, n) for n in (1, 64, 4096)), ("`Mouths`", mouths, 64):
        for backward in False, True:
            job = partial(on_tensors, subject, torch.rand(number, 3, device=device, requires_grad=backward))
            yield f"Tensors{' and backward' * backward}, {name}: {number:,}", job, 1 if number > 64 else 9

    lipshade.save(pixels, "photos/a.jpg")
    write_catalog("shades.csv", 200)
    yield "A catalogue of 200", lambda: lipshade.render_catalog("shades.csv", "photos", f"out{next(runs)}"), 1
    yield "125 specular maps", lambda: datasets.make_specular("photos", f"out{next(runs)}", 1), 1
    yield "2 path-traced pairs", lambda: datasets.make_pairs("photos", f"out{next(runs)}", 2, crop=True, size=256), 1


def timed_on(backend, device):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, Path(__file__).resolve(), "on", device]
        subprocess.run(command, cwd=folder, env=os.environ | {"LIPSHADE_BACKEND": backend}, check=True)
        return json.loads(Path(folder, "times.json").read_text())


def main(only_calls):
    has_gpu, status = lipshade.get_backend() == "cuda" and torch.cuda.is_available(), 0
    print(
        f"GPU: {torch.cuda.get_device_name() if has_gpu else 'none, so no CUDA test runs'}; torch {torch.__version__}"
    )
    if has_gpu and not only_calls:
        status = subprocess.run([sys.executable, "-m", "pytest", "-q", *TESTS], cwd=ROOT).returncode
    columns = {"CPU, ms": timed_on("llvm", "cpu")}
    if has_gpu:
        columns |= {"CUDA always, ms": timed_on("cuda", "cuda"), "By default, ms": timed_on("auto", "cuda")}
    header("Call", *columns)
    for name in columns["CPU, ms"]:
        row(name, *(times[name] for times in columns.values()))
    return (
        status if only_calls else subprocess.run([sys.executable, ROOT / "benchmarks/kernel.py"]).returncode or status
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["on"]:
        times = {name: medians({name: job}, rounds)[name] for name, job, rounds in jobs(sys.argv[2])}
        Path("times.json").write_text(json.dumps(times))
    else:
        sys.exit(main(sys.argv[1:] == ["calls"]))
