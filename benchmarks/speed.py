"""The Python calls and the command, beside MediaPipe alone and the usual OpenCV overlay. Peak memory needs Unix."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np
from PIL import Image
from timing import header, medians, peak_megabytes, photo, row

import lipshade
from lipshade.face.topology import LIP_CURVES

BARE_SCRIPT = """
import sys, mediapipe as mp, numpy as np
from PIL import Image
pixels = np.asarray(Image.open(sys.argv[1]))
mp.solutions.face_mesh.FaceMesh(True, refine_landmarks=True).process(pixels)
Image.fromarray(pixels).save(sys.argv[2], quality=95)
"""
SIZES = {"224 px": (224, 224), "1024 px": (1024, 1024), "12 MP": (4000, 3000), "48 MP": (8000, 6000)}
rng = np.random.default_rng(0)


def shade():
    return {"color": f"#{rng.integers(1 << 24):06x}", "roughness": rng.uniform(0.1, 0.9)}


def overlay(pixels, rings):
    """What open-source try-on does: a blurred polygon, added to the frame."""
    tint = cv2.GaussianBlur(cv2.fillPoly(np.zeros_like(pixels), rings, (176, 23, 42)), (7, 7), 4)
    return cv2.addWeighted(pixels, 1, tint, 0.4, 0)


def time_calls(pixels, mesh):
    face = lipshade.Face.from_image(pixels)
    edges = np.int32(face.landmarks[LIP_CURVES, :2])
    rings = [np.vstack([edges[0], edges[3, ::-1]]), np.vstack([edges[1], edges[2, ::-1]])]
    cold = medians({"mesh": lambda: mesh.process(pixels), "photo": lambda: lipshade.render(pixels, shade())}, 9)
    warm = medians(
        {
            "overlay": lambda: overlay(pixels, rings),
            "shade": lambda: lipshade.render(face, shade()),
            "crop": lambda: lipshade.render(face, shade(), crop=True),
        }
    )
    many = medians({"many": lambda: lipshade.render(face, [shade() for _ in range(64)], crop=True)}, 3)
    return *cold.values(), *warm.values(), many["many"] / 64


def time_command(source):
    output = source.with_stem("out")
    commands = [
        [sys.executable, "-c", BARE_SCRIPT, source, output],
        [sys.executable, "-m", "lipshade", "render", source, "--color", "red", "-o", output],
    ]
    times = medians({n: partial(subprocess.run, c, check=True, capture_output=True) for n, c in enumerate(commands)}, 3)
    return *times.values(), *map(peak_megabytes, commands)


header("Photo, ms", "MediaPipe alone", "New photo", "OpenCV overlay", "New shade", "With `crop`", "Each of 64 crops")
with mp.solutions.face_mesh.FaceMesh(True, refine_landmarks=True) as face_mesh:
    for name, size in SIZES.items():
        row(name, *time_calls(photo(*size), face_mesh))

header("JPEG", "Bare script, ms", "`lipshade render`, ms", "Bare script, peak MB", "`lipshade render`, peak MB")
with tempfile.TemporaryDirectory() as folder:
    for name, size in SIZES.items():
        Image.fromarray(photo(*size)).save(Path(folder, "in.jpg"), quality=95)
        row(name, *time_command(Path(folder, "in.jpg")))
