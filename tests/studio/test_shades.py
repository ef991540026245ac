"""Choosing, finding, matching and comparing a shop's shades."""

import numpy as np
from helpers import enlarged

import lipshade
from lipshade import Lipstick

PLUM, KHOL = "Acme <b>Plum", "L\u2019Oréal Rouge Khôl"


def test_the_chosen_product_is_marked_and_named_until_it_is_changed(page, files, face):
    page.open(files / "me.png")
    page.load_catalog(files / "shop.csv")
    page.says("line 7")
    page.shade(PLUM).click()
    page.shows(lipshade.render(face, Lipstick("#5a1a33", "gloss")))
    names = [page.download(kind)[0] for kind in ("picture", "lipstick")]
    assert names == ["me-Acme-b-Plum-P-3.jpg", "Acme-b-Plum-P-3.json"]
    page.reload()
    assert page.marked() == [PLUM] == [page["title"].text] and "P-3" in page["details"].text
    page.set("roughness", 0.9)
    assert not page.marked() and page.texts("#details") == [f"Changed from {PLUM}"]
    assert page.download("picture")[0] == "me-5a1a33-gloss.jpg"


def test_search_ignores_accents_and_punctuation_and_says_when_nothing_matches(page, files):
    page.load_catalog(files / "shop.csv")
    searches = {
        "loreal": KHOL,
        "l'oreal": KHOL,
        "L\u2019Or": KHOL,
        "khol": KHOL,
        "elf": "e.l.f. Nude/Rose",
        "p-3": PLUM,
    }
    for query, title in searches.items():
        page.set("filter", query)
        assert page.texts("#shades b") == [title]
    page.type("filter", "zebra")
    assert not page.texts("#shades b") and "No shade matches" in page["count"].text


def test_a_copied_look_lists_the_nearest_products(page, files):
    copied = lipshade.fit(files / "advert.png")
    page.load_catalog(files / "shop.csv")
    page.click("tab-match")
    page.choose("like", files / "advert.png")
    page.until(lambda: len(page.texts("#nearest b")) == 6)
    assert page.marked("nearest") == ["The copied look"] and page.value("color") == copied.color
    # The balm has the advert's very colour, but is sheer.
    assert page.texts("#nearest b")[1] == "Acme Blue Matte"
    page.shade("Acme Blue Matte", "nearest").click()
    assert page.marked("nearest") == page.marked() == ["Acme Blue Matte"] == [page["title"].text]


def test_shades_are_compared_side_by_side(page, files, face):
    page.open(files / "me.png")
    page.load_catalog(files / "shop.csv")
    page.all("#messages button")[0].click()
    titles = [KHOL, PLUM, "Acme Blue Matte"]
    for title in titles:
        page.shade(title).click()
        if title != titles[-1]:
            page.click("pin")
    assert page.texts(".tile b") == titles and all(map(page.in_sight, page.all(".tile .caption")))
    name, sheet = page.download("comparison")
    assert name == "me-comparison.png"
    box = page.close_up()
    looks = Lipstick("#8a1020", "satin"), Lipstick("#5a1a33", "gloss"), Lipstick("#33408a", "matte")
    for n, picture in enumerate(lipshade.render(face, looks)):
        page.shows(picture[box.slices], f".tile:nth-child({n + 1}) canvas")
        # The sheet has two columns of 600 pixels, with gaps of 24.
        cell = sheet[24 + n // 2 * (len(sheet) - 24) // 2 :, 24 + n % 2 * 624 :][:, :600, :3]
        tile = enlarged(picture[box.slices], 600 / (box.right - box.left))
        assert np.quantile(np.abs(cell[: len(tile)] - tile.astype(int)), 0.99) < 12
        assert (cell[len(tile) + 5 : len(tile) + 35] < 80).all(2).sum() > 200  # the name's ink
    page.all(".tile .wear")[0].click()
    assert page.marked() == [KHOL]
    page.all(".tile .corner")[1].click()
    assert page.texts(".tile b") == [KHOL]
