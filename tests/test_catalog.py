import pytest
from helpers import delta_e

from lipshade import LipshadeError, Lipstick, nearest, read_catalog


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
        ("color\nred\n#12", "line 3"),
        ("hex\n123", "leading zeros"),
        (b"color\n\xe9", "UTF-8"),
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
