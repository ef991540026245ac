"""The live mirror, with a camera that plays a face."""

import numpy as np
import pytest
from helpers import delta_e, lip_colour

import lipshade

# Keeps every stream that the page is given. While `asking` is pending, the browser seems to be asking the user.
WATCH_STREAMS = """
const real = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
window.tracks = [];
navigator.mediaDevices.getUserMedia = async wanted => {
  await window.asking;
  const stream = await real(wanted);
  tracks.push(...stream.getTracks());
  return stream;
};
"""
BLUE = "#102080"


@pytest.fixture
def tracks(page):
    page.run(WATCH_STREAMS)
    return lambda: page.run("return tracks.map(track => track.readyState)")


def blue_lips(picture, face):
    """The x of the middle of what is blue on the rows of the lips, between the flag and the backdrop."""
    part = picture[face.box.top : face.box.bottom, 200:320].astype(int)
    columns = np.nonzero(part[..., 2] > part[..., 0] + 15)[1]
    return 200 + columns.mean() if len(columns) > 0.4 * face.matte.sum() else None


def test_the_mirror_follows_the_lips_and_a_picture_turns_the_camera_off(page, gate, tracks, face):
    page.set("color", BLUE)
    page.run("for (const _ of [1, 2]) arguments[0].click()", page["camera"])
    page.until(page["take"].is_enabled)
    places = []

    def has_swayed():
        places.extend(filter(None, [blue_lips(page.pixels()[:, ::-1], face)]))
        return places and np.ptp(places) > 6

    page.until(has_swayed)
    still = (face.box.left + face.box.right) / 2
    assert still - 4 < min(places) and max(places) < still + 16 + 4  # the film sways by 16 pixels
    page.click("take")
    name, picture = page.download("picture")
    assert tracks() == ["ended"] and name == "camera-102080-cream.jpg"
    assert still - 4 < blue_lips(picture, face) < still + 20
    taken = lipshade.Face.from_image(picture)
    assert delta_e(lip_colour(picture, taken), lip_colour(lipshade.render(face, {"color": BLUE}), face)) < 5
    requested = page.run("return performance.getEntriesByType('resource').map(x => x.name)")
    assert any("/mirrors/" in url for url in requested) and all(url.startswith(page.address) for url in requested)
    assert sum(line.startswith("DELETE") for line in gate.seen) == 1


def test_cancel_or_another_photo_turns_the_camera_off(page, tracks, files, face):
    page.run("window.asking = new Promise(resolve => window.allow = resolve)")
    page.click("camera", "cancel")
    page.run("allow()")
    page.until(lambda: tracks() == ["ended"])
    for leave in lambda: page.open(files / "me.png"), lambda: page.click("cancel"):
        page.click("camera")
        page.until(page["take"].is_enabled)
        assert tracks()[-1] == "live"
        leave()
        assert set(tracks()) == {"ended"} and page.shows(lipshade.render(face, {"color": "#b0172a"}))
    page.run("window.asking = Promise.reject(new Error()); asking.catch(() => {})")
    page.click("camera")
    assert page.says("camera cannot be used") and page["camera"].is_enabled()
