import os
from pathlib import Path

import numpy as np
import pytest
from helpers import as_shown
from PIL import Image

import lipshade
from lipshade.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, photo):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    Image.fromarray(photo).save("in/a.png", compress_level=0)
    Image.fromarray(photo[:, ::-1]).save("in/deep/b.bmp")
    Image.fromarray(photo).save("c.v2.jpg")


def files(folder="."):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_each_result_keeps_its_name_and_is_what_one_photo_gives():
    assert main(["render", "in", "c.v2.jpg", "in/a.png", "--color", "red", "-o", "out"]) == 0
    assert set(files("out")) == {"a.png", "deep/b.png", "c.v2.jpg"}
    for photo, result in ("in/a.png", "out/a.png"), ("in/deep/b.bmp", "out/deep/b.png"):
        assert np.array_equal(as_shown(result), lipshade.render(photo, {"color": "red"}))


def test_one_photo_may_go_to_a_folder_that_exists():
    Path("out").mkdir()
    assert main(["render", "c.v2.jpg", "--color", "red", "--layer", "-o", "out"]) == 0
    assert Image.open("out/c.v2.png").mode == "RGBA"


def test_a_bad_photo_is_named_and_does_not_stop_the_others(capsys):
    Image.new("RGB", (64, 64), "grey").save("in/0.png")
    assert main(["render", "in", "--color", "red", "--format", "webp", "-o", "out"]) == 3
    assert set(files("out")) == {"a.webp", "deep/b.webp"}
    (line,) = capsys.readouterr().err.splitlines()
    assert "0.png" in line and "no face" in line


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("in -o in", "is an input"),
        ("in -o in/out", "is an input"),
        ("in/a.png c.v2.jpg -o .", "is an input"),
        ("in/a.png c.v2.jpg -o linked", "is an input"),
        ("in/deep --like other/b.png -o other", "is an input"),
        ("in other -o out", "would both be"),
        ("in -o out.jpg", "names a file"),
        ("in nobody.png -o out", "nobody.png"),
        ("in --layer --format jpg -o out", "exact values"),
        ("in --format jgp -o out", "jgp"),
        ("in --method best -o out", "best"),
        ("in --faces some -o out", "--faces takes"),
        ("in --matte c.v2.jpg -o out", "one photo"),
        ("c.v2.jpg --format png -o out.jpg", "suffix"),
    ],
)
def test_a_refusal_comes_first_and_writes_nothing(command, cause, capsys):
    Path("other").mkdir(), Path("linked").mkdir()
    Path("other/A.png").write_bytes(Path("in/a.png").read_bytes())
    Path("other/b.png").write_bytes(b"a look")
    os.link("in/a.png", "linked/a.png")
    before = files()
    assert main(["render", *command.split(), "--color", "red"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and files() == before
