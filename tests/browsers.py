"""Headless Chromium, for the tests and the studio's benchmark."""

import os
import shutil

import cv2

SCREENS = {
    "desktop": {"width": 1280, "height": 760, "deviceScaleFactor": 1, "mobile": False},
    "phone": {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True},
}


def open_chromium(downloads, film=None):
    """It can reach loopback and nothing else. Its camera plays `film`, or else a pattern without a face."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in "headless", "disable-background-networking", "disable-dev-shm-usage", "no-proxy-server":
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium does not start as root with its sandbox
        options.add_argument("--no-sandbox")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--use-fake-device-for-media-stream")
    options.add_argument("--use-fake-ui-for-media-stream")
    if film:
        options.add_argument(f"--use-file-for-fake-video-capture={film}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def use_screen(browser, name):
    """For the current tab. A phone also has a touch screen."""
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SCREENS[name])
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": SCREENS[name]["mobile"]})


def write_film(path, frames, fps=30):
    """RGB frames with even sides, as the YUV4MPEG2 file that Chromium's camera plays in a loop."""
    height, width = frames[0].shape[:2]
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{fps}:1 Ip A1:1 C420jpeg\n".encode())
        for frame in frames:
            file.write(b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420).tobytes())
    return path
