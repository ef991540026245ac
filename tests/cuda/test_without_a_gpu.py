"""All of the CUDA path that can be checked with no GPU. None of it shows that a GPU computes the right picture."""

import contextlib
import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import needs, needs_llvm, python

from lipshade_kernels import backends

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def dry_run(tmp_path_factory):
    """What each job asked of a mock driver, and the folder with the PTX that it was given."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")
    driver = (folder := tmp_path_factory.mktemp("cuda")) / "mock.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", driver, HERE / "mock_driver.c"], check=True)
    settings = {"HOME": str(folder), "DRJIT_LIBCUDA_PATH": str(driver), "LIPSHADE_BACKEND": "auto"}
    done = python(HERE / "dry_run.py", cwd=folder, **settings)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), folder


def test_a_small_job_leaves_the_gpu_alone_unless_it_is_asked_for(dry_run):
    jobs, _ = dry_run
    assert jobs["backend"] == "cuda" and jobs["forced"]["launches"] and jobs["first"]["launches"]
    assert not any([*jobs["one"].values(), *jobs["few"].values()])


def test_a_face_is_sent_once_and_its_pixels_come_back_in_8_bits(dry_run):
    jobs, _ = dry_run
    for first, again, shades in ("first", "again", 512), ("forced", "forced_again", 1):
        assert jobs[first]["uploaded"] > 100 * jobs["pixels"] and jobs[again]["uploaded"] <= 256 * shades
        # Four bytes a pixel, not twelve. Dr.Jit copies a whole allocation, whose size is a power of two.
        assert 4 <= jobs[again]["downloaded"] / (shades * jobs["pixels"]) < 8


def test_drjits_stream_is_one_that_cuda_orders_with_the_default_stream(dry_run):
    assert dry_run[0]["stream_flags"] == 0  # CU_STREAM_DEFAULT, and not CU_STREAM_NON_BLOCKING


def test_every_kernel_is_written_as_ptx_that_nvidias_assembler_takes(dry_run):
    jobs, folder = dry_run
    assert jobs["batch"]["launches"] and jobs["backward"]["launches"]
    shaders = [file for file in folder.glob("*.ptx") if "sqrt." in file.read_text()]  # only they take roots
    assert len(shaders) == 5
    if triton := find_spec("triton"):  # it comes with torch's CUDA builds, and holds the assembler
        for file in shaders:
            ptxas = Path(triton.origin).parent / "backends/nvidia/bin/ptxas"
            subprocess.run([ptxas, "-arch=sm_90", "-O0", file, "-o", folder / "out.cubin"], check=True)


def test_work_on_a_side_stream_is_joined_to_drjits_on_both_sides(monkeypatch):
    torch, log = needs("torch", "torch"), []
    from lipshade_kernels.devices import launched

    def stream(name):
        return SimpleNamespace(name=name, wait_stream=lambda other: log.append(f"{name} waits for {other.name}"))

    def launch():
        log.append("kernel")
        return [SimpleNamespace(torch=lambda: SimpleNamespace(clone=lambda: log.append("copy")))]

    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: stream("side"))
    monkeypatch.setattr(torch.cuda, "default_stream", lambda _: stream("default"))
    monkeypatch.setattr(torch.cuda, "device", contextlib.nullcontext)
    launched(torch.device("cuda", 0), launch)
    assert log == ["default waits for side", "kernel", "side waits for default", "copy", "default waits for side"]


@needs_llvm
def test_a_second_gpu_gets_plain_torch_and_a_warning(monkeypatch, use_backend):
    torch = needs("torch", "torch")
    from lipshade_kernels import devices

    use_backend("auto")
    monkeypatch.setattr(backends, "problem", lambda name: None)
    monkeypatch.setattr(devices, "drjit_gpu", lambda: 0)
    assert [devices.backend_for(torch.device(x)) for x in ("cpu", "cuda:0", "mps")] == ["llvm", "cuda", "numpy"]
    with pytest.warns(UserWarning, match="CUDA_VISIBLE_DEVICES"):
        assert devices.backend_for(torch.device("cuda:1")) == "numpy"
