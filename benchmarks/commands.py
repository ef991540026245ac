"""The commands that `speed.py` times, start-up included."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from timing import SIZES, peak_megabytes, photo, write_catalog, write_clip

import lipshade

BARE_SCRIPT = """
import sys, mediapipe as mp, numpy as np
from PIL import Image
pixels = np.asarray(Image.open(sys.argv[1]))
mp.solutions.face_mesh.FaceMesh(True, refine_landmarks=True).process(pixels)
Image.fromarray(pixels).save("bare.jpg", quality=95)
"""
BARE_LOOP = """
import pathlib, mediapipe as mp, numpy as np
from PIL import Image
mesh = mp.solutions.face_mesh.FaceMesh(True, refine_landmarks=True)
for file in pathlib.Path("many").iterdir():
    mesh.process(pixels := np.asarray(Image.open(file)))
    Image.fromarray(pixels).save("bare.jpg", quality=95)
"""
# The studio serves until it is stopped, so this stops it once it is ready.
STUDIO = """
import socketserver, lipshade.cli
socketserver.BaseServer.serve_forever = lambda *given, **named: None
lipshade.cli.main(["studio", "--no-browser"])
"""


class Command(NamedTuple):
    name: str
    arguments: list[str]
    rival: str
    floor: list[str]
    rounds: int

    def run(self, folder, peaks):
        shutil.rmtree(Path(folder, "out"), ignore_errors=True)
        peaks.append(peak_megabytes([sys.executable, *self.arguments], folder))


def file_of(size):
    return size.replace(" ", "").replace(",", "") + ".jpg"


def bare(size="1024 px"):
    return "Bare script", [sys.executable, "-c", BARE_SCRIPT, file_of(size)]


def importing(*modules):
    return f"Importing {', '.join(modules)}", [sys.executable, "-c", f"import {', '.join(modules)}"]


def command(note, line, floor, rounds=3):
    name = f"`{line.split()[0]}`" + (f", {note}" if note else "")
    return Command(name, ["-m", "lipshade", *line.split()], *floor, rounds)


def write_inputs(folder):
    for name, size in SIZES.items():
        Image.fromarray(photo(*size)).save(Path(folder, file_of(name)), quality=95)
    for n in range(4):
        lipshade.save(pixels := photo(448 + 16 * n), Path(folder, f"set/bare/{n}.jpg"))
        lipshade.save(lipshade.render(pixels, {"color": "#a81a2c"}), Path(folder, f"set/worn/{n}.jpg"))
    for n in range(100):
        lipshade.save(photo(974 + n), Path(folder, f"many/{n}.jpg"))
    write_catalog(Path(folder, "shades.csv"), 100)
    write_clip(Path(folder, "in.mp4"), 60)
    peak_megabytes([sys.executable, "-m", "lipshade", "distill", "--color", "red", "-o", "red.onnx"], folder)


PYTHON, TORCH = ("Python", [sys.executable, "-c", ""]), importing("torch", "mediapipe")
COMMANDS = [
    Command("`import lipshade`", ["-c", "import lipshade"], *PYTHON, 5),
    command("", "--help", PYTHON, 5),
    *(command(size, f"render {file_of(size)} --color red -o out/a.jpg", bare(size)) for size in SIZES),
    command("tiny", "render 1024px.jpg --color red --method tiny -o out/a.jpg", bare()),
    command("layer", "render 1024px.jpg --color red --layer -o out/a.png", bare()),
    command("100 photos", "render many --color red -o out", ("Bare script", [sys.executable, "-c", BARE_LOOP]), 1),
    command("1024 px", "matte 1024px.jpg -o out/a.png", bare()),
    command("refined", "render 1024px.jpg --color red --method refined -o out/a.jpg", bare()),
    command("", "apply 1024px.jpg red.onnx -o out/a.jpg", bare()),
    command("", "web -o out", PYTHON, 1),
    command("", "fit 1024px.jpg", bare()),
    command("", "demo -o out/a.png", bare()),
    command("", "mesh 1024px.jpg --color red -o out/a.glb", bare()),
    command("", "swatch --color red -o out/a.png", importing("cv2", "drjit")),
    command("", "nearest shades.csv --color red", importing("cv2")),
    command("60 frames", "video in.mp4 --color red -o out/a.mp4", bare(), 1),
    command("100 shades on 4 photos", "catalog shades.csv set/bare -o out", bare(), 1),
    command("100 shades on 10 arms", "catalog shades.csv 224px.jpg --skin all -o out", bare(), 1),
    Command("`studio`, until it serves", ["-c", STUDIO], *importing("flask", "cv2"), 1),
    command("crop, 16 samples", "reference 1024px.jpg --color red --crop --samples 16 -o out/a.png", bare(), 1),
    command("500 specular maps", "dataset specular set/bare --count 4 -o out", bare(), 1),
    command("a plain lipstick", "distill --color red -o out/a.onnx", TORCH, 1),
    command("10 steps", "distill --pairs set --steps 10 -o out/a.onnx", TORCH, 1),
    command("matte, 10 steps", "train matte set/bare --steps 10 -o out", TORCH, 1),
    command("2 methods on 4 pairs", "compare --weak set --methods AR corrected -o out", TORCH, 1),
    command("2 methods on 4 pairs", "study make --weak set --methods AR corrected -o out", TORCH, 1),
    command("", "doctor", TORCH, 1),
]
