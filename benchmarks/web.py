"""The try-on element on clips, in headless Chromium. Needs the video extra, selenium, Chromium and chromedriver.

python web.py CLIPS [--look FILE] [--frames FOLDER] [--only camera|stepped|small] [--portraits FILE...]

Each clip is played twice. As Chromium's camera, it gives the frame rate; frames that come while the element is busy are
skipped, so that depends on the machine. Stepped, each frame is sent when the one before is back, which does not.
A frame counts if `Tracker` finds lips in it. Flicker is the mean change of the added colour from one frame to the
next, on lips that the clip's first frame shows, when that frame is repeated with new noise.
Each of the portraits is shrunk to a face of 170 px on a photo of 2000 px, and given to the element and to Python.
"""

import argparse
import base64
import functools
import http.server
import json
import os
import shutil
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from selenium import webdriver
from timing import header, row

import lipshade
from lipshade.face.topology import face_height
from lipshade.web.folder import write_folder

BITS, SQUARE = 10, 8  # a frame's number is written into its top left corner
PATIENCE = 60  # seconds
COLOR = "#b0172a"
START = f"""
const [look, color] = arguments;
await import("./try-on.js");
const view = (window.view = document.body.appendChild(document.createElement("lipshade-try-on")));
Object.assign(view, {{ color, look }});
view.addEventListener("status", () => view.status.state === "error" && done(view.status.message));
const corner = new OffscreenCanvas({BITS * SQUARE}, {SQUARE}).getContext("2d", {{ willReadFrequently: true }});
function shown() {{
  corner.drawImage(view.canvas, 0, 0);
  const pixels = corner.getImageData(0, {SQUARE // 2}, {BITS * SQUARE}, 1).data;
  let number = 0;
  for (let bit = 0; bit < {BITS}; bit++) number |= (pixels[4 * {SQUARE} * (bit + 0.5)] > 128) << bit;
  return number;
}}
window.log = [];
"""
CAMERA = """
view.addEventListener("frame", ({ detail }) => {
  log.push([shown(), detail.painted, detail.milliseconds ?? 0, performance.now()]);
  if (log.at(-1)[3] - log[0][3] > 8000) done(log);
});
view.toggleAttribute("camera");
"""
STEPPED = """
const video = Object.assign(document.createElement("video"), { preload: "auto" });
video.src = URL.createObjectURL(await (await fetch("clip.mp4", { cache: "no-store" })).blob());
video.currentTime = 0.5 / 30;
await new Promise((loaded) => (video.onseeked = loaded));
view.addEventListener("frame", ({ detail }) => {
  // The picture can lag behind the seek.
  if (shown() !== log.length) return video.seeking || video.dispatchEvent(new Event("seeked"));
  log.push([detail.painted, view.canvas.toDataURL()]);
  if (log.length >= Math.round(30 * video.duration)) done(log);
  else video.currentTime = (log.length + 0.5) / 30;
});
video.requestVideoFrameCallback = () => 0; // so that each frame is sent once, when the seek ends
view.source = video;
"""
PHOTOS = """
for (const name of await (await fetch("photos.json")).json()) {
  view.source = name;
  log.push((await new Promise((next) => view.addEventListener("frame", next, { once: true }))).detail.painted);
}
done(log);
"""


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def chromium(site, camera=None):
    options = webdriver.ChromeOptions()
    flags = ["headless", "disable-background-networking", "disable-dev-shm-usage", "no-proxy-server"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "use-fake-ui-for-media-stream"]
    flags += ["use-fake-device-for-media-stream", f"use-file-for-fake-video-capture={camera}"] * bool(camera)
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site)) as server,
        webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser.get(f"http://127.0.0.1:{server.server_port}/blank.html")
        yield browser
        server.shutdown()


def played(browser, body, look):
    """The script's `log`, once it is done."""
    browser.refresh()
    guarded = f"(async () => {{ {START}{body} }})().catch((error) => done(String(error)))"
    browser.execute_script(f"const done = (x) => (window.result ??= x); {guarded}", look, COLOR)
    count, since = 0, time.monotonic()
    while not (log := browser.execute_script("return window.result")):
        time.sleep(1)
        if (now := browser.execute_script("return window.log?.length")) != count:
            count, since = now, time.monotonic()
        assert time.monotonic() - since < PATIENCE, f"no frame came after {count}"
    assert not isinstance(log, str), log
    return log


def numbered(frames):
    for number, frame in enumerate(map(np.copy, frames)):
        frame[:SQUARE, : BITS * SQUARE] = 255 * (number >> np.arange(BITS) & 1).repeat(SQUARE)[:, None]
        yield frame


def read_clip(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), 1 << BITS)]


def as_camera(site, look, frames, has_lips):
    with av.open(site / "camera.y4m", "w") as container:
        encode(container, container.add_stream("rawvideo", 30), frames)
    with chromium(site, site / "camera.y4m") as browser:
        number, painted, work, clock = np.array(played(browser, CAMERA, look), float).T
    counted = has_lips[number.astype(int)]
    return len(number), 100 * painted[counted].mean(), 1000 * (len(number) - 1) / np.ptp(clock), np.median(work)


def encode(container, stream, frames):
    codec = stream.codec_context
    codec.height, codec.width, codec.pix_fmt = *frames[0].shape[:2], "yuv420p"
    for frame in [*map(av.VideoFrame.from_ndarray, numbered(frames)), None]:
        container.mux(stream.encode(frame))


def stepped(browser, site, look, frames):
    """Whether each frame was painted, and its picture."""
    with av.open(site / "clip.mp4", "w") as container:
        options = {"preset": "ultrafast", "crf": "4", "g": "1", "colorspace": "smpte170m"}
        encode(container, container.add_stream("libx264", 30, options), frames)
    painted, urls = zip(*played(browser, STEPPED, look))
    files = (np.frombuffer(base64.b64decode(url.partition(",")[2]), np.uint8) for url in urls)
    return np.array(painted), [cv2.imdecode(file, cv2.IMREAD_COLOR_RGB) for file in files]


def flicker(pictures, frames, lips):
    added = [(picture.astype(float) - frame)[lips].mean(0) for picture, frame in zip(pictures, frames)]
    return np.abs(np.diff(added[5:], axis=0)).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--look", type=Path)
    parser.add_argument("--frames", type=Path, help="a folder for the stepped frames")
    parser.add_argument("--only", choices=("camera", "stepped", "small"))
    parser.add_argument("--portraits", type=Path, nargs="+", default=[])
    given, clips = parser.parse_args(), {}
    for path in sorted(given.clips.iterdir()) if given.only != "small" else ():
        frames, tracker = read_clip(path), lipshade.Tracker()
        clips[path.stem] = frames, np.array([tracker.update(frame) is not None for frame in frames])
    with tempfile.TemporaryDirectory() as folder:
        write_folder(site := Path(folder))
        (site / "blank.html").write_text("<!doctype html><body>")
        look = given.look and Path(shutil.copy(given.look, site / "look.onnx")).name
        if given.only in (None, "stepped"):
            report_stepped(site, look, clips, given.frames)
        if given.portraits:
            report_small(site, look, given.portraits)
        if given.only in (None, "camera"):
            header("As the camera, 8 s", "Frames shown", "Painted, %", "Frames a second", "Median ms in the worker")
            for name, clip in clips.items():
                row(name, *as_camera(site, look, *clip))


def report_stepped(site, look, clips, kept):
    header(
        "Stepped",
        "Frames",
        "`Tracker` finds lips",
        "Of those, painted",
        "Others painted",
        "Flicker, levels",
        "`Tracker`'s",
    )
    with chromium(site) as browser:
        for name, (frames, has_lips) in clips.items():
            painted, pictures = stepped(browser, site, look, frames)
            for number, picture in enumerate(pictures) if kept else ():
                lipshade.save(picture, kept / f"{name}-{number:03}.png")
            first, rng, tracker = frames[has_lips.argmax()], np.random.default_rng(0), lipshade.Tracker()
            noisy = [cv2.add(first, rng.normal(0, 3, first.shape), dtype=cv2.CV_8U) for _ in range(16)]
            ours, noisy = stepped(browser, site, look, noisy)[1], read_clip(site / "clip.mp4")
            theirs = [lipshade.render(tracker.update(x), {"color": COLOR}) for x in noisy]
            lips = lipshade.Face.from_image(first).matte > 0.5
            counts = len(frames), has_lips.sum(), (painted & has_lips).sum(), (painted & ~has_lips).sum()
            row(name, *counts, flicker(ours, noisy, lips), flicker(theirs, noisy, lips))


def report_small(site, look, portraits):
    rng, in_python = np.random.default_rng(0), np.zeros(len(portraits), bool)
    for n, file in enumerate(portraits):
        face = lipshade.Face.from_image(file)
        scale = 170 / face_height(face.landmarks)
        small = cv2.resize(face._photo.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        room = 2000 - np.array(small.shape[:2])
        (top, left), (bottom, right) = (before := rng.integers(room)), room - before
        lipshade.save(cv2.copyMakeBorder(small, top, bottom, left, right, cv2.BORDER_REPLICATE), site / f"{n}.jpg")
        with suppress(lipshade.NoFaceError):
            lipshade.render(site / f"{n}.jpg", {"color": COLOR}, method="tiny")
            in_python[n] = True
    (site / "photos.json").write_text(json.dumps([f"{n}.jpg" for n in range(len(portraits))]))
    with chromium(site) as browser:
        in_page = np.array(played(browser, PHOTOS, look))
    header("Small faces", "Found in Python", "Found by the element", "By both")
    row(len(portraits), in_python.sum(), in_page.sum(), (in_python & in_page).sum())


if __name__ == "__main__":
    main()
