import base64
import io
import shutil

import cv2
import numpy as np
import pytest
from browsers import open_chromium, write_film
from helpers import Page, delta_e, enlarged, lip_colour, needs, needs_chromium, serving
from PIL import Image

import lipshade
from lipshade.web.folder import write_folder

RED = {"color": "#b0172a"}


@pytest.fixture(scope="module")
def site(tmp_path_factory, runtime, photo):
    write_folder(folder := tmp_path_factory.mktemp("site"), runtime)
    Image.fromarray(photo).save(folder / "me.png")
    return folder


@pytest.fixture(scope="module")
def opened(site, photo):
    """The sample page. The camera plays the portrait swaying, then a wall, then the portrait somewhere else."""
    needs_chromium()
    frames = [np.roll(photo[:400], 3 * n, 1) for n in range(10)] + [np.full_like(photo[:400], 90)] * 10
    frames += [np.roll(photo[:400], -120, 1)] * 10
    with serving(site) as address, open_chromium(site, write_film(site / "film.y4m", frames, 10)) as browser:
        yield Element(browser, f"{address}/")


@pytest.fixture
def page(opened):
    """Starting the runtime is slow, so the tests share one page."""
    opened.run("for (const name of view.getAttributeNames()) if (name != 'id') view.removeAttribute(name)")
    opened.run("view.source = view.look = null; view.color = '#b0172a'")
    return opened


class Element(Page):
    def run(self, script, *arguments):
        return self.browser.execute_script(f"const view = document.getElementById('view'); {script}", *arguments)

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.browser, 240, 0.1).until(lambda _: condition())

    def give(self, **properties):
        self.run("Object.assign(view, arguments[0])", properties)

    def settled(self):
        """The state and the message that a user sees."""
        self.until(lambda: self.run("return view.status.state") != "loading")
        return self.run("return [view.status.state, view.shadowRoot.querySelector('p').textContent]")

    def picture(self):
        url = self.run("return view.canvas.toDataURL()")
        return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB"))

    def painted(self):
        assert self.settled() == ["painted", ""]
        return self.picture()


def assert_alike(found, expected, photo):
    changed = np.abs(expected.astype(int) - photo).max(2) > 3
    assert changed.any() and delta_e(found[changed], expected[changed]).mean() < 1
    assert np.abs(found.astype(int) - expected)[~changed].max() < 12


@pytest.mark.parametrize(
    "attrs",
    [
        RED,
        {"color": "navy", "finish": "Gloss", "opacity": 1},
        {"color": "#c04", "finish": "metallic", "liner": "#300"},
        {"color": "e0457b", "finish": "stain", "coat": 1},
    ],
)
def test_it_paints_a_photo_as_python_does(page, photo, attrs):
    page.give(source="me.png", **attrs)
    assert_alike(page.painted(), lipshade.render(photo, attrs, method="tiny"), photo)


def test_it_finds_a_small_face_as_python_does(page, site, photo):
    small = cv2.copyMakeBorder(enlarged(photo, 0.7), 200, 880, 1300, 342, cv2.BORDER_REPLICATE)
    Image.fromarray(small).save(site / "small.png", compress_level=1)
    page.give(source="small.png")
    assert_alike(page.painted(), lipshade.render(small, RED, method="tiny"), small)


@pytest.mark.parametrize("name", ["plum-1.onnx", "plum-2.onnx"])
def test_it_paints_a_look_of_either_format_as_python_does(page, site, looks, photo, name):
    shutil.copy(looks / name, site)
    page.give(source="me.png", look=name)
    assert_alike(page.painted(), lipshade.apply_look(photo, looks / name), photo)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda look: None, "cannot be loaded (404)"),
        (lambda look: look[:-2000], "no look, or is cut short"),
        (lambda look: look[:-1] + b"3", "format 3, which is newer"),
        (lambda look: look[5000:], "damaged"),
        (lambda look: look[:-1] + b"1", "damaged"),
    ],
)
def test_a_bad_look_is_named_and_nothing_is_painted_until_it_goes(page, site, looks, photo, damage, words):
    (site / "bad.onnx").unlink(missing_ok=True)
    if content := damage((looks / "blue.onnx").read_bytes()):
        (site / "bad.onnx").write_bytes(content)
    page.give(source="me.png")
    page.painted()
    page.give(look="bad.onnx")
    state, message = page.settled()
    assert state == "error" and words in message and "bad.onnx" in message
    page.give(color="#00ff00", source="me.png")
    page.until(lambda: page.run("return view.canvas.width"))
    assert page.settled() == [state, message] and np.array_equal(page.picture(), photo)
    assert page["status"].text == "Not painted."
    page.give(look=None)
    page.painted()


def test_a_changed_file_of_the_same_name_is_loaded(page, site, looks, face):
    page["source"].send_keys(str(site / "me.png"))
    for choose in lambda: page["look"].send_keys(str(site / "own.onnx")), lambda: page.give(look="own.onnx"):
        for name, is_blue in ("plum-2.onnx", False), ("blue.onnx", True):
            shutil.copy(looks / name, site / "own.onnx")
            choose()
            red, _, blue = lip_colour(page.painted(), face)
            assert (blue > red) == is_blue


@pytest.mark.parametrize(
    ("given", "state", "words"),
    [
        ({"color": "rde"}, "error", 'color "rde"'),
        ({"finish": "shiny"}, "error", "Choose from matte"),
        ({"opacity": "80"}, "error", "from 0 to 1"),
        ({"source": "nowhere.png"}, "error", "nowhere.png"),
        ({"source": "page.js"}, "error", "no photo or video"),
        ({"source": "wall.png"}, "no-lips", "No lips"),
        ({"look": "tiny_mouth.onnx"}, "error", "any shade"),
    ],
)
def test_it_says_what_is_wrong(page, site, given, state, words):
    Image.new("RGB", (300, 200), "teal").save(site / "wall.png")
    page.give(**{"source": "me.png"} | given)
    found, message = page.settled()
    assert found == state and words in message


def test_it_follows_the_camera_finds_a_lost_mouth_again_and_lets_the_camera_go(page):
    page.run(
        "window.seen = ''; view.onframe = ({ detail }) => seen.at(-1) != +detail.painted && (seen += +detail.painted)"
    )
    page.run("view.addEventListener('frame', view.onframe); view.setAttribute('camera', '')")
    page.until(lambda: "101" in page.run("return seen"))
    stop = "const [track] = view.video.srcObject.getTracks(); view.removeAttribute('camera'); return track.readyState"
    assert page.run(stop) == "ended"
    page.run("view.removeEventListener('frame', view.onframe)")


def test_it_plays_a_video_file(page, site, photo, face):
    av = needs("av", "video")
    with av.open(site / "me.webm", "w") as container:
        stream = container.add_stream("libvpx", 5, {"b": "4M"}, width=512, height=600)
        for frame in [*(av.VideoFrame.from_ndarray(photo) for _ in range(3)), None]:
            container.mux(stream.encode(frame))
    page.run("view.color = '#2f3c8f'; view.setAttribute('src', 'me.webm')")
    expected = lipshade.render(photo, {"color": "#2f3c8f"}, method="tiny")
    assert delta_e(lip_colour(page.painted(), face), lip_colour(expected, face)) < 4
    assert page.run("return !view.video.paused")


def test_steadying_calms_noise_and_leaves_no_trail(page):
    script = """
    const done = arguments[0], size = [8, 8], filled = (count, value) => new Float32Array(64 * count).fill(value);
    import("./steadier.js").then(({ Steadier }) => done([0.003, 0.2].map((change) => {
      const steadier = new Steadier();
      steadier.next({ size, crop: filled(3, 0.5), layer: filled(4, 0) });
      return steadier.next({ size, crop: filled(3, 0.5 + change), layer: filled(4, 1) }).layer[27];
    })));
    """
    still, moved = page.browser.execute_async_script(script)
    assert still < 0.5 and moved == 1
