"""Catalogues as shops and spreadsheets write them."""

import csv
import io
import json
import tracemalloc
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
import skimage.color
from hypothesis import given
from hypothesis import strategies as st

from lipshade import LipshadeError, Lipstick, read_catalog
from lipshade.catalogs.products import parse_catalog
from lipshade.catalogs.tables import read_table
from lipshade.lipstick import COLORS, FINISHES, SCALARS

RUBY, PLUM = "#9b111e", "#5a1a33"


def read(content, name="shop.csv"):
    if isinstance(content, openpyxl.Workbook):
        content.save(file := io.BytesIO())
        content, name = file.getvalue(), "shop.xlsx"
    elif isinstance(content, dict | list):
        content, name = json.dumps(content), "shop.json"
    return parse_catalog(content if isinstance(content, bytes) else content.encode(), name)[0]


def shades(content, name="shop.csv"):
    catalog = read(content, name)
    assert not catalog.problems
    return [(product.name, product.lipstick.color, product.lipstick.finish) for product in catalog]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("name", ["Plum", "plum"])
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        *(
            (x, PLUM)
            for x in ("Swatch Hex", "Shade Hex", "Hex (sRGB)", "Meta: hex", "swatchColor", "custom_label_0", "色值")
        ),
        *((x, PLUM[1:]) for x in ("Colour Code", "HEX #", "Variant Metafield: custom.hex [color]", "Farbcode")),
        ("RGB", '"90, 26, 51"'),
        ("R,G,B", "90,26,51"),
        ("Red,Green,Blue", "90.0,26.0,51.0"),
        ("rgb_r,rgb_g,rgb_b", "0.353,0.102,0.2"),
        ("Cap Colour,Liner Hex,Lip Hex", f"#000000,#111111,{PLUM}"),
        ("Colour Code,Swatch", f"100234,{PLUM}"),
        ("Shade No,HSV,Code", f"#999,337 71 35,{PLUM}"),
    ],
)
def test_the_colour_is_found_by_what_a_column_holds_and_the_name_stays_a_name(name, header, cells):
    assert shades(f"sku,Colour,{header}\n1,{name},{cells}") == [(name, PLUM, "cream")]


@pytest.mark.parametrize("layout", ["L,a,b\n{},{},{}", "L*;a*;b*\n{};{};{}", 'CIELAB\n"{}, {}, {}"'])
def test_cielab_is_converted_as_scikit_image_does(layout):
    lab = skimage.color.rgb2lab(np.uint8([90, 26, 51])).round(2)
    assert shades(layout.format(*lab)) == [("", PLUM, "cream")]


def test_bare_hex_is_told_from_a_shops_own_codes():
    assert [x[1] for x in shades(f"Item Code,Shade Code\nA10001,{RUBY[1:]}\nA10002,{PLUM[1:]}")] == [RUBY, PLUM]


def test_a_second_column_fills_gaps_only_if_it_agrees():
    assert [x[1] for x in shades(f"hex,R,G,B\n{RUBY},155,17,30\n,90,26,51")] == [RUBY, PLUM]
    catalog = read(f"hex,Other Colour\n{RUBY},#000000\n,{PLUM}")
    assert len(catalog) == 1 and "line 3" in catalog.problems[0] and "'Other Colour'" in catalog.notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\ttitle\tcolor\n1\tVelvet\tPlum\n2\tVelvet\tNude\n3\tVelvet\tRed/Pink", "'color' holds shade names"),
        ("sku,Colour\n1,Plum\n2,Chocolate\n3,Coral", "holds shade names.*call it css"),
        ("id,price,color\n1,9 USD,plum\n2,9 USD,red", "holds shade names"),
        ("sku,colour\n1,plum\n2,brown", "holds shade names"),
        ("colour\nFacade\nDecade", "holds shade names"),
        ("Order,Colour\n#100234,Plum", "holds shade names"),
        ("Colour Code\n" + "\n".join(f"A1000{n}" for n in range(6)), "no colours"),
        ("," * 20_000 + "hex\n" + "x\n" * 20_000, "more than 100,000,000 cells"),
        ("color,hex\nplum,\nred,", "holds shade names"),
        ("Colour\n100234\n100235\n100236", "holds shade numbers"),
        ("Handle,Title,Option1 Name,Option1 Value\nvelvet,Velvet,Color,Ruby\nvelvet,,,Plum", "no column holds colours"),
        (f"Swatch A,Swatch B\n{RUBY},{PLUM}", "'Swatch A' and 'Swatch B' hold different colours"),
        (f"A1,{RUBY}\nA2,{PLUM}", "no header"),
        (f'sku,hex,shade\n1,{RUBY},"Ruby\n2,{PLUM},Plum\n', "line 2 .* quote"),
        (f'sku,hex,shade\n1,{RUBY},"Ruby\n2,{PLUM},"Plum"\n', "line 2 .* quote"),
        (f'sku,hex,shade\n1,{RUBY},"Ruby\n2,{PLUM},Plum"\n', "line 2 .* quote"),
        (f'sku,hex,shade\n1,{RUBY},Ruby\n2,{PLUM},"Plum', "line 3 .* quote"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old XLS"),
        ('<?xml version="1.0"?><rss/>', "XML"),
        (f"shade,hex\n豆沙色,{RUBY}".encode("gbk"), "save it as CSV UTF-8"),
        (f"shade,hex\nローズ,{RUBY}".encode("shift_jis"), "save it as CSV UTF-8"),
        (f"shade,hex\nКрасный,{RUBY}".encode("cp1251"), "save it as CSV UTF-8"),  # noqa: RUF001
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_what_cannot_be_read_rightly_gets_one_refusal(text, message):
    with pytest.raises(LipshadeError, match=message):
        read(text)


def test_css_names_count_where_they_cannot_be_shades_names():
    assert [x[1] for x in shades("color\nred\nplum") + shades("css\nDark Red")] == ["#ff0000", "#dda0dd", "#8b0000"]
    assert "shade's name" in read(f"color\n{RUBY}\nPlum").problems[0]


@pytest.mark.parametrize(
    "cell",
    [
        *("90 26 51", "90, 26, 51", "90;26;51", "90/26/51", "(90, 26, 51)", "[90,26,51]", "RGB 90 26 51"),
        *("rgb(90 26 51)", "rgba(90,26,51,1)", "rgb(90 26 51 / 100%)", "rgb(35.3%, 10.2%, 20%)"),
        *("hsl(336.6deg 55.2% 22.7%)", "0x5A1A33", "#5A1A33FF", "#5a1a33;", "# 5a1a33", "'5a1a33", '="5a1a33"'),
        *("Plum (#5a1a33)", "\u200b#5a1a33\xa0", "\uff035a1a33"),
    ],
)
def test_the_ways_to_write_a_colour(cell):
    assert shades(f"sku\tcolor\n1\t{cell}") == [("Plum" if "Plum" in cell else "", PLUM, "cream")]


@pytest.mark.parametrize(
    "cell",
    ["A12", "bad", "12345", "8.00E+05", f"{RUBY} / {PLUM}", "300 20 30", "#5a1a3380", "rgba(9,9,9,0.5)", "1 2 3 4"],
)
def test_a_doubtful_colour_makes_a_bad_row(cell):
    catalog = read(f"sku\tcolor\n1\t{cell}\n2\t#a12\n3\t{RUBY}")
    assert [x.lipstick.color for x in catalog] == ["#aa1122", RUBY] and "line 2" in catalog.problems[0]


@pytest.mark.parametrize("row", [f"Ruby, red,{RUBY},", f"Ruby,{RUBY},0,8", f"Ruby,{RUBY},0,8,"])
def test_an_unquoted_comma_makes_a_bad_row(row):
    catalog = read(f"shade,hex,opacity{',note' * row.endswith('8,')}\n{row}\nPlum,{PLUM},1,\nWine,{PLUM}")
    assert [x.name for x in catalog] == ["Plum", "Wine"] and "more cells" in catalog.problems[0]


def test_shopify():
    text = f"""\
Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value,Variant SKU,Image Src,Hex,Finish (product.metafields.finish)
velvet,Velvet,"<p style=""color:#ffffff"">Soft,
rich</p>",Acme,Color,Ruby,V-1,a.jpg,{RUBY},Matte
velvet,,,,,Plum,V-2,,{PLUM},
velvet,,,,,,,b.jpg,,
shine,Shine,,Acme,Title,Default Title,S-1,c.jpg,{RUBY},
"""
    wanted = [("Acme Velvet Ruby", RUBY, "matte"), ("Acme Velvet Plum", PLUM, "matte"), ("Acme Shine", RUBY, "cream")]
    assert shades(text) == wanted
    assert "cream for 1 of 3" in read(text).notes[-1]
    assert "line 4" in read(text.replace(PLUM, "")).problems[0]  # and not painted in the first variant's colour


def test_options_may_hold_the_finish_and_are_no_header():
    header = "Handle,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Swatch"
    catalog = read(f"{header}\na,Color,Ruby,Finish,Gloss,{RUBY}\nb,Finish,Satin,Color,Nude,\nb,,Matte,,Plum,{PLUM}")
    assert [(x.name, x.lipstick.finish) for x in catalog] == [("Ruby", "gloss"), ("Plum", "matte")]
    assert "line 3" in catalog.problems[0]


def test_woocommerce():
    text = f"""\
ID,Type,SKU,Name,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),Meta: _hex
10,variable,,Velvet,,Color,"Ruby, Plum",Finish,Matte,
11,variation,V-1,Velvet - Ruby,id:10,Color,Ruby,,,{RUBY}
12,simple,,Shine,,Finish,Glossy,,,{PLUM}
"""
    assert shades(text) == [("Velvet - Ruby", RUBY, "matte"), ("Shine", PLUM, "gloss")]
    assert [product.sku for product in read(text)] == ["V-1", "12"]


def test_amazon():
    rows = [
        ["TemplateType=fptcustom", "Version=2021", "The top 3 rows are for Amazon.com use only."],
        ["Seller SKU", "Brand Name", "Parentage", "Parent SKU", "Color", "Color Map", "Finish Type", "Hex"],
        ["item_sku", "brand_name", "parent_child", "parent_sku", "color_name", "color_map", "finish_type1", "hex"],
        ["V", "Acme", "Parent", "", "", "", "Matte"],
        ["V-1", "Acme", "Child", "V", "Plum", "Purple", "", PLUM],
    ]
    assert shades(workbook(Template=rows)) == shades("\n".join(map("\t".join, rows))) == [("Acme Plum", PLUM, "matte")]


def test_every_sheet_is_read_or_accounted_for():
    book = workbook(
        About=[["Read me"]],
        First=[["Colour chart"], ["shade", "hex"], ["Ruby", RUBY, "ask Ann"]],
        Second=[["Swatch", "Name"], [PLUM, "Plum"], [], ["Shade", "Finish", "Hex"], ["Wine", "gloss", PLUM]],
        Names=[["sku", "colour"], [1, "Nude"]],
        Old=[["hex"], [RUBY]],
    )
    book["Old"].sheet_state = "hidden"
    catalog = read(book)
    assert [(x.name, x.lipstick.color) for x in catalog] == [("Ruby", RUBY), ("Plum", PLUM), ("Wine", PLUM)]
    assert ["'Names'" in catalog.problems[0], "'Old'" in catalog.problems[1], "'About'" in catalog.notes[0]] == [
        True
    ] * 3


def test_merged_cells_hold_for_each_of_their_rows():
    rows = [["Finish", "Colour"], [None, "R", "G", "B"], ["matte", 155, 17, 30], [None, 90, 26, 51], [None, 0, 0, 9]]
    book = workbook(Shades=rows)
    for cells in "A1:A2", "B1:D1", "A3:A4":
        book.active.merge_cells(cells)
    assert shades(book) == [("", RUBY, "matte"), ("", PLUM, "matte"), ("", "#000009", "cream")]


def test_codes_that_excel_took_for_numbers():
    book = workbook(Shades=[["hex"], [12345], [800000]])
    book.active["A2"].number_format, book.active["A3"].number_format = "000000", "0.00E+00"
    catalog = read(book)
    assert [x.lipstick.color for x in catalog] == ["#012345"] and "8.00E+05" in catalog.problems[0]


@pytest.mark.parametrize(
    "content",
    [
        {"new": [{"name": "Ruby", "hex": RUBY}], "old": [{"name": "Plum", "color": PLUM}], "tags": [{"id": 1}]},
        {"data": {"items": [{"name": "Ruby", "hex": RUBY}, None, {"name": "Plum", "color": {"hex": PLUM}}]}},
        {"a": {"name": "Ruby", "rgb": [155, 17, 30]}, "b": {"name": "Plum", "rgb": [90, 26, 51]}},
        [{"images": [{"src": "a"}], "variants": [{"title": "Ruby", "hex": RUBY}, {"title": "Plum", "hex": PLUM}]}],
        [
            {"name": name, "meta_data": [{"key": "hex", "value": code}]}
            for name, code in (("Ruby", RUBY), ("Plum", PLUM))
        ],
    ],
)
def test_json_of_any_shape(content):
    assert shades(content) == [("Ruby", RUBY, "cream"), ("Plum", PLUM, "cream")]


def test_json_variants_take_their_products_fields():
    product = {"title": "Velvet", "finish": "matte", "colors": [{"title": "Ruby", "hex_value": RUBY}]}
    catalog = read(f"{json.dumps(product)}\n{json.dumps(product | {'colors': []})}\n", "shop.jsonl")
    assert [(x.name, x.lipstick) for x in catalog] == [("Velvet Ruby", Lipstick(RUBY, "matte"))]
    assert "item 2" in catalog.problems[0]


@pytest.mark.parametrize("header", ["Lip Finish", "Product Finish", "Texture", "finish_type", "Finition", "Type"])
def test_the_finish_is_found_under_other_headers(header):
    assert shades(f"hex,Packaging Finish,{header}\n{RUBY},Brushed Metal,Lip Gloss") == [("", RUBY, "gloss")]


@pytest.mark.parametrize(
    ("finish", "phrases"),
    {
        "matte": "Matte Finish,Soft Matte,Mat,Liquid Matte,Matte Lip Cream,Velvet-Matte,No shine,Natural matte",
        "satin": "Semi-Matte,Demi matte,Natural,Cream/Satin,Satiné",
        "cream": "Crème,Radiant,Semi-gloss",
        "gloss": "High Shine,Shiny,Lustre,Wet look,Non-sticky gloss,Shimmer-free gloss",
        "shimmer": "Pearlescent,Frosted,Glitter gloss",
        "metallic": "Matte Metallic,Chrome",
        "sheer": "Sheer,Tinted",
        "balm": "Balm,Tinted Lip Balm,Sheer balm",
        "oil": "Lip Oil,Tinted oil",
        "stain": "Stain,Lip Tint,Water tint",
    }.items(),
)
def test_a_phrase_gets_the_nearest_finish(finish, phrases):
    catalog = read("hex,finish\n" + "\n".join(f"{RUBY},{phrase}" for phrase in phrases.split(",")))
    assert {(x.lipstick.finish, x.has_finish) for x in catalog} == {(finish, True)}


def test_a_phrase_may_name_both_a_product_and_its_surface():
    stain, oil = (x.lipstick for x in read(f"hex,finish\n{RUBY},Matte Stain\n{RUBY},Shimmer lip oil"))
    assert stain == Lipstick(RUBY, "stain", roughness=FINISHES["matte"]["roughness"])
    assert (oil.finish, oil.tint, oil.shimmer) == ("oil", FINISHES["oil"]["tint"], FINISHES["shimmer"]["shimmer"])


def test_a_phrase_that_settles_nothing_is_no_finish():
    assert not any(x.has_finish for x in read(f"hex,finish\n{RUBY},Matte or gloss\n{RUBY},Long-wear"))
    assert not read(f"hex,Formula\n{RUBY},Argan oil")[0].has_finish


def test_every_attribute_is_a_column():
    given = {name: (n + 1) / 10 for n, name in enumerate(SCALARS)} | dict(zip(COLORS, (RUBY, PLUM, "#ffffff")))
    assert read(f"{','.join(given)}\n{','.join(map(str, given.values()))}")[0].lipstick == Lipstick(**given)
    (product,) = read(f"Hex,Opacity (%),Shimmer,Top Coat,Liner Colour,Centre\n{RUBY},60,Yes,no,{PLUM},none")
    assert product.lipstick == replace(Lipstick(RUBY, liner=PLUM), opacity=0.6, shimmer=FINISHES["shimmer"]["shimmer"])


@pytest.mark.parametrize(("header", "cell"), [("Opactiy", "0.5"), ("Liner", "Cherry pencil")])
def test_a_column_that_seems_meant_but_is_not_used_is_reported(header, cell):
    catalog = read(f"hex,{header}\n{RUBY},{cell}")
    assert catalog[0].lipstick == Lipstick(RUBY) and repr(header) in catalog.problems[0]


@pytest.mark.parametrize("row", ["Ice,Clear,", "Ice,none,", "Clear,,", "Ice,,Clear"])
def test_clear_is_a_clear_gloss(row):
    assert read(f"shade,hex,finish\nRuby,{RUBY},\n{row}")[1].lipstick == Lipstick(None, "gloss")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Rosé", "Liquid™ N°5", "Été à « Ibiza » €"])
def test_excels_encodings(encoding, name):
    catalog = read(f"shade\thex\r\n{name}\t{RUBY}\r\n".encode(encoding))
    assert catalog[0].name == name and ("Windows-1252" in catalog.notes[0]) == (encoding == "cp1252")


def test_a_long_cell_is_read_and_the_csv_modules_limit_is_left_alone():
    before = csv.field_size_limit()
    assert len(read(f"hex,text\n{RUBY},{'a' * 140_000}")[0].row["text"]) == 140_000
    assert csv.field_size_limit() == before


@pytest.mark.parametrize("reader", [read_catalog, lambda path: read_table(path, ["file"])])
def test_a_huge_file_is_refused_unread(tmp_path, reader):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(300_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(LipshadeError, match="more than 256 MB"):
            reader(tmp_path / "big.csv")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


HEADERS = ["", "sku", "Colour", "hex", "R", "G", "B", "Finish", "Opacity", "Handle", "Option1 Name", "Option1 Value"]
CELLS = ["", "1", "0,5", "Plum", "Color", "matte", RUBY, PLUM[1:], "none", '"', "a\nb"]


@given(
    st.lists(st.sampled_from([*HEADERS, "Parent", "Type", "Liner", "Lab"]), max_size=6),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=7), max_size=4),
)
def test_any_table_is_read_or_refused_in_one_line(header, rows):
    try:
        catalog = read("\n".join(map(";".join, [header, *rows])))
    except LipshadeError as error:
        assert "shop.csv" in str(error) and "\n" not in str(error)
    else:
        assert catalog and "#dda0dd" not in [product.lipstick.color for product in catalog]
