"""List a catalogue's products that are most like a lipstick, in colour, opacity, tint and finish."""

import argparse
from pathlib import Path

import lipshade

from ..errors import LipshadeError
from . import options
from .shop import add_count, products_in, show_matches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("catalog", type=Path, help="CSV, XLSX or JSON, with a column of colours")
    parser.add_argument("-o", "--output", type=Path, help="a CSV file for their rows, as well as printing them")
    options.add_lipstick(parser)
    add_count(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..catalogs.tables import write_table

    if arguments.output:
        options.protect_inputs(arguments)
    products = products_in(arguments.catalog)
    if not (matches := lipshade.nearest(options.lipstick_from(arguments), products, arguments.count)):
        raise LipshadeError(f"{str(arguments.catalog)!r} holds only clear products, which have no colour to match")
    if arguments.output:
        write_table(arguments.output, ({**x.row, "lipshade_difference": round(gap, 2)} for x, gap in matches))
    show_matches(matches)
