import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lipshade
from lipshade import Lipstick, render_catalog
from lipshade.catalogs import names, tasks
from lipshade.cli import main


def manifest():
    with Path("out/manifest.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_every_shade_is_on_every_photo_as_render_gives_it(shop, monkeypatch, face):
    analysed, analyse = [], tasks.analyse
    monkeypatch.setattr(tasks, "analyse", lambda *given: analysed.append(given[1]) or analyse(*given))
    monkeypatch.setattr("lipshade.catalogs.job._BATCH", 1)
    assert render_catalog("shades.csv", "photos", "out", format="png", finish="gloss") == (6, 0, [])
    assert sorted(analysed) == ["grace.png", "team/eileen.png"]
    ruby = Lipstick("#b0172a", "gloss")
    assert np.array_equal(Image.open("out/photos/grace/A2.png"), lipshade.render(face, ruby))
    assert np.array_equal(Image.open("out/swatches/A2.png"), lipshade.swatch(ruby, size=192))
    assert [(row["lipshade_image"], row["Price"]) for row in manifest()][1::2] == [
        ("photos/team-eileen/A1.png", "9"),
        ("photos/team-eileen/A2.png", "-1"),
    ]


@pytest.mark.parametrize(("options", "size"), [("--size 300", (256, 300)), ("--crop --size 40", None)])
def test_size_caps_the_longer_side(shop, face, options, size):
    Path("shades.csv").write_text("sku,hex,finish,opacity\nA1,#2f3c8f,matte,1")
    assert main(f"catalog shades.csv photos/grace.png -o out --format webp {options}".split()) == 0
    with Image.open("out/photos/grace/A1.webp") as picture:
        assert picture.size == size if size else picture.width == 40
        lips = np.array(picture)[face.matte[::2, ::2] > 0.9] if size else np.array(picture)[:, 15:25].reshape(-1, 3)
    assert (lips[:, 2] > lips[:, 0]).mean() > (0.85 if size else 0.3)


def test_a_rerun_does_only_what_is_missing_or_changed(shop, smile):
    render_catalog("shades.csv", "photos", "out")
    Path("shades.csv").write_text("Hex,SKU,Finish,Price\n#b0172a,A2,,5\n2f3c8f,A1,matte,5\n")
    assert render_catalog("shades.csv", "photos", "out")[:2] == (0, 6)
    Path("out/photos/grace/A1.jpg").unlink()
    assert render_catalog("shades.csv", "photos", "out")[:2] == (1, 5)
    assert render_catalog("shades.csv", "photos", "out", finish="gloss")[:2] == (3, 3)
    assert render_catalog("shades.csv", "photos", "out")[:2] == (3, 3)
    Image.fromarray(smile).save("photos/grace.png")
    assert render_catalog("shades.csv", "photos", "out")[:2] == (2, 4)
    assert render_catalog("shades.csv", "photos", "out", quality=50)[:2] == (4, 2)


def test_a_killed_run_leaves_only_whole_pictures_and_is_finished_by_the_next(shop):
    Path("shades.csv").write_text("color\n" + "\n".join(f"#{n:06x}" for n in range(200)))
    command = ["catalog", "shades.csv", "photos", "-o", "out", "--swatch-size=8", "--size=200"]
    with subprocess.Popen([sys.executable, "-m", "lipshade", *command]) as process:
        while not any(Path("out/.lipshade").rglob("*.json")) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    for file in Path("out").rglob("*.jpg"):
        Image.open(file).load()
    written, kept, _ = render_catalog("shades.csv", "photos", "out", swatch_size=8, size=200)
    assert written + kept == 600 and written and kept and not list(Path("out").rglob("*.part"))


def test_bad_rows_and_photos_are_named_and_the_rest_go_on(shop, capsys):
    Path("photos/empty.jpg").touch()
    Path("shades.csv").write_text("hex,finish,opacity\nred,Cloud,\n#12,,\nblue,long-wear,\nplum,,0,8\n")
    assert main(["catalog", "shades.csv", "photos", "-o", "out", "--finish-map", "cloud=matte"]) == 3
    lines = capsys.readouterr().err.splitlines()
    for line, words in zip(
        lines, [("line 3", "#12"), ("line 4", "long-wear"), ("line 5", "more cells"), ("empty.jpg",)], strict=True
    ):
        assert all(word in line for word in words)
    assert [row["lipshade_finish"] for row in manifest()] == ["matte"] * 2


def test_names_stay_text_and_inside_the_folder(shop, browser):
    hostile = ["../../up", "a", "A", "con", "=1+1", "<img src=x onerror=alert(1)>", "口红 #1?", "a"]
    with Path("shades.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("sku", "shade", "color"), *((x, x, f"#a0{n}0a0") for n, x in enumerate(hostile))])
    before = set(shop.iterdir())
    render_catalog("shades.csv", "photos/grace.png", "out", crop=True)
    assert set(shop.iterdir()) - before == {shop / "out"}
    assert len({file.name.casefold() for file in Path("out/photos/grace").iterdir()}) == len(hostile)
    assert [row["shade"] for row in manifest()] == [f"'{x}" if x[0] == "=" else x for x in hostile]
    browser.get((shop / "out/index.html").as_uri())
    assert (
        browser.execute_script("return [...document.querySelectorAll('h2')].map(x => x.firstChild.data.trim())")
        == hostile
    )
    loaded = "return Promise.all([...document.images].map(x => (x.loading = 'eager', x.decode()))).then(x => x.length)"
    assert browser.execute_script(loaded) == 2 * len(hostile)


@given(st.lists(st.tuples(st.text("aA/.~ \\é\x00é口", max_size=4), st.integers(0, 2)), unique=True, max_size=8))
def test_names_are_distinct_plain_and_the_same_in_any_order(wanted):
    found = names.distinct_names(wanted)
    assert len({name.casefold() for name in found}) == len(wanted)
    assert all(name[0] != "." and not set(name) & set("/\\\0 ") for name in found)
    assert names.distinct_names(wanted[::-1]) == found[::-1]


@pytest.mark.parametrize(
    ("output", "message"), [("photos/out", "lie apart"), (".", "lie apart"), ("full", "other files")]
)
def test_no_folder_of_the_users_is_written_into(shop, output, message):
    Path("full").mkdir()
    Path("full/index.html").touch()
    with pytest.raises(lipshade.LipshadeError, match=message):
        render_catalog("shades.csv", "photos", output)


def test_each_skin_gets_a_folder_of_arms_and_a_column_in_the_manifest(shop):
    command = "catalog shades.csv photos/grace.png -o out --format png --swatch-size 48 --skin 2 #8d5524"
    assert main(command.split()) == 0
    for column, skin in ("lipshade_arm_monk-2", 2), ("lipshade_arm_8d5524", "#8d5524"):
        wanted = lipshade.swatch(Lipstick("#b0172a"), "arm", 48, skin=skin)[..., :3]
        assert np.array_equal(Image.open(Path("out", manifest()[1][column])), wanted)
    notes = []
    options = {"format": "png", "swatch_size": 48, "report": notes.append}
    assert render_catalog("shades.csv", "photos/grace.png", "out", skins=[2, 9], **options)[:2] == (2, 6)
    assert notes[-1].endswith("look different: 2")


def test_a_lost_thumbnail_is_made_again_and_a_small_crop_needs_none(shop):
    render_catalog("shades.csv", "photos/grace.png", "out", swatch_size=8)
    (thumbnail := Path("out/thumbnails/photos/grace/A1.jpg")).unlink()
    assert render_catalog("shades.csv", "photos/grace.png", "out", swatch_size=8)[:2] == (1, 3) and thumbnail.exists()
    render_catalog("shades.csv", "photos/grace.png", "crops", swatch_size=8, crop=True)
    assert not Path("crops/thumbnails").exists() and 'src="photos/grace/A1.jpg"' in Path("crops/index.html").read_text()
