"""Each fault ends in the right result or in one clear error."""

import contextlib
import errno
import gc
import io
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import psutil
import pytest
from helpers import needs_llvm
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lipshade
from lipshade import Face, LipshadeError, Lipstick, render
from lipshade.catalogs.products import parse_catalog
from lipshade.cli import main
from lipshade.photos.folders import portrait
from lipshade.photos.read import decode_photo
from lipshade_kernels import backends


@contextlib.contextmanager
def result_or_one_line():
    try:
        yield
    except LipshadeError as error:
        assert str(error) and "\n" not in str(error)


def damaged(data, rng):
    """Cut short, or with a few bytes changed, more often near the ends, where the structure is."""
    if rng.random() < 0.25:
        return data[: rng.integers(len(data))]
    values = np.frombuffer(data, np.uint8).copy()
    places = rng.integers(*[(0, 200), (-200, 0), (0, len(data))][rng.integers(3)], rng.integers(1, 6))
    values[places % len(data)] = rng.integers(256, size=len(places))
    return values.tobytes()


@pytest.mark.filterwarnings("ignore::Warning:PIL")
@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP", "GIF", "JPEG2000", "PPM"])
def test_a_damaged_photo(photo, name, monkeypatch):
    monkeypatch.setattr("lipshade.photos.pixels.MAX_PIXELS", 1_000_000)
    exif, rng = Image.Exif(), np.random.default_rng(0)
    exif[0x0112] = 6
    Image.fromarray(photo[::20, ::20]).save(file := io.BytesIO(), name, exif=exif)
    assert decode_photo(file.getvalue(), "mislabelled.jpg").pixels.size == photo[::20, ::20].size
    for _ in range(int(os.environ.get("LIPSHADE_FUZZ", 150))):
        with result_or_one_line():
            assert decode_photo(damaged(file.getvalue(), rng), "a.jpg").pixels.shape[2] in (3, 4)


def catalogue(suffix):
    if suffix == "xlsx":
        (book := openpyxl.Workbook()).active.append(["hex", "finish", "opacity"])
        book.active.append(["#b0172a", "matte", 0.8])
        book.save(file := io.BytesIO())
        return file.getvalue()
    texts = {"csv": 'hex,finish,opacity\n#b0172a,matte,"0,8"\n', "json": '{"a": [{"hex": "b0172a", "opacity": 0.8}]}'}
    return texts[suffix].encode()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
def test_a_damaged_catalogue(suffix):
    data, rng = catalogue(suffix), np.random.default_rng(0)
    for _ in range(int(os.environ.get("LIPSHADE_FUZZ", 150))):
        with result_or_one_line():
            for product in parse_catalog(damaged(data, rng), f"a.{suffix}")[0]:
                assert 0 <= product.lipstick.opacity <= 1


NEARLY_COLOURS = st.from_regex(r"(#|rgba?\(|hs[lvb]\()?([\da-f]{0,9}|([-\d.٣²]{0,5}%?,? ?){3,4})\)?", fullmatch=True)


@given(st.one_of(st.text(), NEARLY_COLOURS, st.binary(), st.lists(st.one_of(st.integers(), st.floats(), st.none()))))
def test_anything_given_as_a_colour(value):
    with result_or_one_line():
        color = Lipstick(value).color
        assert len(bytes.fromhex(color[1:])) == 3 and Lipstick(color).color == color


@given(
    st.lists(st.one_of(st.text(), NEARLY_COLOURS, st.floats().map(str)), min_size=4, max_size=4),
    st.sampled_from(",;\t"),
)
def test_anything_in_a_catalogues_cells(cells, separator):
    text = "\n".join(separator.join(row) for row in (["color", "finish", "opacity", "roughness"], cells))
    with result_or_one_line():
        for product in parse_catalog(text.encode(), "a.csv")[0]:
            lipstick = product.lipstick
            assert Lipstick.from_json(lipstick.to_json()) == lipstick


@pytest.mark.parametrize("command", ["render me.png", "swatch", "mesh me.png"])
@pytest.mark.parametrize(("fault", "status"), [(OSError(errno.ENOSPC, "No space left"), 1), (KeyboardInterrupt(), 130)])
def test_a_write_that_fails_keeps_the_old_file(tmp_path, monkeypatch, capfd, photo, command, fault, status):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo).save("me.png")
    (old := Path("old.glb" if "mesh" in command else "old.png")).write_bytes(b"kept")
    real_open = Path.open

    class Filling(io.FileIO):
        def write(self, data):
            super().write(bytes(data)[:10])
            raise fault

    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", *rest, **named: (
            Filling(path, mode) if mode == "xb" else real_open(path, mode, *rest, **named)
        ),
    )
    assert main([*command.split(), "--color", "red", "-o", str(old)]) == status
    assert capfd.readouterr().err.count("\n") == 1
    assert old.read_bytes() == b"kept" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C to the whole console")
def test_ctrl_c_stops_a_catalogue_with_one_line_and_whole_files(tmp_path, photo):
    lipshade.save(photo, tmp_path / "photos/me.jpg")
    (tmp_path / "shades.csv").write_text("\n".join(["hex", *(f"#{n:06x}" for n in range(5000))]), encoding="utf-8")
    command = [sys.executable, "-m", "lipshade", "catalog", "shades.csv", "photos", "-o", "out"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        while not any(tmp_path.glob("out/photos/me/*.jpg")):
            with pytest.raises(subprocess.TimeoutExpired):
                job.wait(0.05)
        job.send_signal(signal.SIGINT)
        assert (job.communicate()[1], job.returncode) == ("lipshade: interrupted\n", 130)
    for file in (tmp_path / "out/photos/me").iterdir():
        assert np.array(Image.open(file)).shape == photo.shape


def test_ctrl_c_while_drjit_loads_is_no_reason_to_go_on_without_it(monkeypatch):
    def interrupted():
        raise ImportError("cannot load") from KeyboardInterrupt()

    monkeypatch.setattr(backends, "import_drjit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        backends.problem.__wrapped__("llvm")


@pytest.mark.parametrize(("code", "message"), [(errno.ENOSPC, "lipshade: cannot write: No space\n"), (errno.EPIPE, "")])
def test_output_that_cannot_be_printed_gives_no_traceback(monkeypatch, capsys, code, message):
    class Broken(io.StringIO):
        def flush(self):
            raise OSError(code, "No space")

    monkeypatch.setattr(sys, "stdout", Broken())
    assert main(["fit", str(portrait())]) == 1 and capsys.readouterr().err == message


def test_eight_threads_on_one_new_face_get_what_one_does(photo):
    rng = np.random.default_rng(0)
    shades = [Lipstick(rng.random(3), roughness=rng.random()) for _ in range(96)]

    def job(face, n):
        method = ("corrected", "analytic", "tiny")[n % 3]
        return render(face, shades[n : n + 3] if n % 2 else shades[n], method=method, crop=True), face.matte

    alone, shared = Face.from_image(photo), Face.from_image(photo)
    with ThreadPoolExecutor(8) as pool:
        for n, found in enumerate(pool.map(lambda n: job(shared, n), range(len(shades)))):
            assert all(map(np.array_equal, found, job(alone, n)))


@needs_llvm
def test_a_thread_for_each_request_leaves_nothing_behind(face, use_backend):
    use_backend("llvm")

    def memory_after(count):
        for _ in range(count):
            request = threading.Thread(target=lambda: render(replace(face), {"color": "red"}, crop=True))
            request.start()
            request.join()
        gc.collect()
        return psutil.Process().memory_info().rss

    before, after = memory_after(30), memory_after(200)
    assert after - before < 0.2 * 200 * face._rows.nbytes


@needs_llvm
def test_ten_thousand_renders_leave_nothing_behind(tmp_path, photo, use_backend):
    import drjit as dr

    use_backend("llvm")
    lipshade.save(photo[::2, ::2], tmp_path / "me.png")
    face, rng = Face.from_image(tmp_path / "me.png"), np.random.default_rng(0)

    def kernels_of(count):
        hashes = set()
        for n in range(count):
            with dr.kernel_history() as history:
                shades = [
                    Lipstick(rng.random(3), roughness=rng.random()) for _ in range(1 if n % 8 else rng.integers(2, 9))
                ]
                render(face, shades, crop=n % 3 > 0)
            hashes |= {launch.hash for launch in history if launch.hash}
        gc.collect()
        return hashes, psutil.Process().memory_info().rss

    (early, before), (late, after) = kernels_of(500), kernels_of(10_000)
    assert late == early and after - before < 5e6
