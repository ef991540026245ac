"""The server's guards, and its parts that need no browser."""

import http.client
import io
import json
import socket
import threading
from urllib.parse import quote, urlsplit

import numpy as np
import pytest
from helpers import DISPLAY_P3, as_shown, enlarged, needs
from PIL import Image

import lipshade
from lipshade import LipshadeError
from lipshade.face.face import Box

needs("flask", "studio")

RED = {"color": "#b0172a"}


@pytest.fixture(scope="module")
def ask(served):
    url = urlsplit(served[0])

    def ask(path, body=None, **headers):
        """The response, with its `data`. A relative `path` is under the secret."""
        body = json.dumps(body) if isinstance(body, dict | list) else body
        connection = http.client.HTTPConnection(url.netloc)
        connection.request("GET" if body is None else "POST", url.path * (path[:1] != "/") + path, body, headers)
        response = connection.getresponse()
        response.data = response.read()
        return response

    return ask


@pytest.fixture(scope="module")
def me(ask, files):
    return "photos/" + json.loads(ask("photos", (files / "me.png").read_bytes()).data)["key"]


def on_canvas(response):
    box = Box(**json.loads(response.headers["X-Box"]))
    return box, np.frombuffer(response.data, np.uint8).reshape(-1, box.right - box.left, 4)


def test_nothing_is_served_without_the_secret_or_to_other_hosts_and_sites(served, ask):
    url = urlsplit(served[0])
    assert url.hostname == "127.0.0.1" and ask("").status == ask("static/scripts/main.js").status == 200
    assert {ask(path).status for path in ("/", "/search.js", "/static/index.html", "static/../server.py")} == {404}
    assert ask("", Host="rebound.example").status == 400
    origins = f"http://{url.netloc}", "https://other.example", "http://127.0.0.1:1", "null"
    assert [ask("lipstick", RED, Origin=origin).status for origin in origins] == [200, 403, 403, 403]
    policy = ask("").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';") and "connect-src" not in policy


def test_a_body_past_its_limit_is_refused_unread(ask, me):
    frame = f"mirrors/{json.loads(ask('mirrors', b'').data)['key']}?width=9&height=9&lipstick={quote(json.dumps(RED))}"
    for path, megabytes in {"photos": 200, "fit": 200, "catalogs": 200, f"{me}/result": 10, frame: 14}.items():
        response = ask(path, b"", **{"Content-Length": str((megabytes + 1) * 10**6)})
        assert response.status == 413 and f"larger than {megabytes} MB" in response.data.decode()
    assert b"takes 324 bytes" in ask(frame, b"short").data and ask(frame, bytes(324)).status == 204


@pytest.mark.parametrize(
    ("faces", "words"),
    [
        ({}, "each chosen face"),
        ({"7": []}, "in 0..0"),
        ({"x": []}, "whole number"),
        ({"0": 5}, "a stroke needs"),
        ({"0": [{"erases": 0, "radius": 2, "points": []}]}, "a stroke needs"),
        ({"0": [{"erases": 0, "radius": float("nan"), "points": [[1, 2]]}]}, "a stroke needs"),
        ({"0": [{"erases": 0, "radius": 2, "points": [[1, 2]]}] * 2001}, "undo some"),
        (
            {"0": [{"erases": 1, "radius": 1e9, "points": [[-1e9, y], [1e9, y]]} for y in range(220, 340, 20)]},
            "whole matte is erased",
        ),
    ],
)
def test_bad_faces_and_strokes_are_named(ask, me, faces, words):
    response = ask(f"{me}/result", RED | {"faces": faces})
    assert response.status == 400 and words in response.data.decode()


@pytest.mark.parametrize("scale", [0.25, 1, 3])
def test_a_stroke_covers_its_own_area_in_its_own_place_at_any_scale(scale):
    from lipshade.studio.strokes import Stroke, mended

    stroke, frame = Stroke(False, 10, ((130, 240), (170, 270))), Box(100, 200, 220, 300)
    matte = mended(np.zeros((round(100 * scale), round(120 * scale)), np.float32), (stroke,), frame)
    assert matte.sum() / scale**2 == pytest.approx(2 * 10 * 50 + np.pi * 10**2, rel=0.07)
    centre = ((np.indices(matte.shape) + 0.5) * matte).sum((1, 2)) / matte.sum() / scale
    assert centre == pytest.approx([55, 50], abs=0.4)


def test_a_shrunken_view_is_mended_where_the_full_picture_is(ask, photo):
    Image.fromarray(enlarged(photo, 4)).save(file := io.BytesIO(), "jpeg")
    opened = json.loads(ask("photos", file.getvalue()).data)
    path, close_up = f"photos/{opened['key']}", Box(**opened["faces"][0]["closeUp"])
    x, y = close_up.left + 60, close_up.top + 50
    body = {"color": "blue", "opacity": 1, "faces": {"0": [{"erases": False, "radius": 20, "points": [[x, y]]}]}}
    box, lips = on_canvas(ask(f"{path}/views/preview/lips", body))
    saved = np.array(Image.open(io.BytesIO(ask(f"{path}/result", body).data)))
    for red, _, blue in saved[y, x], lips[y * 1400 // 2400 - box.top, x * 1400 // 2400 - box.left, :3]:
        assert int(blue) > int(red) + 50


def test_a_wide_gamut_photo_is_shown_in_srgb_and_saved_in_its_own_space(ask, photo, tmp_path):
    Image.fromarray(photo).save(file := tmp_path / "wide.png", icc_profile=DISPLAY_P3, compress_level=1)
    lipshade.save(lipshade.render(file, RED), tmp_path / "wanted.png")
    path = "photos/" + json.loads(ask("photos", file.read_bytes()).data)["key"]
    box, lips = on_canvas(ask(f"{path}/views/preview/lips", RED))
    assert np.abs(lips[..., :3] - as_shown(tmp_path / "wanted.png")[box.slices].astype(int)).mean() < 0.5
    assert Image.open(io.BytesIO(ask(f"{path}/result", RED).data)).info["icc_profile"] == DISPLAY_P3


def test_requests_share_threads_and_an_idle_connection_holds_none_up(served, ask, monkeypatch):
    url, gate, threads = urlsplit(served[0]), served[1], set()
    app = gate.app
    monkeypatch.setattr(gate, "app", lambda *given: threads.add(threading.current_thread()) or app(*given))
    with socket.create_connection((url.hostname, url.port)):
        assert all(ask("start").status == 200 for _ in range(60))
    assert len(threads) < 30  # a thread may still be closing its connection when the next request comes


def test_a_slow_upload_does_not_push_out_those_after_it():
    from lipshade.studio.shelf import Shelf

    shelf, later = Shelf(2, "gone"), []
    slow = shelf.add(lambda: later.extend(shelf.add(lambda x=x: x)[0] for x in "ab"))[0]
    assert [shelf[key] for key in later] == ["a", "b"]
    with pytest.raises(LipshadeError, match="gone"):
        shelf[slow]


def test_the_next_person_at_the_mirror_gets_the_lipstick(monkeypatch, photo, smile):
    from lipshade.studio import mirror

    now = [0]
    monkeypatch.setattr(mirror, "monotonic", lambda: now[0])
    glass, wall = mirror.Mirror(), np.full((512, 1024, 3), 128, np.uint8)
    first, both, second = (
        np.hstack([a[:512, :512], b[:, :512]]) for a, b in [(photo, wall), (photo, smile), (wall, smile)]
    )
    assert glass.faces(first)
    assert all(glass.faces(both)[0].box.right < 512 for _ in range(12))
    assert not glass.faces(second)
    now[0] = 4
    glass.faces(second)
    assert glass.faces(second)[0].box.left > 512


def test_the_catalogue_given_at_the_start_outlasts_those_loaded_later(files):
    from lipshade.studio.server import _app
    from lipshade.studio.shade_routes import Shop

    client = _app("secret", Shop((files / "shop.csv").read_bytes(), "shop.csv")).test_client()
    keys = [client.post("/secret/catalogs?name=a.csv", data="color\nred").json["key"] for _ in range(5)]
    assert "load it again" in client.get(f"/secret/catalogs/{keys[0]}").json["error"]
    own = client.get(f"/secret/catalogs/{client.get('/secret/start').json['catalog']}").json
    assert [shade["sku"] for shade in own["shades"]] == ["L-1", "E-2", "P-3", "B-4", "B-5"]
