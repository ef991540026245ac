"""List a catalogue's products that are most like a lipstick, in colour, opacity, tint and finish."""

import argparse
from pathlib import Path

import lipshade

from ..errors import LipshadeError
from . import options
from .shop import add_count, products_in, show_matches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("catalog", type=Path, help="CSV, XLSX or JSON, with a column of colours")
    options.add_lipstick(parser)
    add_count(parser)


def run(arguments: argparse.Namespace) -> None:
    products = products_in(arguments.catalog)
    if not (matches := lipshade.nearest(options.lipstick_from(arguments), products, arguments.count)):
        raise LipshadeError(f"{str(arguments.catalog)!r} holds only clear products, which have no colour to match")
    show_matches(matches)
