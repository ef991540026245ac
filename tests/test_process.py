"""lipshade as a guest in the user's process. Each script runs in a process of its own."""

import http.server
import os
import signal
import subprocess
import sys
import threading

import pytest
from helpers import needs, needs_llvm, needs_pretrained

from lipshade_kernels import backends, drjit_forks

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PRELUDE = """
import os, sys, threading, warnings
import numpy as np
from PIL import Image
import lipshade
from lipshade.photos.folders import portrait

warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
photo = np.array(Image.open(portrait()))
SHADES = [{"color": (20 * n, 20, 90)} for n in range(12)]

def work(_=None):
    return lipshade.render(photo, SHADES, crop=True)

def same_in_a_child(expected, job=work):
    if not (child := os.fork()):
        sys.exit(0 if np.abs(job() - expected().astype(int)).max() <= 1 else 3)
    assert os.waitpid(child, 0)[1] == 0
"""


def run(script, **environment):
    """Its stderr. A hang fails the test, and leaves no children behind."""
    command, environment = [sys.executable, "-c", script], os.environ | environment
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True) as job:
        try:
            stderr = job.communicate(timeout=120)[1]
        except subprocess.TimeoutExpired:
            os.killpg(job.pid, signal.SIGKILL) if hasattr(os, "killpg") else job.kill()
            pytest.fail("it hung")
    assert job.returncode == 0, stderr
    return stderr


@forks
@pytest.mark.parametrize("absent", ["nothing", "ai_edge_litert"])
def test_forked_workers_work_and_exit_after_the_parent_has_rendered(absent):
    script = f"""
sys.modules[{absent!r}] = None
import multiprocessing, cv2
cv2.setNumThreads(3)
face, expected = lipshade.Face.from_image(photo), work()
lipshade.render(face, SHADES)
same_in_a_child(lambda: expected)
same_in_a_child(lambda: expected, lambda: lipshade.render(face, SHADES, crop=True))
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert all(np.array_equal(found, expected) for found in pool.map(work, range(3)))
assert np.array_equal(work(), expected) and cv2.getNumThreads() == 3
"""
    assert run(PRELUDE + script) == ""


@forks
def test_a_child_frees_its_faces_and_exits_as_usual():
    script = """
import atexit, gc, weakref
from lipshade.face.correction import corrected_program

work()
if not (child := os.fork()):
    lipshade.render(face := lipshade.Face.from_image(photo), SHADES[0])
    surface = weakref.ref(corrected_program(face).surface)
    del face
    gc.collect()
    atexit.register(print, "exit handlers ran", file=sys.stderr)
    sys.exit(7 if surface() is None else 3)
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
"""
    assert run(PRELUDE + script) == "exit handlers ran\n"


@forks
def test_forks_work_while_other_threads_start_up_and_render():
    script = """
import time

def busy():
    while not done:
        work()

done, threads = False, [threading.Thread(target=busy, daemon=True) for _ in range(2)]
for thread in threads:
    thread.start()
for n in range(10):
    time.sleep(0.03)
    same_in_a_child(work)
done = True
for thread in threads:
    thread.join()
"""
    assert run(PRELUDE + script) == ""


@forks
def test_a_fork_waits_for_the_locks_that_other_threads_hold():
    script = """
import time
from lipshade.networks import opencv
from lipshade.photos.photo import Photo
from lipshade_kernels.native import drjit_lock

expected = work()
for lock in opencv.lock, drjit_lock, getattr(Photo._halved, "lock", threading.Lock()):
    def hold():
        with lock:
            held.set()
            time.sleep(0.3)
    held = threading.Event()
    threading.Thread(target=hold).start()
    held.wait()
    same_in_a_child(lambda: expected)
"""
    assert run(PRELUDE + script) == ""


@forks
def test_torchs_loader_and_the_refiner_work_in_children():
    needs_pretrained("vgg16")
    script = """
import torch
torch.set_num_threads(2)

class Pictures(torch.utils.data.Dataset):
    __len__, __getitem__ = lambda self: 2, lambda self, n: work()

def refine():
    return lipshade.render(photo, SHADES[0], method="refined")

expected, refined = work(), refine()
loader = torch.utils.data.DataLoader(Pictures(), None, num_workers=1, multiprocessing_context="fork")
assert [np.array_equal(found, expected) for found in loader] == [True, True]
same_in_a_child(lambda: refined, refine)
assert torch.get_num_threads() == 2
"""
    assert run(PRELUDE + script) == ""


@forks
def test_a_child_leaves_cuda_to_its_parent(monkeypatch):
    class DrJit:
        JitBackend = type("JitBackend", (), {"CUDA": 1, "LLVM": 2})
        has_backend = bool

    monkeypatch.setattr(backends, "import_drjit", lambda: DrJit)
    monkeypatch.setattr(drjit_forks, "inherited", True)
    assert "spawn" in backends.problem.__wrapped__("cuda") and backends.problem.__wrapped__("llvm") is None


@needs_llvm
def test_no_thread_waits_for_drjit_while_another_may_use_it(face, monkeypatch, use_backend):
    """Threads that overlap there get a wrong picture once in thousands of renders, too seldom to test for."""
    import drjit as dr

    import lipshade
    from lipshade_kernels.native import drjit_lock

    use_backend("llvm")
    held = {}

    def watch(kind):
        numpy, calls = kind.numpy, held.setdefault(kind, [])
        monkeypatch.setattr(kind, "numpy", lambda array: calls.append(drjit_lock._is_owned()) or numpy(array))

    watch(dr.llvm.Float)  # what is uploaded
    watch(dr.llvm.UInt32)  # each launch's 8-bit result
    for count in 1, 3:
        lipshade.render(face, [{"color": "red"}] * count)
    assert len(held[dr.llvm.UInt32]) == 2 and all(calls and all(calls) for calls in held.values())


def test_other_threads_stderr_survives_the_first_render(tmp_path):
    script = """
import time

def chatter():
    global count
    while not done:
        print("python", count, file=sys.stderr, flush=True)
        os.write(2, b"native %d\\n" % count)
        count += 1
        time.sleep(0.0002)

done, count, thread = False, 0, threading.Thread(target=chatter)
thread.start()
work()
done = True
thread.join()
print("count", count, file=sys.stderr)
"""
    (broken := tmp_path / "libLLVM.so").write_text("not a library")  # so that Dr.Jit has something to say
    stderr = run(PRELUDE + script, DRJIT_LIBLLVM_PATH=str(broken), LIPSHADE_BACKEND="auto")
    count = int(stderr.split()[-1])
    assert count > 10 and stderr.count("python") == stderr.count("native") == count and "jit" not in stderr


def test_the_process_keeps_its_settings(tmp_path):
    script = """
import logging, random, cv2, scipy.special

def settings():
    return (
        dict(os.environ), np.get_printoptions(), np.geterr(), np.random.get_state()[1].tolist(), random.getstate(),
        list(warnings.filters), sys.stderr, os.fstat(2).st_ino, list(logging.root.handlers), logging.root.level,
        cv2.getNumThreads(), Image.MAX_IMAGE_PIXELS, os.getcwd(), threading.active_count(), np.float32(1e-40) * 1 > 0,
    )

before = settings()
lipshade.save(lipshade.render(portrait(), SHADES[0]), os.path.join(os.environ["FOLDER"], "out.jpg"))
lipshade.Face.all(photo)
lipshade.nearest(lipshade.Lipstick("red"), lipshade.read_catalog(os.path.join(os.environ["FOLDER"], "shades.csv")))
assert settings() == before, [(a, b) for a, b in zip(before, settings()) if a != b]
assert not {"mediapipe", "matplotlib.pyplot", "colour"} & set(sys.modules)
"""
    (tmp_path / "shades.csv").write_text("name,color\nRuby,#b0172a\n", "utf-8")
    assert run(PRELUDE + script, FOLDER=str(tmp_path)) == ""


def test_numpy_shades_where_drjit_is_not_installed():
    script = """
sys.modules["drjit"] = None
assert lipshade.get_backend() == "numpy" and (lipshade.render(photo, SHADES[0]) != photo).any()
"""
    assert run(PRELUDE + script, LIPSHADE_BACKEND="auto") == ""


def test_the_hub_is_asked_for_a_commit_and_told_nothing_though_it_was_imported_first(tmp_path):
    needs("timm", "eval")
    from lipshade.learned.pretrained import REVISIONS

    requests = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["user-agent"]))
            self.send_error(404)

        do_GET = do_POST = do_HEAD

    script = """
import huggingface_hub.utils, lipshade
assert "torch/" in huggingface_hub.utils.build_hf_headers()["user-agent"]
try:
    lipshade.evaluation.Inception()
except lipshade.LipshadeError as error:
    assert "cannot download" in str(error)
"""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        opt_outs = ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_TELEMETRY", "DO_NOT_TRACK", "HF_HUB_OFFLINE")
        places = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "LIPSHADE_WEIGHTS": ""}
        address = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        try:
            run(script, **dict.fromkeys(opt_outs, "0"), **places, **address)
        finally:
            server.shutdown()
    path, agent = requests[-1]
    assert path == f"/timm/inception_v3.tv_in1k/resolve/{REVISIONS['inception_v3']}/model.safetensors"
    assert "torch" not in agent and "agent" not in agent


def test_a_thread_that_outlives_the_main_one_still_finds_every_face():
    script = """
def late():
    threading.main_thread().join()
    print(len(lipshade.Face.all(np.hstack([photo, photo]))), file=sys.stderr)

lipshade.Face.all(photo)
threading.Thread(target=late).start()
"""
    assert run(PRELUDE + script) == "2\n"
