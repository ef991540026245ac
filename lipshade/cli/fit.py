"""Find the lipstick that a photo, a swatch or a pack shot shows."""

import argparse
from pathlib import Path

import lipshade

from .._util.files import atomic_write
from . import options
from .shop import add_count, products_in, show_matches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", type=Path, help="a picture file")
    parser.add_argument("-o", "--output", type=Path, help="a JSON file for --lipstick (default: print it)")
    parser.add_argument("--bare", type=Path, help="the same lips without it, so that opacity is found too")
    parser.add_argument("--method", default="inverse", help="inverse (the default), or LipAT's kmeans")
    parser.add_argument("--catalog", type=Path, metavar="CSV", help="list the nearest products instead")
    add_count(parser)


def run(arguments: argparse.Namespace) -> None:
    products = products_in(arguments.catalog) if arguments.catalog else None
    if arguments.output:
        options.protect_inputs(arguments)
    lipstick = lipshade.fit(arguments.photo, arguments.bare, method=arguments.method)
    matches = lipshade.nearest(lipstick, products, arguments.count) if products else []
    if arguments.output:
        with atomic_write(arguments.output) as file:
            file.write(f"{lipstick.to_json()}\n".encode())
    elif not matches:
        print(lipstick.to_json())
    show_matches(matches)
