"""Put a lipstick on a photo, or on many."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import lipshade
from lipshade_kernels.backends import NAMES

from ..errors import SettingError, whole_number
from . import options

if TYPE_CHECKING:
    from ..photos.photo import Photo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, nargs="+", metavar="photo", help="picture files, or folders of them")
    options.add_picture_output(parser, "; a folder for several photos")
    options.add_lipstick(parser)
    parser.add_argument("--faces", default="largest", help="largest (the default), all, or ranks by size such as 1,3")
    parser.add_argument(
        "--matte", type=Path, metavar="PICTURE", help="white where the lipstick goes; see lipshade matte"
    )
    parser.add_argument(
        "--layer", action="store_true", help="write the lipstick alone, on transparency, as PNG or TIFF"
    )
    options.add_light_and_crop(parser)
    options.add_method(parser)
    parser.add_argument("--backend", choices=("auto", *NAMES))
    several = parser.add_argument_group("for several photos")
    several.add_argument("--format", help="such as jpg or png (default: each photo's own, or png for a layer)")
    several.add_argument("--workers", type=int, help="photos at a time (default: one for each core)")


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.photos) == 1 and not (arguments.photos[0].is_dir() or arguments.output.is_dir()):
        if arguments.format:
            raise SettingError("--format is for a folder of results; one picture's format is that of its suffix")
        options.check_picture_output(arguments, "a layer" if arguments.layer else None)
        _painter(arguments)(arguments.photos[0], arguments.output)
        return 0
    from ..photos.write import format_named
    from .many_photos import destinations, paint_all

    if arguments.matte:
        raise SettingError("--matte is for one photo; `lipshade catalog` takes a folder of mattes")
    format = arguments.format or ("png" if arguments.layer else None)
    if format and format_named(format) not in options.LOSSLESS and arguments.layer:
        raise SettingError("a layer must keep its exact values; use --format png or tif")
    targets = destinations(arguments.photos, arguments.output, format, options.inputs_of(arguments))
    return paint_all(_painter(arguments), targets, arguments.workers)


def _painter(arguments: argparse.Namespace) -> Callable[[Path, Path], None]:
    """Checks the settings once, so that a wrong one is not reported for every photo."""
    from .._util.overlap import at_once
    from ..face.choice import ranks_of
    from ..networks import runner
    from ..photos.read import read_photo
    from ..rendering.render import checked_method

    if arguments.backend:
        lipshade.set_backend(arguments.backend)
    lipstick, light = options.lipstick_from(arguments), arguments.light and options.read_light(arguments.light)
    method, quality = checked_method(arguments.method), whole_number("quality", arguments.quality, 1, 100)
    ranks_of(arguments.faces)

    def load() -> None:
        if method != "tiny":
            lipshade.get_backend()
            for name in "matte", "shadow", "exposure", "corrector":
                runner.load(name)

    def read(file: Path) -> "Photo":
        """Libraries and networks take as long to load as a large photo does to decode."""
        return at_once(partial(read_photo, file), load)[0]

    def paint(file: Path, output: Path) -> None:
        # The faces, and with them the photo, are let go before the encoder makes its own copy.
        result = lipshade.render(
            (_with_own_matte if arguments.matte else _faces)(read(file), arguments),
            lipstick,
            method=method,
            crop=arguments.crop,
            light=light,
            layer=arguments.layer,
        )
        lipshade.save(result, output, quality=quality)

    return paint


def _with_own_matte(photo: "Photo", arguments: argparse.Namespace) -> "lipshade.Face":
    faces = _faces(photo, arguments)
    faces = faces if isinstance(faces, list) else [lipshade.Face.from_image(faces)]
    if len(faces) > 1:
        raise SettingError("--matte is for one face; choose it with --faces, by its rank")
    return faces[0].with_matte(arguments.matte)


def _faces(photo: "Photo", arguments: argparse.Namespace) -> "Photo | list[lipshade.Face]":
    from ..face.choice import ranks_of

    choice = arguments.faces
    if choice == "largest":
        return [lipshade.Face.from_image(photo)] if arguments.crop else photo
    ranks, faces = ranks_of(choice), lipshade.Face.all(photo)
    if ranks and max(ranks) > len(faces):
        raise SettingError(f"--faces {choice}: the photo has only {len(faces)} whose lips show")
    return [faces[rank - 1] for rank in sorted(ranks)] if ranks else faces
