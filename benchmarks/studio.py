"""The studio in headless Chromium: from a slider's move to the screen, and the live mirror's frame rate.

python benchmarks/studio.py [--picture docs/pictures/studio.jpg]
"""

import argparse
import io
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from PIL import Image
from timing import header, photo, row

from lipshade.lipstick import SCALARS
from lipshade.studio.server import open_server

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browsers import open_chromium, write_film
from studio_page import Studio

# The second animation frame begins once the first, which holds the new picture, has been drawn.
MOVE = """
const [slider, view, value, done] = arguments, start = performance.now();
const onScreen = () => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() - start)));
view.addEventListener("painted", onScreen, {once: true});
slider.value = value;
slider.dispatchEvent(new Event("input", {bubbles: true}));
"""
# Each frame's time on the canvas, and whether it had painted lips.
WATCH = """
const [view, count, done] = arguments, frames = [];
import("./static/scripts/state.js").then(({state}) => view.addEventListener("painted", () => {
  if (frames.push([performance.now(), Boolean(state.scene.lips)]) === count) done(frames);
}));
"""
PHOTOS = {"1024 px": (1024, 1024), "24 MP": (6000, 4000)}
CAMERAS = (640, 480), (1280, 720)
SHOP = """sku,shade,hex,finish
101,Rouge Khôl,#8a1020,satin
102,Bare Rose,#b8606c,cream
103,Brick Lane,#a04634,matte
104,Black Plum,#5a1a33,gloss
105,Coral Balm,#e0604c,balm
106,Copper,#a8583a,metallic
107,Berry Stain,#7a1f45,stain
108,Pink Frost,#d0708c,shimmer
109,Cocoa,#6b3a2e,matte
110,Poppy,#d0202c,cream
"""


def sliders(page, folder):
    """Every slider in turn. A first round, which may compile kernels, is reported apart."""
    header("Photo", "View", "Median ms", "Slowest of 30, ms", "Slowest first move, ms")
    for name, size in PHOTOS.items():
        Image.fromarray(photo(*size)).save(file := folder / "me.jpg")
        page.open(file)
        for view, mode in {"whole": "mode-whole", "close-up": "mode-close"}.items():
            page.click(mode, "tab-adjust")
            page.run("arguments[0].click()", page["preset"])
            time.sleep(1)  # the new view has no sign of work unless it is slow
            page.idle()
            moves = [(page[slider], page["view"], x) for x in np.linspace(0.15, 0.65, 6) for slider in SCALARS]
            times = [page.browser.execute_async_script(MOVE, *move) for move in moves]
            first, later = np.split(times, [len(SCALARS)])
            row(name, view, np.median(later), later.max(), first.max())


def mirror(address, folder):
    header("Camera, 30 frames a second", "Frames a second shown", "Longest gap, ms", "With lipstick, of 150")
    for width, height in CAMERAS:
        frames = [np.roll(photo(width, height), 3 * abs(n - 15), 1) for n in range(30)]
        with open_chromium(folder, write_film(folder / "film.y4m", frames)) as browser:
            browser.set_script_timeout(300)
            (page := Studio(browser, address, "desktop", folder)).click("camera")
            page.until(page["take"].is_enabled)
            times, painted = np.array(browser.execute_async_script(WATCH, page["view"], 160)[10:]).T
            row(f"{width} x {height}", 1000 / np.diff(times).mean(), np.diff(times).max(), painted.sum())


def draw_picture(page, path):
    """The manual's: a comparison on a desktop, and beside it a phone."""
    import skimage.data

    Image.fromarray(skimage.data.astronaut()[:256, 96:352]).resize((1024, 1024), 3).save(page.downloads / "me.png")
    page.open(page.downloads / "me.png")
    sheet = Image.new("RGB", (1700, 780), "#d5d0d0")

    def shoot(left, top):
        time.sleep(2)
        sheet.paste(Image.open(io.BytesIO(page.browser.get_screenshot_as_png())), (left, top))

    for title in "Bare Rose", "Brick Lane", "Black Plum", "Coral Balm", "Copper":
        page.shade(title).click()
        page.click("pin")
    page.shade("Rouge Khôl").click()
    shoot(10, 10)
    page = Studio(page.browser, page.address, "phone", page.downloads)
    page.click("mode-whole", "tab-adjust")
    shoot(1315, 40)
    sheet.save(path, quality=88)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--picture", type=Path, help="draw the manual's picture there instead of measuring")
picture = parser.parse_args().picture
with tempfile.TemporaryDirectory() as name:
    (catalog := (folder := Path(name)) / "shades.csv").write_text(SHOP, "utf-8")
    server, address = open_server(0, catalog)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with open_chromium(folder) as browser:
        page = Studio(browser, address, "desktop", folder)
        if picture:
            draw_picture(page, picture)
            sys.exit()
        sliders(page, folder)
    mirror(address, folder)
