"""Export a face with a lipstick as a textured mesh."""

import argparse
from pathlib import Path

import lipshade

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", type=Path, help="a picture file")
    parser.add_argument("-o", "--output", type=Path, required=True, help=".glb, .obj or .ply")
    options.add_lipstick(parser)


def run(arguments: argparse.Namespace) -> None:
    options.protect_inputs(arguments)
    lipshade.export_mesh(arguments.photo, options.lipstick_from(arguments), arguments.output)
