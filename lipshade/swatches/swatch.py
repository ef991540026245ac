"""A lipstick by itself: as a smear, a sphere or a pair of lips on a transparent background, or as a stroke on skin."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lipshade_scenes.swatch_shapes import SHAPES

from .._util.arrays import Array, from_unit
from .._util.tensors import tensors_in
from ..errors import SettingError, unknown_name, whole_number
from ..light import Light
from ..lipstick import Attrs, Lipstick, as_lipstick
from .arm import Patch, draw_arm
from .engines import draw_mesh
from .shading import STUDIO, drawn_size, shade, shade_in_8_bits, shrink
from .shapes import Band, band_of
from .skins import USUAL_TONE, skin_color
from .translucency import is_solid, translucent

__all__ = ["STUDIO", "swatch"]

ENGINES = ("kernel", "mitsuba", "pyvista")
_BAND = 1 << 18  # pixels shaded at a time, which bounds the memory


def swatch(
    attrs: Attrs,
    shape: str = "smear",
    size: int = 512,
    *,
    skin: Any = None,
    engine: str = "kernel",
    light: Light = STUDIO,
    samples: int = 100,
) -> Array:
    """`size` x `size` x 4, in 8-bit sRGB with alpha. A sheer or clear smear is translucent.

    `shape` is "smear", "sphere", "lips" or "arm". The arm's `skin` is a tone of the Monk scale, 1 to 10 (default: 6),
    or a colour. `engine` is "kernel" or, for all but the arm, "mitsuba" (with `samples` per pixel) or "pyvista".
    """
    lipstick = checked_lipstick(attrs, light)
    for kind, name, known in ("shape", shape, (*SHAPES, "arm")), ("engine", engine, ENGINES):
        if name not in known:
            raise unknown_name(kind, name, known)
    if shape != "arm" and skin is not None:
        raise SettingError(f"a {shape} swatch shows no skin; use the shape 'arm', or leave skin out")
    if shape == "arm" and engine != "kernel":
        raise SettingError("only the kernel draws the arm; leave engine out")
    size = whole_number("size", size, 8, 8192 if engine == "kernel" else 2048)
    if engine != "kernel":
        return _from_mesh(lipstick, shape, size, light, engine, samples)
    drawn = drawn_size(size)
    picture, step = np.zeros((drawn, drawn, 4), np.uint8), max(1, _BAND // drawn)
    for top in range(0, drawn, step):
        rows = picture[top : top + step]
        if shape == "arm":
            patch = Patch(-1, 1 - 2 * top / drawn, 2 / drawn, (drawn, len(rows)))
            rows[:] = draw_arm(lipstick, skin_color(USUAL_TONE if skin is None else skin), patch, light)
        elif band := band_of(shape, drawn, top, len(rows)):
            _shade_band(rows, band, lipstick, light)
    return shrink(picture, (size, size), translucent=shape == "smear" and not is_solid(lipstick))


def checked_lipstick(attrs: Attrs, light: Light) -> Lipstick:
    if not isinstance(light, Light) or tensors_in([lipstick := as_lipstick(attrs), light]):
        raise SettingError("a swatch takes a Lipstick and a Light of plain numbers")
    return lipstick


def _shade_band(rows: Array, band: Band, lipstick: Lipstick, light: Light) -> None:
    if band.smear and not is_solid(lipstick):
        _fill(rows, band, lipstick, lambda look: shade(band.program, [look], light)[:, 0])
        return
    pixels = shade_in_8_bits(band.program, replace(lipstick, opacity=1) if band.smear else lipstick, light)
    rows.view(np.uint32).ravel()[band.places] = pixels.view(np.uint32).ravel()  # whole pixels move much faster
    rows[..., 3] = band.alpha


def _from_mesh(lipstick: Lipstick, shape: str, size: int, light: Light, engine: str, samples: int) -> Array:
    picture = np.zeros((size, size, 4), np.uint8)
    if band := band_of.__wrapped__(shape, size, 0, size):

        def draw(look: Lipstick) -> Array:
            return draw_mesh(shape, size, look, light, engine, samples).reshape(-1, 3)[band.places].T

        _fill(picture, band, lipstick, draw)
    return picture


def _fill(rows: Array, band: Band, lipstick: Lipstick, draw: Callable[[Lipstick], Array]) -> None:
    """`draw` gives a lipstick's colours at the band's N pixels, as 3 x N."""
    rows[..., 3] = band.alpha
    if band.smear is None:
        channels = draw(lipstick)
    elif is_solid(lipstick):
        channels = draw(replace(lipstick, opacity=1))
    else:
        channels = translucent(lipstick, band.smear, draw)
        channels[3] *= band.alpha.ravel()[band.places] / 255
    for channel, values in enumerate(from_unit(channels)):
        rows.reshape(-1, 4)[:, channel][band.places] = values
