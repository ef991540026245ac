import http.client
import threading
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from helpers import BLUE, Page, delta_e, lip_colour, needs
from PIL import Image

import lipshade

needs("flask", "studio")


@pytest.fixture
def address():
    from lipshade.studio.server import open_server

    server, address = open_server(0, None)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield address
    server.shutdown()


class Studio(Page):
    def __init__(self, browser, address):
        super().__init__(browser, address)
        self.until(lambda: self["opacity"].get_property("value") == "0.8")

    def shows(self, face, picture):
        """Waits until the canvas has that picture's colour on the lower lip."""
        y, x = np.argwhere(face.matte > 0.99)[-200].tolist()
        script = "return [...arguments[0].getContext('2d').getImageData(arguments[1], arguments[2], 1, 1).data]"
        return self.until(
            lambda: delta_e(self.browser.execute_script(script, self["view"], x, y)[:3], picture[y, x]) < 0.5
        )


def test_a_visit_from_photo_to_downloads(browser, address, tmp_path, photo, face):
    Image.fromarray(photo).save(tmp_path / "me.png")
    lipshade.save(lipshade.render(face, BLUE), tmp_path / "advert.png")
    (tmp_path / "shop.csv").write_text("shade,hex,finish\n<b>Plum,5a1a33,gloss\nBad,#1,\n")
    page = Studio(browser, address)
    page["photo"].send_keys(str(tmp_path / "me.png"))
    assert page.shows(face, lipshade.render(face, {"color": "#b0172a"}))
    page.set("finish", "matte")
    page.set("opacity", 0.4)
    assert page.shows(face, lipshade.render(face, {"color": "#b0172a", "finish": "matte", "opacity": 0.4}))
    page["like"].send_keys(str(tmp_path / "advert.png"))
    assert page.shows(face, lipshade.render(face, lipshade.fit(tmp_path / "advert.png")))
    page["catalog"].send_keys(str(tmp_path / "shop.csv"))
    page.until(lambda: "line 3" in page["message"].text)
    shade = page["shades"].find_element("tag name", "button")
    assert shade.text == "<b>Plum"
    shade.click()
    assert page.shows(face, plum := lipshade.render(face, lipshade.Lipstick("#5a1a33", "gloss")))
    page.set("split", 0)
    assert page.shows(face, photo)
    for button, name in ("save-picture", "me-lipshade.jpg"), ("save-lipstick", "lipstick.json"):
        page[button].click()
        page.until((tmp_path / name).exists)
    assert delta_e(lip_colour(np.array(Image.open(tmp_path / "me-lipshade.jpg")), face), lip_colour(plum, face)) < 1
    assert lipshade.Lipstick.from_json((tmp_path / "lipstick.json").read_text()) == lipshade.Lipstick(
        "#5a1a33", "gloss"
    )
    requested = browser.execute_script("return performance.getEntriesByType('resource').map(x => x.name)")
    assert requested and all(url.startswith(address) for url in requested)


def test_errors_are_in_plain_words_and_the_page_fits_a_phone(browser, address):
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    )
    page = Studio(browser, address)
    page["photo"].send_keys(str(Path(__file__)))
    page.until(lambda: "no picture" in page["message"].text)
    page.set("hex", "#12")
    page.until(lambda: "not a colour" in page["message"].text)
    page["camera"].click()
    page.until(lambda: page["camera"].text == "Take the picture")
    page["camera"].click()  # Chromium's stand-in camera shows a pattern
    page.until(lambda: "No face found" in page["message"].text)
    assert (
        browser.execute_script(
            "return Math.max(...[...document.querySelectorAll('html, aside')].map(x => x.scrollWidth))"
        )
        <= 360
    )


def test_nothing_is_served_without_the_secret_or_beyond_the_pages_own_files(address):
    url = urlsplit(address)

    def status(path, **headers):
        (connection := http.client.HTTPConnection(url.netloc)).request("GET", path, headers=headers)
        return connection.getresponse().status

    assert url.hostname == "127.0.0.1" and status(url.path) == status(f"{url.path}static/studio.js") == 200
    assert status("/") == status("/static/studio.js") == status(f"{url.path}static/../server.py") == 404
    assert status(url.path, Host="rebound.example") == 400
