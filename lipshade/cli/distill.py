"""Distil a look into one small ONNX file, for phones and browsers."""

import argparse
from pathlib import Path

import lipshade

from ..errors import SettingError
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, help="an .onnx file")
    options.add_lipstick(parser)
    add("--examples", type=Path, nargs="+", metavar="PATH", help="photos of the look, or a folder with bare/ and worn/")
    add("--portraits", type=Path, metavar="FOLDER", help="any faces to train on; a lipstick alone needs none")
    add("--pairs", type=Path, metavar="FOLDER", help="with bare/ and worn/, to train on as they are")
    add("--preset", default="quick", help="quick (the default), or paper")
    options.add_run(parser)


def run(arguments: argparse.Namespace) -> None:
    if sum(map(bool, (options.names_a_lipstick(arguments), arguments.examples, arguments.pairs))) != 1:
        raise SettingError("give one of a lipstick, such as --color '#b0172a', --examples and --pairs")
    look = arguments.examples or (None if arguments.pairs else options.lipstick_from(arguments))
    names = "portraits", "pairs", "preset", "steps", "without", "seed"
    done = lipshade.distill(look, arguments.output, **{name: getattr(arguments, name) for name in names})
    print(f"wrote {done.path}")
    for name, score in {"on photos kept out of training": done.score, "doing nothing": done.doing_nothing}.items():
        if score:
            print(f"{name}: {score.psnr:.1f} dB over the face, dE00 {score.lips:.1f} on the lips")
