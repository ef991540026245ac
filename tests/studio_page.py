"""The studio as a user meets it, for the tests in studio/."""

import base64
import contextlib
import io
import threading

import numpy as np
from browsers import SCREENS, use_screen
from helpers import Page
from PIL import Image

from lipshade.face.face import Box

_IN_SIGHT = """
const { left, top, right, bottom } = arguments[0].getBoundingClientRect();
const inside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
return inside && arguments[0].contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
"""


class Gate:
    """Stands before the server's app, and can hold requests back, so that a test sets the order of the answers."""

    def __init__(self, app):
        self.app, self._held, self.seen = app, {}, []

    def __call__(self, environ, start_response):
        self.seen.append(line := f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}?{environ['QUERY_STRING']}")
        held = [events for words, events in list(self._held.items()) if words in line]
        for arrived, released, _ in held:
            environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)))
            arrived.set()
            released.wait(120)
        try:
            return self.app(environ, start_response)
        finally:
            for *_, answered in held:
                answered.set()

    @contextlib.contextmanager
    def holding(self, words):
        """Holds requests whose address has `words`. Gives a function that waits for one; ends once it is answered."""
        arrived, released, answered = self._held[words] = [threading.Event() for _ in range(3)]
        try:
            yield lambda: arrived.wait(60)
        finally:
            del self._held[words]
            released.set()
        assert answered.wait(60)


class Studio(Page):
    def __init__(self, browser, address, screen, downloads):
        use_screen(browser, screen)
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
        self.address, self.screen, self.downloads = address, SCREENS[screen], downloads
        super().__init__(browser, address)
        self.started()

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(x => x.textContent)", selector)

    def value(self, name):
        return self[name].get_property("value")

    def started(self):
        self.until(lambda: self.run("return !document.body.inert"))

    def reload(self):
        self.browser.refresh()
        self.started()

    def click(self, *names):
        for name in names:
            self[name].click()

    def type(self, name, text):
        """Over what the field holds, and without Enter."""
        self.run("arguments[0].focus(); arguments[0].select()", self[name])
        self[name].send_keys(text)

    def choose(self, name, file):
        self[name].send_keys(str(file))

    def idle(self):
        """Until every answer that has been sent is in, and no sign of work shows."""
        self.browser.execute_async_script("fetch('start').then(() => setTimeout(arguments[0]))")
        self.until(lambda: self["busy"].get_property("hidden"))

    def open(self, file):
        self.choose("photo", file)
        self.idle()

    def load_catalog(self, file):
        self.click("tab-shades")
        self.choose("catalog", file)
        self.until(lambda: file.name in self["count"].text)

    def shade(self, title, among="shades"):
        return self.all(f"#{among} input")[self.texts(f"#{among} b").index(title)]

    def marked(self, among="shades"):
        return self.texts(f"#{among} label:has(:checked) b")

    def says(self, words):
        return self.until(lambda: words in self["messages"].text)

    def close_up(self, number=0):
        """The part of the photo that the close-up of that face shows."""
        script = "return import('./static/scripts/state.js').then(x => x.state.faces[arguments[0]].closeUp)"
        return Box(**self.run(script, number))

    def in_sight(self, element):
        return self.run(_IN_SIGHT, element)

    def pixels(self, selector="#view"):
        url = self.run("return document.querySelector(arguments[0]).toDataURL()", selector)
        return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB"))

    def shows(self, picture, selector="#view"):
        """Waits until the canvas holds that picture, to within rounding."""

        def alike():
            shown = self.pixels(selector)
            return shown.shape == picture.shape and np.abs(shown.astype(int) - picture).max() <= 2

        return self.until(alike)

    def drag(self, element, *shares):
        """With the mouse, or on a phone with a finger, through points given as shares of the element's sides."""
        box = self.run("return arguments[0].getBoundingClientRect().toJSON()", element)
        points = [{"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in shares]
        for step, point in [(0, points[0]), *((1, point) for point in points[1:]), (2, points[-1])]:
            if self.screen["mobile"]:
                event = {"type": ("touchStart", "touchMove", "touchEnd")[step], "touchPoints": [point] * (step < 2)}
                self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
            else:
                event = {"type": ("mousePressed", "mouseMoved", "mouseReleased")[step], "button": "left", **point}
                self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event | {"clickCount": 1})

    def saved(self):
        """Takes the next download out of the folder, and gives its name and contents."""
        (file,) = self.until(lambda: [x for x in self.downloads.glob("*.*") if x.suffix in (".jpg", ".png", ".json")])
        data = self.until(file.read_bytes)
        file.unlink()
        return file.name, data if file.suffix == ".json" else np.array(Image.open(io.BytesIO(data)))

    def download(self, kind):
        self.click(*(["more"] if kind != "picture" else []), f"save-{kind}")
        return self.saved()
