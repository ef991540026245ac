"""A tracked frame beside MediaPipe alone, on clips; and the command's memory as a clip grows.

python benchmarks/video.py CLIP...
"""

import sys
import tempfile
import time
from pathlib import Path

import av
import mediapipe as mp
import numpy as np
from timing import header, peak_megabytes, row, write_clip

import lipshade

GLOSS = lipshade.Lipstick("#b0172a", "gloss")

header("Clip", "Frames", "With lips", "MediaPipe alone, ms", "Tracked and painted, ms")
for clip in sys.argv[1:]:
    with av.open(clip) as container, mp.solutions.face_mesh.FaceMesh(True, refine_landmarks=True) as mesh:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
        tracker, times, found = lipshade.Tracker(), [], 0
        for frame in frames:
            start = time.perf_counter()
            mesh.process(frame)
            middle = time.perf_counter()
            if face := tracker.update(frame):
                found += lipshade.render(face, GLOSS).any()
            times.append([middle - start, time.perf_counter() - middle])
    row(Path(clip).stem, len(frames), found, *1e3 * np.median(times, axis=0))

header("Frames", "`lipshade video`, s", "Peak MB")
for count in 100, 1000:
    with tempfile.TemporaryDirectory() as folder:
        write_clip(source := f"{folder}/in.mp4", count, frames)
        command = [sys.executable, "-m", "lipshade", "video", source, "--color", "red", "-o", f"{folder}/out.mp4"]
        start, peak = time.perf_counter(), peak_megabytes(command)
        row(count, time.perf_counter() - start, peak)
