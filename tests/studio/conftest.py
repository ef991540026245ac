import threading

import numpy as np
import pytest
from browsers import SCREENS, open_chromium, write_film
from helpers import BLUE, needs, needs_chromium
from PIL import Image
from studio_page import Gate, Studio

import lipshade

SHOP = """sku,brand,shade,hex,finish
L-1,L\u2019Oréal,Rouge Khôl,#8a1020,satin
E-2,e.l.f.,Nude/Rose,#c98f85,cream
P-3,Acme,<b>Plum,#5a1a33,gloss
B-4,Acme,Blue Balm,#2f3c8f,balm
B-5,Acme,Blue Matte,#33408a,matte
X-6,Acme,Bad,#1,
"""


@pytest.fixture(scope="session")
def files(tmp_path_factory, photo, face, couple):
    folder = tmp_path_factory.mktemp("files")
    pictures = {"me": photo, "mirrored": photo[:, ::-1], "couple": couple, "advert": lipshade.render(face, BLUE)}
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(folder / f"{name}.png", compress_level=1)
    (folder / "shop.csv").write_text(SHOP, "utf-8")
    (folder / "notes.png").write_text("no picture")
    return folder


@pytest.fixture(scope="session")
def served():
    """The address of a studio, and the gate before it."""
    needs("flask", "studio")
    from lipshade.studio.server import open_server

    server, address = open_server(0, None)
    server.app = Gate(server.app)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield address, server.app
    server.shutdown()


@pytest.fixture
def gate(served):
    served[1].seen.clear()
    return served[1]


@pytest.fixture(scope="session")
def chromium(tmp_path_factory, photo):
    """One browser for all of the studio's tests. Its camera plays the portrait, swaying."""
    needs_chromium()
    folder = tmp_path_factory.mktemp("chromium")
    frames = [np.roll(photo[:480], 2 * abs(n - 8), 1) for n in range(16)]
    with open_chromium(folder, write_film(folder / "film.y4m", frames, 10)) as browser:
        yield browser


@pytest.fixture(params=SCREENS)
def page(request, chromium, served, tmp_path):
    """A first visit, on each size of screen. The test fails if the page's script does."""
    (downloads := tmp_path / "downloads").mkdir()
    yield (page := Studio(chromium, served[0], request.param, downloads))
    page.run("sessionStorage.clear(); Storage.prototype.setItem = () => {}")
    chromium.get("about:blank")
    assert not [entry for entry in chromium.get_log("browser") if entry["source"] == "javascript"]
