"""Measures and pictures that several test modules use."""

import contextlib
import functools
import http.server
import io
import os
import shutil
import struct
import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms
from skimage.color import deltaE_ciede2000, rgb2lab

from lipshade import LipshadeError
from lipshade.meshes.engines import open_canvas
from lipshade_kernels import backends

BLUE = {"color": "#2f3c8f", "finish": "matte", "opacity": 1}
needs_llvm = pytest.mark.skipif(bool(backends.problem("llvm")), reason=f"the LLVM back end {backends.problem('llvm')}")


def needs(module, extra):
    return pytest.importorskip(module, reason=f'needs the {extra} extra: pip install ".[{extra}]"')


def delta_e(a, b):
    """CIEDE2000 between sRGB colours: hex, or arrays in 0..255."""
    a, b = (np.array(list(bytes.fromhex(c[1:])) if isinstance(c, str) else c) / 255 for c in (a, b))
    return deltaE_ciede2000(rgb2lab(a), rgb2lab(b))


def lip_colour(picture, face):
    return np.median(picture[face.matte > 0.95][:, :3], axis=0)


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def to_linear(pixels):
    x = np.asarray(pixels) / 255
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def to_srgb(linear):
    x = linear.clip(0, 1)
    return np.uint8(np.rint(255 * np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)))


def enlarged(picture, factor):
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)


def python(*arguments, cwd=None, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, cwd=cwd, capture_output=True, encoding="utf-8")


def icc_profile(primaries=None, gamma=None):
    """LittleCMS's sRGB profile with its D50 primaries or its curve replaced."""
    icc = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries or []):
        (offset,) = struct.unpack_from(">I", icc, icc.index(tag) + 4)
        struct.pack_into(">3i", icc, offset + 8, *(round(value * 65536) for value in xyz))
    if gamma:
        struct.pack_into(">HHi", icc, icc.index(b"para") + 8, 0, 0, round(gamma * 65536))
    return bytes(icc)


DISPLAY_P3 = icc_profile([(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)])
ADOBE_RGB = icc_profile([(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)], 563 / 256)


def as_shown(path):
    """A file's colours in sRGB, as a viewer that honours its profile shows them."""
    with Image.open(path) as image:
        icc, rgb = image.info.get("icc_profile"), image.convert("RGB")
    return np.array(ImageCms.profileToProfile(rgb, io.BytesIO(icc), ImageCms.createProfile("sRGB")) if icc else rgb)


def needs_chromium():
    needs("selenium.webdriver", "test")
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and chromedriver")


def needs_opengl():
    needs("pyvista", "scenes")
    try:
        open_canvas((8, 8)).close()
    except LipshadeError as error:
        pytest.skip(str(error))


def needs_pretrained(*names):
    needs("torch", "torch")
    from lipshade.learned.pretrained import pretrained

    try:
        for name in names:
            pretrained(name, "nothing")
    except LipshadeError as error:
        pytest.skip(str(error))


@contextlib.contextmanager
def serving(folder):
    """The address of a loopback server of that folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def set(self, name, value):
        script = "[x, x.value] = arguments; for (n of ['input', 'change']) x.dispatchEvent(new Event(n, {bubbles: 1}))"
        self.browser.execute_script(script, self[name], value)
