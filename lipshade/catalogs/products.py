"""A shop's shades, read from a table, and the nearest of them to a lipstick."""

import gc
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Array
from .._util.colors import unit_rgb
from .._util.difference import delta_e
from .._util.files import PathLike, as_path
from ..errors import LipshadeError, SettingError, whole_number
from ..lipstick import COLORS, SCALARS, Attrs, Lipstick, as_lipstick
from .cells import CLEAR, NOTHING, amount_of, color_of, folded
from .columns import ATTRIBUTES, read_shades
from .finishes import Finish, FinishWords, is_blank
from .grids import table_bytes
from .names import title_of
from .tables import Row

_USUAL_WORDS = FinishWords()
# In ΔE00 for a difference of 1. A lipstick is some 20 from the bare lip, which shows through by what it does not hide.
_BODY_WEIGHTS = {"opacity": 20, "tint": 10}
_SURFACE_WEIGHTS = {"roughness": 5, "metallic": 5, "shimmer": 3}  # matte against gloss counts as 3
_UNKNOWN_SURFACE = 1


class Product(NamedTuple):
    lipstick: Lipstick
    has_finish: bool
    """False if its finish is empty or a word that lipshade does not know; `lipstick` is then a cream."""
    row: dict[str, str]
    """Every column, under its own header."""
    name: str = ""
    """Its brand, product and shade."""
    sku: str = ""


class Catalog(list[Product]):
    """A list of products, with an account of how they were read."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        """Which columns were used, and how many finishes were assumed."""
        self.problems: list[str] = []
        """Each row, sheet or column that was left out, with its place and cause."""


def read_catalog(path: PathLike) -> Catalog:
    """The shades in a CSV, XLSX or JSON file, as a list of products with `lipstick`, `name`, `sku` and `row`.

    Bad rows are left out with a warning. The list's `problems` names them all, and its `notes` the columns used.
    """
    catalog = parse_catalog(table_bytes(table := as_path(path)), str(table))[0]
    if problems := catalog.problems:
        more = f" (and {len(problems) - 3} more, which read_catalog(...).problems lists)" * (len(problems) > 3)
        warnings.warn(f"left out of the catalogue: {' | '.join(problems[:3])}{more}", stacklevel=2)
    return catalog


@contextmanager
def _without_collector() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some, again and again, would double the time of reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collector()
def parse_catalog(data: bytes, name: str, words: FinishWords | None = None) -> tuple[Catalog, list[Row]]:
    """The products, and the row of each."""
    reading, catalog, rows = read_shades(data, name), Catalog(), []
    for row in reading.rows:
        try:
            product = product_of(row, words)
        except LipshadeError as error:
            catalog.problems.append(str(error))
        else:
            catalog.append(product)
            rows.append(row)
    if not catalog:
        raise LipshadeError(f"no row can be used; {catalog.problems[0]}")
    assumed = Counter(product.lipstick.finish for product in catalog if not product.has_finish)
    catalog.notes += reading.notes
    catalog.notes += [f"assumed the finish {x} for {count} of {len(catalog)} shades" for x, count in assumed.items()]
    catalog.problems += reading.problems
    return catalog, rows


def as_products(catalog: PathLike | Sequence[Product]) -> list[Product]:
    return list(catalog) if isinstance(catalog, list | tuple) else read_catalog(catalog)  # type: ignore[arg-type]


def product_of(row: Row, words: FinishWords | None = None) -> Product:
    """Given `words`, a finish that is not among them is refused, since it would be rendered wrongly."""
    cells = row.cells
    try:
        if row.fault:
            raise SettingError(row.fault)
        color, phrase = color_of(cells["color"]), cells.get("finish", "")
        if color is None and folded(phrase) in CLEAR:
            phrase = "gloss"
        finish = (words or _USUAL_WORDS)(phrase or cells.get("hint", ""))
        if words and not finish and not is_blank(phrase):
            raise SettingError(
                f"unknown finish {phrase!r}; say what it means, as in --finish-map {phrase + '=satin'!r}"
            )
        preset = finish or Finish("gloss" if color is None else (words and words.empty) or "cream")
        lipstick = _lipstick(color, preset.name, {**preset.amounts, **_attributes(cells)})
        return Product(
            lipstick, finish is not None or color is None, row.as_written, title_of(row), cells.get("sku", "")
        )
    except SettingError as error:
        raise LipshadeError(f"{row.place}: {error}") from error


def _lipstick(color: str | None, finish: str, attributes: dict[str, Any]) -> Lipstick:
    """`color` has been parsed. Checking all else again for each row would take a third of the time of reading it."""
    if color is None:
        return Lipstick(None, finish, **attributes)
    lipstick = object.__new__(Lipstick)
    vars(lipstick).update(vars(_in_black(finish, **attributes)), color=color)
    return lipstick


@lru_cache(maxsize=256)
def _in_black(finish: str, **attributes: Any) -> Lipstick:
    return Lipstick("#000000", finish, **attributes)


def _attributes(cells: dict[str, str]) -> dict[str, Any]:
    if cells.keys().isdisjoint(ATTRIBUTES):
        return {}
    given: dict[str, Any] = {name: amount_of(name, cells[name]) for name in SCALARS if cells.get(name)}
    for name in COLORS[1:]:
        if cells.get(name) and folded(cells[name]) not in (*NOTHING, "no", "false"):
            try:
                given[name] = color_of(cells[name])
            except SettingError as error:
                raise SettingError(f"in the {name}, {error}") from error
    return {name: value for name, value in given.items() if value is not None}


def nearest(attrs: Attrs, catalog: PathLike | Sequence[Product], count: int = 5) -> list[tuple[Product, float]]:
    """The products most like a lipstick, each with its difference: CIEDE2000, plus that of opacity and tint.

    A like finish breaks near ties. Clear products have no colour to match, and are passed over.
    """
    lipstick, count = as_lipstick(attrs), whole_number("count", count, 1)
    if lipstick.color is None:
        raise SettingError("a clear coat has no colour to match")
    if not (products := [product for product in as_products(catalog) if product.lipstick.color]):
        return []

    def gaps(weights: dict[str, int]) -> Array:
        """Products x weights."""
        values = np.array([[getattr(item, name) for name in weights] for item in (lipstick, *lipsticks)])
        return (values[1:] - values[0]) * list(weights.values())

    lipsticks = [product.lipstick for product in products]
    colors = delta_e([unit_rgb(lipstick.color)], [unit_rgb(str(item.color)) for item in lipsticks])
    opacities, tints = gaps(_BODY_WEIGHTS).T
    # The usual opacity is what a shop leaves unsaid, so it also stands for any fuller one, such as `fit` gives.
    usual = np.array([item.opacity for item in lipsticks]) == Lipstick(lipstick.color).opacity
    differences = np.linalg.norm([colors, np.where(usual, opacities.clip(0), opacities), tints], axis=0)
    known = np.linalg.norm(gaps(_SURFACE_WEIGHTS), axis=1)
    surfaces = np.where([product.has_finish for product in products], known, _UNKNOWN_SURFACE)
    order = np.argsort(np.hypot(differences, surfaces), kind="stable")
    return [(products[n], float(differences[n])) for n in order[:count]]
