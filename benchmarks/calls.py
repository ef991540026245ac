"""The Python calls that `speed.py` times. Each case gives our job, its rival, and how many shades the job does."""

import csv
import io
import json
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from timing import SIZES, photo, write_catalog, write_clip

import lipshade
from lipshade import Face, Lipstick, render
from lipshade.face.topology import LIP_CURVES

MEDIAPIPE, OVERLAY, EAGER = "MediaPipe", "Overlay", "Eager torch"
rng = np.random.default_rng(0)


class Case(NamedTuple):
    name: str
    rival: str
    prepare: Callable


def shades(count=None, **given):
    """A function that gives new ones each time, without the cost of drawing them."""
    drawn = [{"color": f"#{rng.integers(1 << 24):06x}", "roughness": rng.uniform(0.1, 0.9)} for _ in range(4200)]
    drawn, starts = [{"color": x["color"], **given} if given else x for x in drawn], iter(range(1 << 30))
    return lambda: drawn[(start := next(starts) % 100) : start + count] if count else drawn[next(starts) % 4200]


@cache
def face_mesh(faces=1):
    import mediapipe as mp

    return mp.solutions.face_mesh.FaceMesh(True, faces, refine_landmarks=True)


def overlay_on(face):
    """What open-source try-on does: a blurred polygon, added to the frame."""
    pixels, edges = face._photo.pixels, np.int32(face.landmarks[LIP_CURVES, :2])
    rings = [np.vstack([edges[0], edges[3, ::-1]]), np.vstack([edges[1], edges[2, ::-1]])]

    def overlay():
        tint = cv2.GaussianBlur(cv2.fillPoly(np.zeros_like(pixels), rings, (176, 23, 42)), (7, 7), 4)
        return cv2.addWeighted(pixels, 1, tint, 0.4, 0)

    return overlay


def on_photo(size, job, faces=1):
    pixels, shade = photo(*SIZES[size]), shades()
    return lambda: job(pixels, shade()), lambda: face_mesh(faces).process(pixels), 1


def on_face(size, count=None, call=render, lipstick=(), **options):
    face, shade = Face.from_image(photo(*SIZES[size])), shades(count, **dict(lipstick))
    return lambda: call(face, shade(), **options), overlay_on(face), count or 1


def with_tensors(size, count, backward):
    import torch

    face, colors = Face.from_image(photo(*SIZES[size])), torch.rand(count, 3, requires_grad=backward)

    def job(backend):
        lipshade.set_backend(backend)
        result = render(face, {"color": colors}, crop=True)
        return result.mean().backward() if backward else result

    return partial(job, "auto"), partial(job, "numpy"), 1


def with_mouths(count, backward):
    import torch

    mouths = lipshade.Mouths.from_faces([Face.from_image(photo(1024))])[[0] * count]
    colors = torch.rand(count, 3, requires_grad=backward)

    def job(backend):
        lipshade.set_backend(backend)
        result = render(mouths, {"color": colors})
        return result.mean().backward() if backward else result

    return partial(job, "auto"), partial(job, "numpy"), 1


def from_file(size):
    Image.fromarray(photo(*SIZES[size])).save("in.jpg", quality=95)
    return lambda: Face.from_image("in.jpg"), lambda: face_mesh().process(np.asarray(Image.open("in.jpg"))), 1


def from_landmarks():
    points = Face.from_image(photo(1024)).landmarks
    return on_photo("1024 px", lambda pixels, _: Face.from_landmarks(pixels, points))


def with_own_matte(size):
    face = Face.from_image(photo(*SIZES[size]))
    return partial(face.with_matte, face.matte), overlay_on(face), 1


def lips_alone(size):
    face = Face.from_image(pixels := photo(*SIZES[size]))
    left, top, right, bottom = np.add(face.box, np.multiply([-1, -1, 1, 1], (face.box.right - face.box.left) // 5))
    crop = pixels[top:bottom, left:right].copy()
    return partial(render, crop, {"color": "red"}), lambda: face_mesh().process(pixels), 1


def from_swatch(side):
    smear = Image.fromarray(lipshade.swatch({"color": "#b0172a"}, size=side))
    pixels = np.array(Image.alpha_composite(Image.new("RGBA", smear.size, "white"), smear).convert("RGB"))
    return partial(lipshade.fit, pixels), lambda: face_mesh().process(pixels), 1


def rendered_pairs():
    lipshade.save(pixels := photo(1024), "photos/a.jpg")
    pairs = lipshade.datasets.RenderedPairs("photos", 32)
    return lambda: [pairs[n] for n in range(32)], overlay_on(Face.from_image(pixels)), 32


def tracking_two():
    frames = [np.roll(np.tile(photo(480), (1, 2, 1)), n, 1) for n in (*range(12), *range(12, 0, -1))]
    tracker = lipshade.Tracker(faces="all")
    return (
        lambda: [render(tracker.update_all(frame), {"color": "red"}) for frame in frames],
        lambda: face_mesh(2).process(frames[0]),
        len(frames),
    )


def encoding(pixels, name="PNG", **options):
    return lambda: Image.fromarray(pixels).save(io.BytesIO(), name, **options)


def saving(size):
    pixels = photo(*SIZES[size])
    return lambda: lipshade.save(pixels, "out.jpg"), encoding(pixels, "JPEG", quality=95, subsampling=0), 1


def drawing(job):
    return job, encoding(job(), compress_level=3), 1


def tracking():
    frames, tracker = [np.roll(photo(640, 480), n, 1) for n in (*range(12), *range(12, 0, -1))], lipshade.Tracker()
    shade = shades()
    return (
        lambda: [render(tracker.update(frame), shade()) for frame in frames],
        lambda: face_mesh().process(frames[0]),
        len(frames),
    )


def video():
    import av

    write_clip("in.mp4", 60)

    def floor():
        with av.open("in.mp4") as source, av.open("floor.mp4", "w") as copy:
            stream = copy.add_stream("libx264", 30, {"crf": "18", "preset": "veryfast"})
            for frame in source.decode(video=0):
                face_mesh().process(pixels := frame.to_ndarray(format="rgb24"))
                copy.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
            copy.mux(stream.encode(None))

    return lambda: lipshade.render_video("in.mp4", "out.mp4", {"color": "red"}), floor, 1


def catalog_job():
    write_catalog("shades.csv", 200)
    lipshade.save(pixels := photo(1024), "photos/a.jpg")
    runs, floor = iter(range(1000)), encoding(pixels, "JPEG", quality=90, subsampling=0)
    return lambda: lipshade.render_catalog("shades.csv", "photos", f"out{next(runs)}", workers=1), floor, 200


def reading(count, job):
    write_catalog("shades.csv", count)
    return job, lambda: list(csv.DictReader(Path("shades.csv").read_text(encoding="utf-8").splitlines())), 1


def envmap():
    cv2.imwrite("room.hdr", np.float32(photo(2048, 1024) / 100) ** 4)
    return lambda: lipshade.Light.from_envmap("room.hdr"), lambda: cv2.imread("room.hdr", cv2.IMREAD_UNCHANGED), 1


def round_trip():
    lipstick = Lipstick("red", "gloss")
    return lambda: Lipstick.from_json(lipstick.to_json()), lambda: json.loads(json.dumps(vars(lipstick), indent=2)), 1


def applying(size):
    subprocess.run([sys.executable, "-m", "lipshade", "distill", "--color", "red", "-o", "red.onnx"], check=True)
    return on_photo(size, lambda pixels, _: lipshade.apply_look(pixels, "red.onnx"))


def one_by_one(face, lipsticks, **options):
    return sum(1 for _ in lipshade.render_each(face, lipsticks, **options))


def baseline(name):
    return lambda face, shade: lipshade.baselines.BASELINES[name](face, shade)


ENDS, USUAL = ("224 px", "48 MP"), "1024 px"
CASES = [
    *(Case(f"`render`, new photo, {s}", MEDIAPIPE, partial(on_photo, s, render)) for s in SIZES),
    *(Case(f"`render`, new shade, {s}", OVERLAY, partial(on_face, s)) for s in SIZES),
    *(Case(f"`render`, crop, {s}", OVERLAY, partial(on_face, s, crop=True)) for s in SIZES),
    *(Case(f"`render`, each of 64 crops, {s}", OVERLAY, partial(on_face, s, 64, crop=True)) for s in SIZES),
    *(
        Case(f"`render`, each of 4,096 crops, {s}", OVERLAY, partial(on_face, s, 4096, crop=True))
        for s in (ENDS[0], USUAL)
    ),
    Case("`render_each`, each of 64", OVERLAY, partial(on_face, USUAL, 64, one_by_one)),
    *(
        Case(f"`render`, crop, {name}", OVERLAY, partial(on_face, USUAL, lipstick={"finish": name}, crop=True))
        for name in lipshade.FINISHES
    ),
    *(
        Case(f"`render`, crop, {name}", OVERLAY, partial(on_face, USUAL, method=name, crop=True))
        for name in ("analytic", "refined", "tiny")
    ),
    *(
        Case(f"`render`, tiny, new photo, {s}", MEDIAPIPE, partial(on_photo, s, partial(render, method="tiny")))
        for s in (*ENDS, USUAL)
    ),
    *(
        Case(
            f"`render`, tensors, {'and backward, ' * back}{count:,} at {s}",
            EAGER,
            partial(with_tensors, s, count, back),
        )
        for back in (False, True)
        for s, count in ((USUAL, 1), (USUAL, 64), (ENDS[0], 4096), (ENDS[1], 1))
    ),
    Case(
        "`Mouths.from_faces`, 1024 px",
        OVERLAY,
        partial(on_face, USUAL, call=lambda x, _: lipshade.Mouths.from_faces(x)),
    ),
    Case("`render`, 64 `Mouths`", EAGER, partial(with_mouths, 64, False)),
    Case("`render`, 64 `Mouths`, and backward", EAGER, partial(with_mouths, 64, True)),
    *(Case(f"`apply_look`, {s}", MEDIAPIPE, partial(applying, s)) for s in ENDS),
    *(Case(f"`Face.from_image`, JPEG, {s}", "Pillow, MediaPipe", partial(from_file, s)) for s in ENDS),
    *(
        Case(f"`Face.all`, {s}", MEDIAPIPE, partial(on_photo, s, lambda pixels, _: Face.all(pixels), 8))
        for s in (*ENDS, USUAL)
    ),
    *(Case(f"`render`, layer, {s}", OVERLAY, partial(on_face, s, layer=True)) for s in (USUAL, ENDS[1])),
    *(Case(f"`render`, lips alone, cut from {s}", MEDIAPIPE, partial(lips_alone, s)) for s in (USUAL, ENDS[1])),
    *(Case(f"`Face.with_matte`, {s}", OVERLAY, partial(with_own_matte, s)) for s in (USUAL, ENDS[1])),
    *(Case(f"`fit`, a swatch, {n} px", MEDIAPIPE, partial(from_swatch, n)) for n in (256, 4096)),
    Case("`RenderedPairs`, an item", OVERLAY, rendered_pairs),
    Case("`Tracker`, a frame with two faces", MEDIAPIPE, tracking_two),
    Case("`Face.from_landmarks`", MEDIAPIPE, from_landmarks),
    *(Case(f"`fit`, {s}", MEDIAPIPE, partial(on_photo, s, lambda pixels, _: lipshade.fit(pixels))) for s in ENDS),
    Case("`Tracker`, a painted frame, 640 px", MEDIAPIPE, tracking),
    Case("`render_video`, 60 frames", "PyAV, MediaPipe", video),
    Case("`render_catalog`, each of 200, one thread", "A JPEG", catalog_job),
    *(Case(f"`save`, JPEG, {s}", "Pillow", partial(saving, s)) for s in ENDS),
    *(
        Case(f"`swatch`, {n} px", "Its PNG", partial(drawing, lambda n=n: lipshade.swatch({"color": "red"}, size=n)))
        for n in (192, 2048)
    ),
    Case("`swatch`, an arm", "Its PNG", partial(drawing, lambda: lipshade.swatch({"color": "red"}, "arm"))),
    Case(
        "`swatch_sheet`",
        "Its PNG",
        partial(drawing, lambda: lipshade.swatch_sheet({x: Lipstick("red", x) for x in lipshade.FINISHES})),
    ),
    Case(
        "`export_mesh`",
        OVERLAY,
        partial(on_face, USUAL, call=lambda face, shade: lipshade.export_mesh(face, shade, "a.glb")),
    ),
    Case(
        "`reference`, crop, 16 samples",
        OVERLAY,
        partial(on_face, USUAL, call=lambda *given: lipshade.reference(*given, crop=True, samples=16)),
    ),
    *(
        Case(f"`baselines`, {name}", OVERLAY, partial(on_face, USUAL, call=baseline(name)))
        for name in ("Colour-Transfer", "LAM")
    ),
    *(
        Case(f"`read_catalog`, {n:,} rows", "`csv`", partial(reading, n, lambda: lipshade.read_catalog("shades.csv")))
        for n in (100, 100_000)
    ),
    Case(
        "`nearest`, 10,000 rows",
        "`csv`",
        partial(reading, 10_000, lambda: lipshade.nearest({"color": "red"}, "shades.csv")),
    ),
    Case("`Light.from_envmap`, 2048 px", "Reading it", envmap),
    Case("`Lipstick`, to JSON and back", "`json`", round_trip),
]
