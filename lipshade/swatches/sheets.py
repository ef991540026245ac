"""Labelled sheets of swatches."""

from collections.abc import Iterable, Mapping
from typing import Any

from lipshade_scenes.forearm import HALF_WIDTH
from lipshade_scenes.swatch_shapes import SHAPES

from .._util.arrays import Array
from ..errors import SettingError, whole_number
from ..light import Light
from ..lipstick import Attrs, Lipstick, as_lipstick
from ..photos.sheets import labelled_grid
from .arm import Patch, draw_arm
from .shading import STUDIO, drawn_size, shrink
from .skins import skin_colors, skin_name
from .swatch import checked_lipstick, swatch

_MOST_PIXELS = 200_000_000
_ROW, _COLUMN = 2 * HALF_WIDTH + 0.04, 1.08  # of a sheet of arms, in the arm's units
_SHORTEST_ARM = 8.0  # one with few strokes is a part of this, and does not narrow any faster


def swatch_sheet(
    lipsticks: Mapping[str, Attrs] | Iterable[Attrs],
    shapes: Iterable[str] = SHAPES,
    size: int = 200,
    *,
    skins: Any = None,
    **options: Any,
) -> Array:
    """A column for each lipstick, under its name or else its colour and finish, and a row for each shape.

    With `skins`, such as `[2, 5, 8]` or "all", each row is instead an arm in that skin, with a stroke of every lipstick
    across it. `size` is then the width of two columns. `options` are those of `swatch`.
    """
    looks = [as_lipstick(attrs) for attrs in (lipsticks.values() if isinstance(lipsticks, Mapping) else lipsticks)]
    if not looks:
        raise SettingError("the list of lipsticks is empty; give at least one")
    names = (
        list(map(str, lipsticks))
        if isinstance(lipsticks, Mapping)
        else [f"{x.color or 'clear'} {x.finish}" for x in looks]
    )
    size, rows = whole_number("size", size, 8, 8192), [shapes] if isinstance(shapes, str) else list(shapes)
    if skins is not None:
        light, engine = options.pop("light", STUDIO), options.pop("engine", "kernel")
        if options or engine != "kernel" or not (shapes is SHAPES or rows == ["arm"]):
            raise SettingError("a sheet of skins shows arms, drawn by the kernel; give it only a size and a light")
        return _arms(looks, names, skin_colors(skins), size, light)
    _check_area(len(rows), len(looks), size * size)
    # Beside an arm, the other shapes do without its skin.
    skinless = options | {"skin": None} if "arm" in rows else options
    tiles = {x: [swatch(look, x, size, **(options if x == "arm" else skinless)) for look in looks] for x in rows}
    return labelled_grid(tiles, names)


def _check_area(rows: int, columns: int, tile: int) -> None:
    if not rows:
        raise SettingError("the sheet would have no rows; give at least one shape or skin")
    if rows * columns * tile > _MOST_PIXELS:
        raise SettingError(f"a sheet of {rows} x {columns} swatches is over 200 megapixels; use fewer, or smaller ones")


def _arms(looks: list[Lipstick], names: list[str], skins: list[str], size: int, light: Light) -> Array:
    width = size // 2
    height = round(width * _ROW / _COLUMN)
    _check_area(len(skins), len(looks), width * height)
    scale = drawn_size(height) // height
    pitch, length = _COLUMN / (width * scale), max(len(looks) * _COLUMN, _SHORTEST_ARM)
    rows: dict[str, list[Array]] = {skin_name(skin): [] for skin in skins}
    for n, look in enumerate(looks):  # outermost, since a column's shape is the same in every skin
        left, top = n * _COLUMN, height * scale * pitch / 2
        patch = Patch(left, top, pitch, (width * scale, height * scale), left + _COLUMN / 2, 0.3, 0.1, length)
        for skin, tiles in zip(skins, rows.values()):
            tiles.append(shrink(draw_arm(checked_lipstick(look, light), skin, patch, light), (width, height)))
    return labelled_grid(rows, names, joined=True, text_size=max(width // 7, 12))
