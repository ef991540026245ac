import pytest
from helpers import delta_e
from hypothesis import given
from hypothesis import strategies as st

from lipshade import LipshadeError, Lipstick, nearest, read_catalog
from lipshade.catalogs.products import parse_catalog
from lipshade.cli import main


def catalog(tmp_path, text):
    (tmp_path / "shop.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_catalog(tmp_path / "shop.csv")


@pytest.mark.parametrize(
    "text",
    [
        "shade,color,finish\nRosé,#b0172a,matte\nNude,#c98a7d,\n",
        "\ufeffSpring range;;\r\n;;\r\nShade; Hex Code ;FINISH\r\nRosé;B0172A; Velvet\r\n;;\r\nNude;c98a7d\r\n",
        'shade\tcolour\thex\tfinish\n"Rosé"\tRuby\t#B0172A\tMatte\nNude\tSand\t#C98A7D\tlong-wear',
    ],
)
def test_ordinary_variants_read_alike(tmp_path, text):
    products = catalog(tmp_path, text)
    assert [product.lipstick for product in products] == [Lipstick("#b0172a", "matte"), Lipstick("#c98a7d")]
    assert [(product.has_finish, next(iter(product.row.values()))) for product in products] == [
        (True, "Rosé"),
        (False, "Nude"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nRed", "no column"),
        ("color\n", "no rows"),
        ("color\n\n#b0172a2\n#12", "line 3"),
        ("hex\n123", "leading zeros"),
    ],
)
def test_refusals_name_the_place(tmp_path, text, message):
    with pytest.raises(LipshadeError, match=message):
        catalog(tmp_path, text)


def test_the_nearest_come_first_and_finish_breaks_ties(tmp_path):
    products = catalog(tmp_path, "color,finish\nblue,gloss\n#b0172a,matte\n#b0172a,gloss\n#c98a7d,gloss")
    found = nearest({"color": "#b41a2c", "finish": "gloss"}, products, 3)
    assert [products.index(product) for product, _ in found] == [2, 1, 3]
    assert found[2][1] == pytest.approx(delta_e("#b41a2c", "#c98a7d"), abs=0.05)


def test_an_opaque_matte_is_not_a_sheer_balm(tmp_path):
    products = catalog(tmp_path, "hex,finish\n#b0172a,balm\n#b41a2c,matte\nclear,gloss")
    (first, near), (second, far) = nearest(Lipstick("#b0172a", "matte"), products)
    assert (first, second) == (products[1], products[0]) and near < 2 and far > 5
    assert nearest(products[0].lipstick, products, 1) == [(products[0], 0)]


def test_opacity_and_tint_each_count_but_an_unstated_opacity_may_be_full(tmp_path):
    products = catalog(tmp_path, "hex,opacity,tint\n#b0172a,,1\n#b0172a,0.3,\n#b0172a,,")
    (first, same), *others = nearest(Lipstick("#b0172a", opacity=1), products)
    assert (first, same) == (products[2], 0) and all(difference > 5 for _, difference in others)


def test_a_bad_row_is_reported_and_stops_neither_nearest_nor_fit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_text("shade,hex\nTypo,#b0172\nRuby,#b0172a\n")
    with pytest.warns(UserWarning, match="line 2"):
        assert [product.name for product, _ in nearest({"color": "red"}, "shop.csv")] == ["Ruby"]
    assert main(["swatch", "--color", "#b0172a", "-o", "a.png"]) == main(["fit", "a.png", "--catalog", "shop.csv"]) == 0
    out, err = capsys.readouterr()
    assert "Ruby | #b0172a" in out and "line 2" in err and "colour from 'hex'" in err


def test_xlsx_and_json_read_as_csv_does(tmp_path):
    import json

    import openpyxl

    rows = [["SKU", "Colour", "Opacity"], [7, 123456, 0.5], [8.0, "#c98a7d", None]]
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Shades")
    for row in ["Spring"], [], *rows:
        sheet.append(row)
    book.save(tmp_path / "shop.XLSX")
    (tmp_path / "shop.json").write_text(
        json.dumps({"count": 2, "items": [dict(zip(rows[0], row)) for row in rows[1:]]})
    )
    for text in "SKU,Colour,Opacity\n7,123456,50%\n8,#c98a7d,", "SKU;Colour;Opacity\n7;123456;0,5\n8;#c98a7d;":
        wanted = [(x.lipstick, x.row["SKU"]) for x in catalog(tmp_path, text)]
        assert wanted == [(Lipstick("#123456", opacity=0.5), "7"), (Lipstick("#c98a7d"), "8")]
        for name in "shop.XLSX", "shop.json":
            assert [(x.lipstick, x.row["SKU"]) for x in read_catalog(tmp_path / name)] == wanted


@given(st.sampled_from(["csv", "json", "xlsx"]), st.text('hex,;"\n\r#12a%[]{}:\0é', max_size=40))
def test_any_text_is_read_or_refused_in_one_line(suffix, text):
    try:
        data = f"hex,opacity\n{text}" if suffix == "csv" else text
        assert parse_catalog(data.encode(), f"a.{suffix}")[0]
    except LipshadeError as error:
        assert f"a.{suffix}" in str(error) and "\n" not in str(error)


def test_the_nearest_command_counts_opacity_and_tint(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_text("shade,hex,finish\nBalm,#b0172a,balm\nMatte,#b41a2c,matte\nInk,#2f3c8f,matte")
    for finish, order in ("matte", ["Matte", "Balm"]), ("balm", ["Balm", "Matte"]):
        assert main(["nearest", "shop.csv", "--color", "#b0172a", "--finish", finish, "--count", "2"]) == 0
        lines = [line.split() for line in capsys.readouterr().out.splitlines()]
        assert [words[2] for words in lines] == order and float(lines[1][1]) > 5
    assert main(["nearest", "shop.csv", "--color", "#2f3c8f", "--finish", "matte", "-o", "a.csv"]) == 0
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1] == "Ink,#2f3c8f,matte,0.0"
    assert main(["nearest", "shop.csv", "--color", "red", "-o", "shop.csv"]) == 1
    (tmp_path / "clear.csv").write_text("shade,hex\nIce,clear")
    assert main(["nearest", "shop.csv"]) == main(["nearest", "clear.csv", "--color", "red"]) == 1
    assert "only clear products" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("product,shade,colour,hex\nVelvet,12,Plum,#5a1a33", "Velvet 12 Plum"),
        ("product,colour\nVelvet,Plum (#5a1a33)", "Velvet Plum"),
        ("product,colour\nVelvet Plum,#5a1a33 - Plum", "Velvet Plum"),
        ("product,Lip Colour,hex\nVelvet,Plum,#5a1a33", "Velvet Plum"),
        ("product,colour\nVelvet,#5a1a33", "Velvet"),
        ("shade,colour,hex\nNight Out,Purple,#5a1a33", "Night Out"),
    ],
)
def test_a_column_of_colours_names_a_shade_that_has_no_other_name(tmp_path, text, name):
    assert catalog(tmp_path, text)[0].name == name
