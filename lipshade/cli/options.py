"""Options that several commands share."""

import argparse
from pathlib import Path

import lipshade

from .._util import versioned
from .._util.files import read_bytes, refuse_overwriting
from ..errors import SettingError
from ..lipstick import COLORS, FINISHES, SCALARS, Lipstick

LOSSLESS = ("PNG", "TIFF")
_HELP = {
    "color": "hex or a CSS name; 'none' for a clear coat on bare lips",
    "liner": "colour of a lip liner",
    "center": "colour of the middle of an ombré",
    "roughness": "0 is a mirror, 1 is chalk",
    "opacity": "how far the lips move to the colour: 0.8, or less for a sheer finish",
    "metallic": "share of metallic pigment",
    "coat": "clear gloss on top",
    "shimmer": "strength of the flakes",
    "tint": "share of the colour that is dye, which darkens and never covers",
}


def add_lipstick(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the lipstick", "A finish is a preset; the numbers, all in 0..1, override it.")
    group.add_argument("--color", "--colour", help=_HELP["color"])
    group.add_argument("--finish", help=f"{', '.join(FINISHES)} (default: cream)")
    for name in SCALARS:
        group.add_argument(f"--{name}", type=float, metavar="X", help=_HELP[name])
    for name in COLORS[1:]:
        group.add_argument(f"--{name}", metavar="COLOR", help=_HELP[name])
    base = group.add_mutually_exclusive_group()
    base.add_argument("--lipstick", type=Path, metavar="JSON", help="a saved lipstick, which the others override")
    base.add_argument("--like", type=Path, metavar="PHOTO", help="likewise, the lipstick in a photo or a swatch")


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", help="analytic, corrected (the default), refined or tiny")


def add_picture_output(parser: argparse.ArgumentParser, more: str = "") -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help=f"JPEG, PNG, WebP, TIFF, AVIF or HEIC{more}")
    parser.add_argument("--quality", type=int, default=95, help="for lossy formats, 1..100 (default: 95)")


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, help="default: the preset's")
    parser.add_argument("--without", action="append", default=[], metavar="LOSS", help="leave a loss out")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def add_light_and_crop(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--light", type=Path, metavar="FILE", help="a saved light or a .hdr map, for the estimate")
    parser.add_argument("--crop", action="store_true", help="write only the mouth")


def read_light(path: Path) -> "lipshade.Light":
    return (
        lipshade.Light.from_envmap(path)
        if path.suffix.lower() == ".hdr"
        else lipshade.Light.from_json(read_bytes(path))
    )


def inputs_of(arguments: argparse.Namespace) -> list[Path]:
    given = (x if isinstance(x, list) else [x] for name, x in vars(arguments).items() if name != "output")
    return [value for values in given for value in values if isinstance(value, Path)]


def protect_inputs(arguments: argparse.Namespace) -> None:
    refuse_overwriting(arguments.output, inputs_of(arguments))


def check_picture_output(arguments: argparse.Namespace, lossless: str | None = None) -> None:
    """Before any slow work. `lossless` names a kind of picture that a lossy format would spoil."""
    from ..photos.write import format_of

    protect_inputs(arguments)
    if format_of(arguments.output) not in LOSSLESS and lossless:
        raise SettingError(f"{lossless} must keep its exact values; end {str(arguments.output)!r} with .png or .tif")


def names_a_lipstick(arguments: argparse.Namespace) -> bool:
    return any(getattr(arguments, name) is not None for name in (*COLORS, "finish", *SCALARS, "lipstick", "like"))


def lipstick_from(arguments: argparse.Namespace) -> Lipstick:
    base = lipshade.fit(arguments.like) if arguments.like else None
    if arguments.lipstick:
        base = Lipstick.from_dict(
            versioned.parse(read_bytes(arguments.lipstick), f"lipstick {str(arguments.lipstick)!r}")
        )
    fields = dict(vars(base)) if base else {}
    if arguments.finish:
        fields = {name: value for name, value in fields.items() if name in COLORS}
    for name in (*COLORS, "finish", *SCALARS):
        if (value := getattr(arguments, name)) is not None:
            fields[name] = None if name in COLORS and value.strip().lower() == "none" else value
    if "color" not in fields:
        raise SettingError("give the lipstick a colour, such as --color '#b0172a'")
    return Lipstick(**fields)
