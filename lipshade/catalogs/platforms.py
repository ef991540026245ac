"""Shopify, WooCommerce and Amazon spread a product over several rows. This gathers each shade's cells into one."""

from collections.abc import Callable, Sequence

from .cells import CERTAIN, folded
from .headers import BRANDS, TITLES, label_of, option_of, speaks_of_color

type Columns = dict[str, list[str]]
"""Under each header, a cell for every row."""
_PARENTS = ("variable", "grouped", "configurable", "parent")
_KINDS = ("type", "producttype", "parentchild", "parentage", "parentagelevel")


def gathered(columns: Columns, count: int) -> tuple[Columns, list[bool]]:
    """With a column for each named option, and products' cells given to their variants. Colours are never passed on.

    The list marks the rows that need no colour, since they stand for a product or for one of its pictures.
    """

    def column(*names: str) -> list[str]:
        return next((columns[header] for header in columns if label_of(header) in names), [""] * count)

    extra = [False] * count
    for header in columns:
        if label_of(header) in _KINDS:
            extra = [was or folded(kind).partition(",")[0] in _PARENTS for was, kind in zip(extra, columns[header])]
    handles, firsts = column("handle", "urlhandle"), dict[str, int]()
    if any(handles):
        parents = [firsts.setdefault(handle, n) if handle else n for n, handle in enumerate(handles)]
        later = [n for n, parent in enumerate(parents) if parent != n]
        finishes = {x for x, cells in columns.items() if "finish" in label_of(x) and not any(cells[n] for n in later)}
        columns = _inherited(columns, parents, lambda header: _is_of_product(header) or header in finishes)
        own = zip(column("sku"), column("option"), column("price"), column("imagesrc", "productimageurl"))
        for n, (sku, option, price, picture) in enumerate(own):
            extra[n] |= parents[n] != n and bool(picture) and not (sku or option or price)
    columns = _with_options(columns, count)
    if any(references := column("parent", "parentsku")):
        places = {f"id:{code}": n for n, code in enumerate(column("id"))}
        places |= {sku: n for n, sku in enumerate(column("sku", "itemsku", "sellersku")) if sku}
        parents = [places.get(reference, n) for n, reference in enumerate(references)]
        columns = _inherited(columns, parents, _may_pass_on)
    return columns, extra


def _may_pass_on(header: str) -> bool:
    label = label_of(header)
    return not (
        speaks_of_color(header) or len(label) == 1 or label.endswith(("sku", "id", "shade", "red", "green", "blue"))
    )


def _is_of_product(header: str) -> bool:
    """Shopify writes these on a product's first row only."""
    label = label_of(header)
    shared = label in (*BRANDS, *TITLES, "type", "tags", "productcategory") or option_of(header)
    return bool(shared) or ("product.metafields" in header.lower() and _may_pass_on(header))


def _inherited(columns: Columns, parents: Sequence[int], passes: Callable[[str], bool]) -> Columns:
    def filled(cells: list[str]) -> list[str]:
        return [cell or ("" if CERTAIN.fullmatch(cells[n]) else cells[n]) for cell, n in zip(cells, parents)]

    return {header: filled(cells) if passes(header) else cells for header, cells in columns.items()}


def _with_options(columns: Columns, count: int) -> Columns:
    """From pairs such as "Option1 Name" and "Option1 Value", or "Attribute 1 name" and "Attribute 1 value(s)"."""
    options: Columns = {}
    rest = dict(columns)
    for header, names in columns.items():
        if option := option_of(header):
            wanted = option.removesuffix("1")
            values = next((x for x in rest if label_of(x) == wanted and "value" in x.lower()), None)
            for n, (name, value) in enumerate(zip(names, rest.pop(values)) if values else ()):
                if value and value != "Default Title":
                    if (title := f"{name.capitalize() or values} (option)") not in options:
                        options[title] = [""] * count
                    options[title][n] = value
            del rest[header]
    return rest | options
