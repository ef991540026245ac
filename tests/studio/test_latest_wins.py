"""Answers that come late, in an order that the gate sets."""

from helpers import delta_e, lip_colour

import lipshade

RED = {"color": "#b0172a"}


def test_a_download_waits_for_the_photo_that_is_opening(page, gate, files, couple):
    page.open(files / "me.png")
    with gate.holding("couple.png") as arrived:
        page.choose("photo", files / "couple.png")
        assert arrived() and page["busy"].text == "Opening couple.png…"
        page.set("color", "#102080")
        page.click("save-picture")
    name, picture = page.saved()
    face = lipshade.Face.from_image(couple)
    assert name == "couple-102080-cream.jpg"
    assert delta_e(lip_colour(picture, face), lip_colour(lipshade.render(face, {"color": "#102080"}), face)) < 1

    with gate.holding("notes.png") as arrived:
        page.choose("photo", files / "notes.png")
        assert arrived()
        page.click("save-picture")
    page.says("no picture")
    assert page.download("lipstick")[0].endswith(".json") and not list(page.downloads.iterdir())
    assert sum("/result" in line for line in gate.seen) == 1


def test_a_late_photo_error_or_copied_look_leaves_newer_ones_alone(page, gate, files, face):
    for late in "notes.png", "mirrored.png":
        with gate.holding(late) as arrived:
            page.choose("photo", files / late)
            assert arrived()
            page.open(files / "me.png")
        page.idle()
        assert not page["messages"].text and page.shows(lipshade.render(face, RED))
    with gate.holding("advert.png") as arrived:
        page.choose("like", files / "advert.png")
        assert arrived() and "advert.png" in page["busy"].text
        page.set("opacity", 0.5)
    page.idle()
    assert page.value("color") == RED["color"] and page.shows(lipshade.render(face, RED | {"opacity": 0.5}))

    with gate.holding("notes.png") as arrived:
        page.choose("photo", files / "notes.png")
        assert arrived()
        page.type("color", "#12\n")
        page.says("not a colour")
    assert page.says("no picture") and page.says("not a colour")
