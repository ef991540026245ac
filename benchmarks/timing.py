"""Shared by the benchmarks: interleaved timing, tables, and test photos."""

import subprocess
import sys
import time

import cv2
import numpy as np
from PIL import Image

from lipshade.photos.folders import portrait

# Measured from a small parent, since a child's peak starts at its parent's.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
"""


def peak_megabytes(command):
    return float(subprocess.check_output([sys.executable, "-c", PEAK, *command]))


def medians(jobs, rounds=15):
    """Milliseconds for each job. They take turns, so that a busy machine slows all alike."""
    times = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: 1e3 * np.median(seconds[1:]) for name, seconds in times.items()}


def row(*cells):
    texts = (cell if isinstance(cell, str) else f"{cell:.3g}" if cell < 1000 else f"{cell:,.0f}" for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def photo(width, height=None):
    """The demo's portrait, scaled to `height` and mirrored out to `width`. Its mouth is 14% of that height wide."""
    height = height or width
    square = np.array(Image.open(portrait()))[:512]
    scaled = cv2.resize(square, (height, height), interpolation=cv2.INTER_CUBIC if height > 512 else cv2.INTER_AREA)
    return cv2.copyMakeBorder(scaled, 0, 0, 0, width - height, cv2.BORDER_REFLECT)
