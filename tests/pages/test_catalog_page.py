import io
from urllib.request import url2pathname

import numpy as np
import pytest
from helpers import needs
from PIL import Image

from lipshade import render_catalog

SHADES = """brand,shade,colour,hex,finish
L’Oréal,12,Plum,#5a1a33,matte
e.l.f.,7,Ink,#2030c0,cream
Noir,40,Khôl Kiss,#3a1420,semi-matte
Noir,41,Pastel Fuchsia,#d98ca0,sheer
Noir,42,Typo,#12,
"""  # noqa: RUF001
LOADED = """return Promise.all([...document.images].map(x => (x.loading = "eager", x.decode().then(() => ({
  src: new URL(x.src).pathname, natural: x.naturalWidth, ...x.getBoundingClientRect().toJSON() })))))"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory, photo):
    """The face is small in its photo, browsers do not show the format, and each kind of input has a fault."""
    folder = tmp_path_factory.mktemp("Jane's private folder")
    for name in "photos", "mattes":
        (folder / name).mkdir()
    Image.fromarray(np.pad(photo, ((100, 100), (300, 300), (0, 0)), "edge")).save(folder / "photos/grace.jpg")
    for name in "photos/raw.cr3", "photos/notes.txt", "photos/empty.jpg", "mattes/nobody.png":
        (folder / name).write_bytes(b"x")
    (folder / "shades.csv").write_text(SHADES, "utf-8")
    options = {"format": "tif", "mattes": folder / "mattes", "skins": [8], "swatch_size": 400}
    assert len(render_catalog(folder / "shades.csv", folder / "photos", folder / "out", **options).problems) == 4
    return folder


@pytest.fixture
def page(shop, tab):
    tab.get((shop / "out/index.html").as_uri())
    return tab


def shown(page):
    visible = "[...document.querySelectorAll('h2')].filter(x => x.checkVisibility())"
    return page.execute_script(f"return {visible}.map(x => x.firstChild.data.trim())")


def search(page, query):
    page.execute_script("document.querySelector('input').select()")
    page.find_element("tag name", "input").send_keys(query)
    return [title.split(" ", 2)[2] for title in shown(page)]


def test_a_shade_is_named_from_the_colour_column(page):
    assert shown(page)[1:] == ["e.l.f. 7 Ink", "Noir 40 Khôl Kiss", "Noir 41 Pastel Fuchsia"]


def test_search_ignores_case_accents_and_punctuation(page):
    found = {
        "loreal": "Plum",
        "L'OREAL": "Plum",
        "l\u2019oréal plum": "Plum",
        "elf": "Ink",
        "E.L.F": "Ink",
        "#2030c0": "Ink",
    }
    for query, name in (
        found | {"kiss khol": "Khôl Kiss", "khol-kiss": "Khôl Kiss", "sheer": "Pastel Fuchsia"}
    ).items():
        assert search(page, query) == [name], query
    assert search(page, "<b>teal") == []
    assert page.find_element("css selector", "[role=status]").text == "No shade matches “<b>teal”."


def test_back_and_a_reload_keep_the_filter(page, until):
    assert search(page, "khol") == ["Khôl Kiss"]
    page.find_element("css selector", "section:not([hidden]) a.swatches").click()
    until(lambda: page.current_url.endswith(".png"))
    for action in page.back, page.refresh:
        action()
        until(lambda: shown(page) == ["Noir 40 Khôl Kiss"])
        assert page.find_element("tag name", "input").get_property("value") == "khol"


def test_thumbnails_are_small_files_that_show_the_lips_large(page):
    pictures = page.execute_script(LOADED)
    assert len(pictures) == 4 * 3 and all(0 < x["natural"] <= 360 for x in pictures)
    assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    on_face = page.find_elements("css selector", "a.photos")[1]
    assert on_face.get_attribute("href").endswith(".tif")
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", on_face)
    red, _, blue = np.array(Image.open(io.BytesIO(on_face.screenshot_as_png)).convert("RGB"), int).transpose(2, 0, 1)
    assert (blue > red + 30).any(0).sum() > 100
    assert all(Image.open(url2pathname(x["src"])).format == "JPEG" for x in pictures)


def test_a_heic_catalogue_has_no_broken_pictures(shop, tab):
    needs("pillow_heif", "heic")
    render_catalog(shop / "shades.csv", shop / "photos/grace.jpg", shop / "heic", format="heic", crop=True)
    tab.get((shop / "heic/index.html").as_uri())
    assert [x["natural"] > 0 for x in tab.execute_script(LOADED)] == [True] * 8


def test_the_page_names_the_owners_files_but_no_folder_above_them(shop, page):
    text = page.execute_script("return document.body.textContent")
    assert all(name in text for name in ("line 6 of 'shades.csv'", "photos/raw.cr3", "empty.jpg", "mattes/nobody.png"))
    for published in text, *((shop / "out" / name).read_text("utf-8") for name in ("index.html", "manifest.csv")):
        assert "private" not in published and str(shop.parent) not in published
