"""From a slider's move to the painted canvas, in headless Chromium. With a path, also saves screenshots there.

python benchmarks/studio.py [FOLDER]
"""

import shutil
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from timing import header, photo, row

from lipshade.cli.demo import SHADES
from lipshade.studio.server import open_server

MOVE = """
const [slider, view, value, done] = arguments, start = performance.now();
view.addEventListener("painted", () => requestAnimationFrame(() => done(performance.now() - start)), {once: true});
slider.value = value;
slider.dispatchEvent(new Event("input"));
"""

options = webdriver.ChromeOptions()
for flag in "headless", "no-sandbox", "disable-background-networking", "no-proxy-server":
    options.add_argument(f"--{flag}")
options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
service = webdriver.ChromeService(shutil.which("chromedriver"))

header("Photo", "Median ms", "Slowest of 30, ms")
with tempfile.TemporaryDirectory() as folder, webdriver.Chrome(options, service) as browser:
    (catalog := Path(folder, "shades.csv")).write_text("\n".join(["shade,hex", *map(",".join, SHADES.items())]))
    server, address = open_server(0, catalog)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, size in {"12 MP": (4000, 3000), "1024 px": (1024, 1024)}.items():
        Image.fromarray(photo(*size)).save(file := Path(folder, "me.jpg"))
        browser.get(address)
        browser.find_element("id", "photo").send_keys(str(file))
        slider, view = (browser.find_element("id", name) for name in ("roughness", "view"))
        WebDriverWait(browser, 30).until(lambda _, view=view: view.is_displayed())
        times = [browser.execute_async_script(MOVE, slider, view, x) for x in np.linspace(0.9, 0.2, 32)][2:]
        row(name, np.median(times), max(times))
    for name, (width, height) in {"desktop": (1100, 620), "phone": (380, 760)}.items() if sys.argv[1:] else ():
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": name == "phone"}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.save_screenshot(Path(sys.argv[1], f"studio-{name}.png"))
