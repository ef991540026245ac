"""The controls for a lipstick's attributes, and its JSON."""

from dataclasses import fields

from helpers import delta_e, lip_colour

import lipshade
from lipshade import Lipstick


def saved_lipstick(page):
    return Lipstick.from_json(page.download("lipstick")[1])


def test_every_attribute_is_set_saved_loaded_and_kept_over_a_reload(page, files, face, tmp_path):
    numbers = {"opacity": 0.9, "roughness": 0.6, "metallic": 0.2, "coat": 0.5, "shimmer": 0.3, "tint": 0.4}
    wanted = Lipstick("navy", "satin", liner="#300", center="rgb(250, 120, 140)", **numbers)
    page.open(files / "me.png")
    page.set("finish", "satin")
    for name, text in {"color": "navy", "liner": "#300", "center": "rgb(250, 120, 140)"}.items():
        page.type(name, text)
    for name, value in list(numbers.items())[:3]:
        page.set(name, value)
    for name, value in list(numbers.items())[3:]:
        page.type(f"{name}-number", str(value))

    def has_it_all():
        page.shows(lipshade.render(face, wanted))
        shown = {field.name: page.value(field.name) for field in fields(Lipstick)}
        assert shown == {name: str(value) for name, value in vars(wanted).items()}
        assert {name: float(page.value(f"{name}-number")) for name in numbers} == numbers

    has_it_all()
    (tmp_path / "kept.json").write_bytes(page.download("lipstick")[1])
    page.reload()
    has_it_all()
    page.click("preset", "liner-none")
    page.shows(lipshade.render(face, Lipstick("navy", "satin", center=wanted.center)))
    page.choose("lipstick", tmp_path / "kept.json")
    has_it_all()


def test_a_finish_sets_its_numbers_but_keeps_an_opacity_that_the_user_set(page):
    page.set("finish", "sheer")
    assert float(page.value("opacity")) == Lipstick("red", "sheer").opacity
    page.set("opacity", 0.6)
    page.set("finish", "balm")
    assert saved_lipstick(page) == Lipstick("#b0172a", "balm", opacity=0.6)
    page.click("preset")
    page.set("finish", "gloss")
    page.click("color-none")
    assert saved_lipstick(page) == Lipstick(None, "gloss")
    page.set("color-picker", "#102030")
    assert saved_lipstick(page) == Lipstick("#102030", "gloss")


def test_a_download_has_the_colour_that_was_typed_without_enter(page, gate, files, face):
    page.open(files / "me.png")
    page.type("color", "Dark Blue")
    with gate.holding("/lipstick?") as arrived:
        page.run("arguments[0].click()", page["save-picture"])  # as on iOS, where a tap leaves the focus in the field
        assert arrived()
    name, picture = page.saved()
    assert name == "me-00008b-cream.jpg"
    assert delta_e(lip_colour(picture, face), lip_colour(lipshade.render(face, {"color": "darkblue"}), face)) < 1


def test_what_cannot_be_read_is_named_and_nothing_is_saved_in_its_place(page, files):
    for name, text, words in ("color", "#12", "not a colour"), ("opacity-number", "80", "for 80% give 0.8"):
        page.type(name, text)
        page.click("more", "save-lipstick")
        page.says(words)
    page.choose("lipstick", files / "shop.csv")
    page.says("not valid JSON")
    page.click("save-picture")
    page.idle()
    page.type("color", "teal")
    page.set("opacity", 0.5)
    name, data = page.download("lipstick")
    assert (name, Lipstick.from_json(data)) == ("008080-cream.json", Lipstick("teal", opacity=0.5))
    assert not page["messages"].text and not list(page.downloads.iterdir())
