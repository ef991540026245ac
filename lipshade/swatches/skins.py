"""Skin tones."""

from numbers import Real
from typing import Any

from .._util.colors import parse_color
from ..errors import SettingError, whole_number

MONK = ("#f6ede4", "#f3e7db", "#f7ead0", "#eadaba", "#d7bd96", "#a07e56", "#825c43", "#604134", "#3a312a", "#292420")
"""The Monk Skin Tone Scale (Ellis Monk and Google, CC BY 4.0)."""
USUAL_TONE = 6


def skin_color(skin: Any) -> str:
    """'#rrggbb', from a tone of the Monk scale or from a colour."""
    # Digits alone are a tone, unless there are six. So 100 is refused, and not taken for the colour #110000.
    if isinstance(skin, str) and skin.strip().isdecimal() and len(skin.strip()) < 6:
        skin = int(skin)
    if isinstance(skin, Real):
        return MONK[whole_number("a skin tone of the Monk scale", skin, 1, len(MONK)) - 1]
    try:
        return parse_color(skin, "skin")
    except SettingError as error:
        raise SettingError(f"skin must be a tone of the Monk scale, 1 to 10, or a colour: {error}") from None


def skin_colors(skins: Any) -> list[str]:
    """Of one skin or several, without repeats. "all" is the whole Monk scale."""
    several = [skins] if isinstance(skins, str) or not hasattr(skins, "__iter__") else skins
    colors = (MONK if isinstance(skin, str) and skin == "all" else [skin_color(skin)] for skin in several)
    return list(dict.fromkeys(color for group in colors for color in group))


def skin_name(color: str) -> str:
    return f"Monk {MONK.index(color) + 1}" if color in MONK else color
