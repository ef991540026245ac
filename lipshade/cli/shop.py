"""What the commands that read a catalogue share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..catalogs.products import Product


def add_skins(parser: argparse.ArgumentParser, purpose: str) -> None:
    explained = f"{purpose}. Each is a Monk tone, 1 to 10, or a colour; 'all' is the ten tones"
    parser.add_argument("--skin", dest="skins", nargs="+", action="extend", default=[], metavar="TONE", help=explained)


def add_count(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=5, help="how many products to list (default: 5)")


def show(line: str) -> None:
    """A shop's text must not steer the terminal, nor fail on one that lacks its script."""
    line = "".join(letter if letter.isprintable() else " " for letter in line)
    print(line.encode(encoding := sys.stdout.encoding or "utf-8", "replace").decode(encoding), flush=True)


def tell(line: str) -> None:
    print(f"lipshade: {line}", file=sys.stderr)


def products_in(table: Path) -> list["Product"]:
    """Also says how the file was read, and what was left out."""
    from ..catalogs.grids import table_bytes
    from ..catalogs.products import parse_catalog

    products = parse_catalog(table_bytes(table), str(table))[0]
    for line in products.notes + products.problems:
        tell(line)
    return products


def show_matches(matches: Iterable[tuple["Product", float]]) -> None:
    for product, difference in matches:
        cells = [cell for cell in product.row.values() if cell]
        # A shop's whole export has dozens of columns, and pages of description.
        brief = (
            cells if sum(map(len, cells)) < 200 else filter(None, [product.sku, product.name, product.lipstick.color])
        )
        show(f"dE {difference:4.1f}  " + " | ".join(brief))
