"""Write a folder with the live try-on element and a sample page, to be served as it is."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    parser.add_argument(
        "--runtime", type=Path, metavar="FOLDER", help="the onnxruntime-web package; default: installed, or from npm"
    )


def run(arguments: argparse.Namespace) -> None:
    from ..web.folder import write_folder

    size = write_folder(arguments.output, arguments.runtime)
    print(
        f"wrote {arguments.output} ({size / 1e6:.1f} MB); to try it, run `python -m http.server --bind 127.0.0.1` there"
    )
