"""A shop's shades, read from CSV, and the nearest of them to a lipstick."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .colors import unit_rgb
from .difference import delta_e
from .errors import LipshadeError, SettingError, whole_number
from .files import PathLike
from .lipstick import FINISHES, Attrs, Lipstick, as_lipstick
from .tables import Row, read_table

_COLOR_HEADERS = ("hex", "hexcolor", "hexcolour", "hexcode", "color", "colour")
_FINISH_WORDS = {name: name for name in FINISHES} | {
    **dict.fromkeys(("glossy", "lacquer", "shine", "vinyl"), "gloss"),
    **dict.fromkeys(("velvet", "matt"), "matte"),
    **dict.fromkeys(("creme", "crème", "creamy"), "cream"),
    **dict.fromkeys(("glitter", "frost", "pearl"), "shimmer"),
    **dict.fromkeys(("tint", "stain", "balm"), "sheer"),
}
_FINISH_WEIGHT = 5  # in ΔE00 per unit of roughness: matte against gloss counts as 3


class Product(NamedTuple):
    lipstick: Lipstick
    has_finish: bool
    """False if its finish is empty or a word that lipshade does not know; `lipstick` is then a cream."""
    row: dict[str, str]
    """Every column, under its own header."""


def read_catalog(path: PathLike) -> list[Product]:
    """A CSV file with a `color`, `colour` or `hex` column, and perhaps a `finish`, `roughness` and `opacity`.

    Title rows are skipped."""
    return [product_of(row) for row in read_table(Path(path), _COLOR_HEADERS)]


def as_products(catalog: PathLike | Sequence[Product]) -> list[Product]:
    return list(catalog) if isinstance(catalog, list | tuple) else read_catalog(catalog)  # type: ignore[arg-type]


def product_of(row: Row) -> Product:
    color = next((row.cells[key] for key in _COLOR_HEADERS if key in row.cells), "")
    finish = _FINISH_WORDS.get(row.cells.get("finish", "").lower())
    if color.isdecimal() and len(color) < 6:
        raise LipshadeError(f"{row.place}: the colour {color!r} may have lost its leading zeros; write it with a #")
    try:
        return Product(Lipstick(color, finish, **_amounts(row)), finish is not None, row.as_written)
    except SettingError as error:
        raise LipshadeError(f"{row.place}: {error}") from error


def _amounts(row: Row) -> dict[str, Any]:
    """As spreadsheets write them: 0.8, 0,8 or 80%."""
    amounts = {}
    for name, cell in ((name, row.cells[name]) for name in ("roughness", "opacity") if row.cells.get(name)):
        try:
            amounts[name] = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
        except ValueError:
            raise SettingError(f"{name} is {cell!r}; write a number in 0..1, or a percentage") from None
    return amounts


def nearest(attrs: Attrs, catalog: PathLike | Sequence[Product], count: int = 5) -> list[tuple[Product, float]]:
    """The products most like a lipstick, each with its CIEDE2000 difference. A like finish breaks near ties."""
    lipstick = as_lipstick(attrs)
    products = as_products(catalog)
    if lipstick.color is None:
        raise SettingError("a clear coat has no colour to match")
    shades = [lipstick.color, *(product.lipstick.color or "#000000" for product in products)]
    own, *others = map(unit_rgb, shades)
    differences = delta_e([own], others)
    finishes = [abs(item.lipstick.roughness - lipstick.roughness) if item.has_finish else 0.2 for item in products]
    order = np.argsort(np.hypot(differences, _FINISH_WEIGHT * np.array(finishes)), kind="stable")
    return [(products[n], float(differences[n])) for n in order[: whole_number("count", count, 1)]]
