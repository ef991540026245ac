import json
import shutil

import pytest
from helpers import needs
from PIL import Image

from lipshade.cli import main

needs("timm", "eval")

from lipshade.baselines import BASELINES  # noqa: E402
from lipshade.evaluation import make_studies, paired_set, score_study  # noqa: E402

BOXES = "return [...document.querySelectorAll(arguments[0])].map(x => x.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def study(tmp_path_factory, photo, smile):
    """Two people and four methods, so two questions on a page, or one with five pictures."""
    folder = tmp_path_factory.mktemp("study")
    for part in "bare", "worn":
        (folder / part).mkdir()
        for name, pixels in {"a": photo, "b": smile}.items():
            Image.fromarray(pixels).save(folder / part / f"{name}.jpg")
    (folder / "lipsticks.csv").write_text("file,hex\na.jpg,#a81a2c\nb.jpg,#5a1a33")
    make_studies(paired_set(folder), {x: BASELINES[x] for x in ("Overlay", "AR", "Colour-Transfer", "LAM")}, folder)
    return folder


def answer(tab, picks):
    for pick in picks:
        tab.find_elements("css selector", "fieldset:not([hidden]) label")[pick].click()
        tab.find_element("id", "next").click()


def save(tab, downloads, until, count):
    tab.find_element("id", "save").click()
    return until(lambda: len(files := sorted(downloads.glob("*.json"))) == count and files)


def test_a_reload_loses_no_answer_and_the_saved_ones_are_scored(study, tab, downloads, until):
    questions = json.loads((study / "key.json").read_text())["studies"]["finish"]["questions"]
    picks = [question["correct"] ^ (question["methods"][0] == "Overlay") for question in questions]
    tab.get(address := (study / "pages/finish.html").as_uri())
    assert not tab.find_element("id", "next").is_enabled()
    answer(tab, picks[:1])
    tab.refresh()
    assert tab.find_element("tag name", "output").text == "2 of 2"
    answer(tab, picks[1:])
    tab.get("about:blank")
    tab.get(address)
    assert score_study(study / "key.json", save(tab, downloads, until, 1))["finish"].shares == {"Overlay": 0, "AR": 1}


def test_a_reload_loses_no_answer_where_storage_is_blocked(study, tab):
    blocked = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('blocked') } })"
    tab.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": blocked})
    tab.get((study / "pages/realism.html").as_uri())
    answer(tab, [1])
    tab.refresh()
    tab.find_element("id", "back").click()
    assert tab.find_element("css selector", "[name=q1]:checked").get_property("value") == "1"
    assert tab.find_element("id", "forgetful").is_displayed()


def test_a_rater_counts_once_and_has_a_file_name_of_their_own(study, tab, downloads, until, capsys):
    from selenium.webdriver import ActionChains

    tab.get((study / "pages/realism.html").as_uri())
    answer(tab, [0, 0])
    ActionChains(tab).double_click(tab.find_element("id", "save")).perform()
    (first,) = until(lambda: list(downloads.glob("*.json")))
    tab.find_element("id", "back").click()
    answer(tab, [1])
    (corrected,) = set(save(tab, downloads, until, 2)) - {first}
    assert json.loads(corrected.read_text())["saves"] == 2  # so the double click saved once

    tab.find_element("id", "restart").click()
    tab.switch_to.alert.accept()
    answer(tab, [0, 1])
    (other,) = set(files := save(tab, downloads, until, 3)) - {first, corrected}
    assert not other.name.startswith(first.stem)
    copy = shutil.copy(other, downloads / "sent twice.json")
    assert main(["study", "score", str(study / "key.json"), *map(str, [*files, copy])]) == 0
    assert "2 raters, Fleiss' kappa 1.00" in capsys.readouterr().out  # they agree, but for the first save


@pytest.mark.parametrize(("name", "count"), [("accuracy", 5), ("finish", 3), ("realism", 2)])
def test_the_choices_and_their_reference_are_in_sight_together(study, tab, until, name, count):
    tab.get((study / f"pages/{name}.html").as_uri())
    until(lambda: tab.execute_script("return document.forms[0].style.getPropertyValue('--side')"))
    width, height = tab.execute_script("return [innerWidth, innerHeight]")
    pictures = tab.execute_script(BOXES, "fieldset:not([hidden]) img")
    above, below = tab.execute_script(BOXES, "header, nav")
    assert len(pictures) == count and below["bottom"] <= height and width in (360, 1280)
    for box in pictures:
        assert (
            0 <= box["left"] < box["right"] <= width and above["bottom"] <= box["top"] < box["bottom"] <= below["top"]
        )
        assert box["width"] == pictures[0]["width"] >= 140
    assert len({box["top"] for box in pictures[-2:] + pictures * (width > height)}) == 1


def test_the_keyboard_alone_answers_a_page(study, tab):
    from selenium.webdriver import ActionChains, Keys

    tab.get((study / "pages/realism.html").as_uri())
    ActionChains(tab).send_keys(Keys.TAB, Keys.SPACE, Keys.ENTER, Keys.RIGHT, Keys.ENTER).perform()
    assert [x.get_property("value") for x in tab.find_elements("css selector", "fieldset :checked")] == ["0", "1"]
    assert tab.switch_to.active_element.text == "Save my answers"
