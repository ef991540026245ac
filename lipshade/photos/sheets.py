"""Labelled grids of pictures."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .._util.arrays import Array

_GAP, _INK = 4, "#222222"
_MOST_LINES = 5  # of a column's name


def labelled_grid(
    rows: Mapping[str, Sequence[Array]], columns: Sequence[str], *, joined: bool = False, text_size: int = 17
) -> Array:
    """H x W x 3: 8-bit RGB(A) tiles of one size, on white, under the names of `columns` and beside those of `rows`.

    If `joined`, a row's tiles touch.
    """
    font = _font_for("".join([*rows, *columns]), text_size)
    height, width = np.add(next(iter(rows.values()))[0].shape[:2], (_GAP, 0 if joined else _GAP)).tolist()
    longest = max((font.getlength(line) for name in rows for line in name.splitlines()), default=-text_size)
    titles = [_wrapped(name, font, width - _GAP) for name in columns]
    left = int(longest) + text_size + _GAP
    top = text_size + max(map(len, titles)) * (text_size + _GAP) - _GAP if any(titles) else _GAP
    sheet = Image.new("RGB", (left + width * len(columns), top + height * len(rows)), "white")
    draw = ImageDraw.Draw(sheet)
    for x, lines in enumerate(titles):
        for n, line in enumerate(reversed(lines)):
            draw.text((left + (x + 0.5) * width, top - text_size - n * (text_size + _GAP)), line, _INK, font, "mm")
    for y, (name, tiles) in enumerate(rows.items()):
        draw.text((left / 2, top + (y + 0.5) * height), name, _INK, font, "mm", align="center")
        for x, pixels in enumerate(tiles):
            tile = Image.fromarray(pixels)
            sheet.paste(tile, (left + x * width, top + y * height), tile if tile.mode == "RGBA" else None)
    return np.asarray(sheet)


def _wrapped(name: str, font: Any, width: int) -> list[str]:
    """Lines that fit `width`. A name that is too long loses its middle, since a shade's own name comes last."""
    lines: list[str] = []
    for word in unicodedata.normalize("NFC", name).split():
        if lines and font.getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for letter in word:
            if lines[-1] and font.getlength(lines[-1] + letter) > width:
                lines.append("")
            lines[-1] += letter
    return lines if len(lines) <= _MOST_LINES else [lines[0], "...", *lines[2 - _MOST_LINES :]]


def _font_for(text: str, size: int) -> Any:
    """Pillow's own font has little but ASCII. For other text, the font on this computer that has most of it."""
    if text.isascii():
        return ImageFont.load_default(size)
    from matplotlib import font_manager, ft2font

    letters = {ord(letter) for letter in unicodedata.normalize("NFC", text) if not letter.isspace()}
    fonts = sorted(font_manager.fontManager.ttflist, key=lambda x: (x.style != "normal", x.weight != 400, x.fname))
    missing: dict[str, int] = {}
    for file in font_manager.findfont("DejaVu Sans"), *(x.fname for x in fonts if "Last Resort" not in x.name):
        with suppress(OSError, RuntimeError):
            missing[file] = len(letters - ft2font.FT2Font(file).get_charmap().keys())
            if not missing[file]:
                break
    return ImageFont.truetype(min(missing, key=missing.__getitem__), size)
