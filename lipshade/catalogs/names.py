"""File names that are safe on any system, and that depend on a row's content and not on its place."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from ..lipstick import Lipstick
from .cells import folded
from .tables import Row

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
_NAMES = ("sku", "title", "color_name")
_LONGEST = 120  # bytes


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def safe_name(text: str) -> str:
    """Letters and digits of any script stay."""
    kept = (x if unicodedata.category(x)[0] in "LMN" or x in "._-" else " " for x in unicodedata.normalize("NFC", text))
    name = "-".join("".join(kept).split()).encode()[:_LONGEST].decode(errors="ignore").strip("._-")
    return f"_{name}" if not name or _RESERVED.fullmatch(name) else name


def distinct_names(wanted: Sequence[tuple[str, object]]) -> list[str]:
    """From a text and an identity for each. Names that would clash, even in case alone, all get a digest."""
    names, owners = [safe_name(text) for text, _ in wanted], defaultdict(set)
    for name, item in zip(names, wanted):
        owners[name.casefold()].add(item)
    # No safe name holds a tilde, so these cannot clash with another in turn.
    return [
        name if len(owners[name.casefold()]) == 1 else f"{name}~{digest(*item)[:10]}"
        for name, item in zip(names, wanted)
    ]


def title_of(row: Row) -> str:
    """Its brand, product and shade."""
    title, name = row.cells.get("title", ""), row.cells.get("color_name", "")
    return f"{title} {name}".lstrip() if name and f" {name.casefold()} " not in f" {title.casefold()} " else title


def shade_names(shades: Sequence[tuple[Row, Lipstick]]) -> list[str]:
    """The `sku` or `id`, or else the row's names and colour."""

    def wanted(row: Row, lipstick: Lipstick) -> tuple[str, object]:
        text = row.cells.get("sku") or f"{row.cells.get('title', '')[:80]} {lipstick.color or 'clear'}".lower()
        # From the cells, since the finishes' presets may change with lipshade.
        stated = {key: folded(cell) for key, cell in row.cells.items() if cell and key not in _NAMES}
        return text, tuple(sorted(stated.items()))

    return distinct_names([wanted(row, lipstick) for row, lipstick in shades])
