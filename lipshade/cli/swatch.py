"""Draw a lipstick by itself or on an arm, or a sheet of several."""

import argparse
from pathlib import Path
from typing import Any

import lipshade

from ..errors import SettingError
from ..lipstick import FINISHES, Lipstick
from . import options
from .shop import add_skins, products_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, help="a picture file")
    options.add_lipstick(parser)
    add("--shape", help="smear (the default), sphere, lips or arm")
    add_skins(parser, "draw on an arm in this skin; several make a sheet")
    add("--size", type=int, help="in pixels (default: 512, or 200 on a sheet)")
    add("--engine", default="kernel", help="kernel (the default), mitsuba or pyvista")
    add("--sheet", action="store_true", help="write a labelled sheet of the shade in every finish")
    add("--catalog", type=Path, metavar="CSV", help="write a labelled sheet of this catalogue's shades")
    add("--match", metavar="WORDS", help="with --catalog, only the shades whose name or SKU has all of these")


def run(arguments: argparse.Namespace) -> None:
    from ..swatches.skins import USUAL_TONE, skin_colors

    options.check_picture_output(arguments)
    if arguments.match is not None and not arguments.catalog:
        raise SettingError("--match chooses among a catalogue's shades; give --catalog too")
    skins, looks = skin_colors(arguments.skins), _looks(arguments)
    shape = arguments.shape or ("arm" if skins else None)
    settings: dict[str, Any] = {"engine": arguments.engine} | (
        {} if arguments.size is None else {"size": arguments.size}
    )
    if arguments.sheet or arguments.catalog or len(skins) > 1:
        rows: dict[str, Any] = {"shapes": [shape]} if shape else {}
        picture = lipshade.swatch_sheet(
            looks, skins=skins or ([USUAL_TONE] if shape == "arm" else None), **rows, **settings
        )
    else:
        (lipstick,) = looks.values()
        picture = lipshade.swatch(lipstick, shape or "smear", skin=skins[0] if skins else None, **settings)
    lipshade.save(picture, arguments.output)


def _looks(arguments: argparse.Namespace) -> dict[str, Lipstick]:
    """By their labels on a sheet."""
    if arguments.catalog:
        from ..catalogs.ranges import labelled_range

        if arguments.sheet or options.names_a_lipstick(arguments):
            raise SettingError("--catalog gives the lipsticks; leave out --sheet, --color and the other attributes")
        return labelled_range(products_in(arguments.catalog), arguments.match or "")
    given = options.lipstick_from(arguments)
    if arguments.sheet:
        return {name: Lipstick(given.color, name, liner=given.liner, center=given.center) for name in FINISHES}
    return {f"{given.color or 'clear'} {given.finish}": given}
