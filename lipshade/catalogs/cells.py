"""Colours and amounts, as spreadsheets' cells hold them."""

import re
import unicodedata
from collections.abc import Sequence

from .._util.colors import is_css_name, parse_color
from .._util.difference import from_cielab
from ..errors import SettingError
from ..lipstick import FINISHES, Lipstick

NOTHING = ("", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "na", "null", "nan")
CLEAR = ("clear", "none", "transparent", "colorless", "colourless")
PLAIN_HEX = re.compile("#[0-9a-fA-F]{6}")
CERTAIN = re.compile(r"'?((#\s*|0x)[0-9a-f]{6}(ff)?;?|(rgb|hsl)a?\s*\([^()]*\);?)", re.IGNORECASE)
"""A colour under any header. Shorter codes, such as #999, also number shades."""
_NAMED_CODE = re.compile(r"[^#]*?(#[0-9a-f]{6})(?![0-9a-z])[^#%]*")  # as in "Plum (#5a1a33)"
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_YES, _NO = ("yes", "y", "true", "x"), ("no", "n", "false", "none")


def folded(cell: str) -> str:
    """In lower case, with single spaces, and without what keeps a spreadsheet from reading it as a number."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    if not text.isprintable():
        text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    text = " ".join(text.casefold().split()).removeprefix("'")
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def color_of(cell: str, any_name: bool = False) -> str | None:
    """'#rrggbb', or None for clear. Unless `any_name`, a CSS name must be written as in CSS: Plum is a shade's name."""
    if PLAIN_HEX.fullmatch(cell):
        return cell.lower()
    text = folded(cell)
    if text in NOTHING:
        raise SettingError("the colour is missing")
    if text in CLEAR:
        return None
    if text.isdecimal() and len(text) < 6:
        raise SettingError(f"the colour {cell!r} may have lost its leading zeros; write it with a #")
    if re.fullmatch(r"[\d.,]+e\+\d+", text):
        raise SettingError(f"a spreadsheet has turned the colour into the number {cell}; write it with a #")
    if re.fullmatch("[0-9a-f]{3}", text):
        raise SettingError(f"{cell!r} may be a shade's name or number; if it is a colour, write it with a #")
    if is_css_name(text) and not any_name and not (cell.isalpha() and cell.islower()):
        raise SettingError(f"{cell!r} is a shade's name, not its colour; give its hex code")
    if beside_name := _NAMED_CODE.fullmatch(text):
        return beside_name[1]
    return parse_color(text[2:-2] if text.startswith('["') and text.endswith('"]') else text)


def name_in(cell: str) -> str:
    """The shade's name in a cell that may hold its colour too, or instead: "Plum", from "Plum (#5a1a33)"."""
    if PLAIN_HEX.fullmatch(cell) or folded(cell) in NOTHING:
        return ""
    if _NAMED_CODE.fullmatch(folded(cell)) and not CERTAIN.fullmatch(folded(cell)):
        name = " ".join(re.sub(r"[(\[]? ?[#\uff03]\w{6} ?[)\]]?", " ", cell).split()).strip(" -:;,/|")
        return name if any(map(str.isalnum, name)) else ""
    return "" if is_code(cell) or cell.startswith("#") else cell


def is_code(cell: str) -> bool:
    """Whether it gives a colour by its numbers."""
    try:
        return len(cell) < 60 and not is_css_name(folded(cell)) and color_of(cell) is not None
    except SettingError:
        return False


def number_of(cell: str) -> float | None:
    """With a decimal point or comma."""
    return float(text.replace(",", ".")) if len(cell) < 40 and _NUMBER.fullmatch(text := folded(cell)) else None


def rgb_color(cells: Sequence[str], white: int) -> str:
    red, green, blue = values = _three_numbers(cells, "RGB")
    if not all(0 <= value <= white for value in values):
        raise SettingError(f"R, G and B must lie in 0..{white}, not {red:g}, {green:g}, {blue:g}")
    return parse_color([value / white for value in values])


def lab_color(cells: Sequence[str], white: str) -> str:
    """From CIELAB under the illuminant `white`, clipped to sRGB."""
    lightness, a, b = values = _three_numbers(cells, "L, a and b")
    if not 0 <= lightness <= 100 or max(abs(a), abs(b)) > 128:
        raise SettingError(f"L must lie in 0..100, and a and b in -128..128, not {lightness:g}, {a:g}, {b:g}")
    return parse_color(from_cielab(values, white))


def _three_numbers(cells: Sequence[str], what: str) -> list[float]:
    values = [value for value in map(number_of, cells) if value is not None]
    if len(values) != 3 or len(cells) != 3:
        raise SettingError(f"{what} must be three numbers, not {', '.join(map(repr, cells))}")
    return values


def amount_of(name: str, cell: str) -> float | None:
    """One of a lipstick's scalars, from 0.8, 0,8, 80% or a word. None leaves it to the finish."""
    if (text := folded(cell)) in NOTHING or (text == "none" and name in ("opacity", "roughness")):
        return None
    if (value := number_of(text.removesuffix("%"))) is not None:
        return value / 100 if text.endswith("%") else value
    if name == "opacity":
        sheer, full = FINISHES["sheer"]["opacity"], Lipstick("red").opacity
        levels = {"sheer": sheer, "light": sheer, "low": sheer, "full": full, "high": full, "opaque": full}
        levels |= dict.fromkeys(("medium", "buildable"), (sheer + full) / 2)
        if found := [levels[word] for word in re.findall(r"\w+", text) if word in levels]:
            return round(sum(found) / len(found), 3)
    elif name != "roughness" and text in _YES + _NO:
        return FINISHES.get(name, {}).get(name, 1.0) if text in _YES else 0.0
    raise SettingError(f"{name} is {cell!r}; write a number in 0..1, or a percentage")
