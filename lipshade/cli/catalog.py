"""Render every shade of a catalogue on every photo, and its swatch. A rerun does only what is missing or changed."""

import argparse

from ..errors import SettingError
from . import options
from .shop import add_skins, show, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("catalog", help="CSV, XLSX or JSON, with a column of colours")
    add("photos", help="a folder, or one photo")
    add("-o", "--output", required=True, help="a folder; this and the others may be fsspec URLs")
    add("--crop", action="store_true", help="write only the mouths")
    add("--size", type=int, metavar="PIXELS", help="shrink the longer side to this")
    add("--format", default="jpg", help="jpg (the default), png, webp, avif, tif or heic")
    add("--quality", type=int, default=90, help="for lossy formats, 1..100 (default: 90)")
    add("--swatch-size", type=int, default=192, metavar="PIXELS", help="default: 192")
    add_skins(parser, "also draw each shade on an arm in these skins")
    add("--finish", help="for empty cells (default: cream)")
    add(
        "--finish-map", action="append", default=[], metavar="WORD=FINISH", help="such as powder=matte; may be repeated"
    )
    options.add_method(parser)
    add("--mattes", metavar="FOLDER", help="your own mattes, named as their photos are")
    add("--neutral-light", action="store_true", help="the photos are correctly exposed in white light")
    add("--workers", type=int, help="local threads (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from ..catalogs.job import render_catalog

    pairs = [pair.rpartition("=") for pair in arguments.finish_map]
    if not all(word and finish for word, _, finish in pairs):
        raise SettingError("--finish-map takes WORD=FINISH, such as powder=matte")
    settings = {name: value for name, value in vars(arguments).items() if name not in ("command", "module")}
    settings["finish_map"] = {word: finish for word, _, finish in pairs}
    summary = render_catalog(**settings, report=show)
    for problem in summary.problems:
        tell(problem)
    print(f"wrote {summary.written} pictures and kept {summary.kept}; {len(summary.problems)} left out")
    return 3 if summary.problems else 0
