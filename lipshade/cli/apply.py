"""Put a distilled look on a photo."""

import argparse
from pathlib import Path

import lipshade

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", type=Path, help="a picture file")
    parser.add_argument("look", type=Path, help="an ONNX file from `lipshade distill`")
    options.add_picture_output(parser)


def run(arguments: argparse.Namespace) -> None:
    options.check_picture_output(arguments)
    lipshade.save(lipshade.apply_look(arguments.photo, arguments.look), arguments.output, quality=arguments.quality)
