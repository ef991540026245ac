"""A catalogue's rows, with their cells under what they hold, and an account of how the file was read."""

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest

from ..errors import LipshadeError, SettingError
from ..lipstick import COLORS, FINISHES, SCALARS
from .cells import CERTAIN, CLEAR, NOTHING, PLAIN_HEX, amount_of, color_of, folded, is_code, name_in, number_of
from .color_columns import ColorSource, color_sources, sample
from .finishes import finish_of, is_blank, is_only_finish
from .grids import Grid, Line, read_grids
from .headers import BRANDS, IDS, SHADES, TITLES, blocks, first_header, label_of, own_words, speaks_of_color
from .platforms import Columns, gathered
from .records import Record
from .tables import OVERFLOW, Row, distinct_titles, overflows

ATTRIBUTES = (*SCALARS, *COLORS[1:])
_AROUND_ATTRIBUTES = {
    "lip",
    "lipstick",
    "product",
    "shade",
    "color",
    "hex",
    "rgb",
    "code",
    "level",
    "amount",
    "percent",
}
_SYNONYMS = {
    "coverage": "opacity",
    "topcoat": "coat",
    "clearcoat": "coat",
    "metalness": "metallic",
    "lipliner": "liner",
}
_NO_FINISH = {"date", "time", "at", "pack", "packaging", "case", "tube", "cap", "image", "url"}
_COLOR_NAMES = ("color", "colorname", "lipcolor", "shadecolor", "css")
_HINTS = ("formula", "effect", "style", "type", "producttype", "itemform")


@dataclass
class Reading:
    rows: list[Row] = field(default_factory=list)
    """Their cells are `color`, `finish`, the other attributes, `sku`, `title` and `color_name`."""
    notes: list[str] = field(default_factory=list)
    """Which columns were used, and what was passed over since it is no shade."""
    problems: list[str] = field(default_factory=list)
    """Sheets and columns that were left out, though they may have been meant."""


def read_shades(data: bytes, name: str) -> Reading:
    reading, grids = Reading(), read_grids(data, name, _rating, _is_variant)
    reading.notes += {grid.note for grid in grids} - {""}
    for grid in grids:
        if not grid.hidden:
            _read_grid(grid, reading)
            continue
        _read_grid(grid, hidden := Reading())
        (reading.problems if hidden.rows else reading.notes).append(f"{grid.title} is hidden, and was left out")
    if not reading.rows:
        raise LipshadeError(reading.problems[0] if reading.problems else reading.notes[-1])
    return reading


def _rating(lines: list[Line]) -> tuple[int, ...]:
    known, *rest = first_header(lines)[1]
    return max(known, 0), any(CERTAIN.fullmatch(cell) for _, cells in lines for cell in cells), *rest


def _is_variant(record: Record) -> bool:
    return any(
        CERTAIN.fullmatch(cell) or (speaks_of_color(key) and is_code(cell)) or label_of(key) in ("r", "red")
        for key, cell in record.items()
    )


def _read_grid(grid: Grid, reading: Reading) -> None:
    start, (known, *_) = first_header(grid.lines)
    if start is None or (not known and start and any(map(CERTAIN.fullmatch, grid.lines[0][1]))):
        reading.problems.append(f"{grid.title} has no header; add a first row that names the columns, such as sku,hex")
        return
    for place, cells in grid.lines[:start]:
        if any(map(CERTAIN.fullmatch, cells)):
            reading.problems.append(f"{place}: it holds a colour, but lies above the header")
    for header, lines in blocks(grid.lines, start):
        try:
            if not lines:
                raise SettingError("it has a header but no rows" if known else "no column holds colours")
            _read_block(grid.title, header, lines, reading)
        except SettingError as error:
            meant = any(speaks_of_color(cell) or label_of(cell) in SHADES for cell in header)
            (reading.problems if meant and lines else reading.notes).append(f"{grid.title}: {error}")


def _read_block(title: str, header: list[str], lines: list[Line], reading: Reading) -> None:
    titles = distinct_titles(header)
    padded = zip_longest(titles, *(cells[: len(header)] for _, cells in lines), fillvalue="")
    written = [column for column, named in zip(padded, header) if named or any(column[1:])]
    kept = [column[0] for column in written]
    columns, no_shade = gathered({column[0]: list(column[1:]) for column in written}, len(lines))
    sources, unused = color_sources(columns)
    taken = {name for source in sources + unused for name in source.headers}
    free = {name: cells for name, cells in columns.items() if name not in taken}
    roles = _finish_columns(free) | _attribute_columns(free, title, reading.problems) | _name_columns(free)
    used = [
        f"{role.replace('hint', 'finish')} from {', '.join(map(repr, names))}" for role, names in roles.items() if names
    ]
    colors = f"colour from {', or else '.join(map(str, sources))}"
    reading.notes.append(f"{title}: {'; '.join([colors, *used])}")
    reading.notes += [f"{title}: the other colours, in {source}, were not used" for source in unused]
    merged = {role: _merged(role, names, columns) for role, names in roles.items() if names}
    if any(color_names := _color_names(columns, roles["title"])):
        merged["color_name"] = color_names
    swallowed, skipped = _swallowed_row(titles, sources[0]), 0
    names = roles["title"] + roles.get("finish", [])
    # Most rows give a plain hex code, which needs none of the care that other cells get.
    plain = (
        columns[sources[0].headers[0]] if len(sources[0].headers) == 1 and not sources[0].remark else [""] * len(lines)
    )
    by_role = zip(*merged.values()) if merged else [()] * len(lines)
    for n, ((place, cells), as_written, values) in enumerate(zip(lines, zip(*(x[1:] for x in written)), by_role)):
        own = dict(zip(merged, values))
        shifted = len(cells) > len(header) and _is_shifted(cells, header, own, columns[sources[0].headers[0]][n])
        fault = OVERFLOW if shifted else ""
        if "\n" in (text := "\0".join(cells)) and swallowed.search(text):
            raise LipshadeError(f"{place} opens a quote that takes in the next row; close or remove it")
        try:
            own["color"] = plain[n].lower() if PLAIN_HEX.fullmatch(plain[n]) else _color(sources, columns, n, names)
        except SettingError as error:
            fault = fault or str(error)
        if no_shade[n] and not own.get("color"):
            skipped += 1
        else:
            reading.rows.append(Row(place, own, dict(zip(kept, as_written)), fault))
    if skipped:
        reading.notes.append(f"{title}: rows that stand for a parent product or a picture, and are no shade: {skipped}")


def _is_shifted(cells: list[str], header: list[str], own: dict[str, str], color: str) -> bool:
    """By an unquoted separator. If that pushed out only an empty cell, the signs are 0 for 0,8 or a word for a code."""
    return overflows(cells, header) or "0" in map(own.get, SCALARS) or (color.isalpha() and not is_code(color))


def _swallowed_row(titles: list[str], source: ColorSource) -> re.Pattern[str]:
    """Finds a line within a cell that has a colour just where a row would. Two stray quotes make such valid CSV."""
    before = titles.index(source.headers[0]) if source.headers[0] in titles else 0
    after = r"[,;\t|]" if before < len(titles) - 1 else ""
    return re.compile(rf"\n(?:[^\n\0,;\t|]*[,;\t|]){{{before}}}#[0-9a-fA-F]{{6}}\b{after}")


def _color(sources: list[ColorSource], columns: Columns, row: int, names: list[str]) -> str:
    """'#rrggbb', "clear" or nothing. A shade without a colour is clear if one of the columns in `names` says so."""
    for source in sources:
        cells = [columns[header][row] for header in source.headers]
        if PLAIN_HEX.fullmatch(cells[0]) or any(folded(cell) not in NOTHING for cell in cells):
            return source.read(cells) or "clear"
    return "clear" if any(folded(columns[name][row]) == "clear" for name in names) else ""


def _merged(role: str, names: list[str], columns: Columns) -> list[str]:
    """For each row, the first of these columns' cells that is not empty; or for a title, all of them."""
    chosen = [_scaled(name, columns[name]) if role in SCALARS else columns[name] for name in names]
    if len(chosen) == 1 and role != "hint":
        return chosen[0]
    rows = zip(*chosen)
    if role == "title":
        return [_joined(row) for row in rows]
    if role == "hint":
        return [next((cell for cell in row if is_only_finish(cell)), "") for row in rows]
    return [next(filter(None, row), "") for row in rows]


def _joined(names: tuple[str, ...]) -> str:
    """WooCommerce's "Velvet - Ruby" already ends in its shade."""
    title = " ".join(filter(None, names))
    if " - " not in title:
        return title
    title = ""
    for name in filter(None, names):
        title = title if title.endswith(f" - {name}") else f"{title} {name}"
    return title[1:]


def _scaled(header: str, cells: list[str]) -> list[str]:
    """Numbers are percentages if the header says so, or if they fit neither 0..1 nor a rating out of ten."""
    values = [value for value in map(number_of, set(cells)) if value]
    if values and (re.search("%|percent", header.lower()) or min(values) > 1) and max(values) > 10:
        return [cell if number_of(cell) is None else f"{cell}%" for cell in cells]
    return cells


def _finish_columns(columns: Columns) -> dict[str, list[str]]:
    """Without a column of finishes, the `hint` is one such as the product's type, which counts where it names one."""
    named = [x for x in columns if {"finish", "finishtype"} & set(own_words(x)) and not _NO_FINISH & set(own_words(x))]
    textures = [x for x in columns if own_words(x)[-1:] == ["texture"] and any(map(finish_of, sample(columns[x])))]
    if found := sorted(named, key=lambda name: label_of(name) != "finish") + textures:
        return {"finish": found}

    def hints(name: str) -> bool:
        if (label := label_of(name)) in _HINTS:
            return any(map(is_only_finish, sample(columns[name])))
        if label in (*IDS, *BRANDS, *TITLES, *SHADES, *ATTRIBUTES, "handle", "coverage") or speaks_of_color(name):
            return False
        cells = [folded(cell) for cell in sample(columns[name]) if not is_blank(cell)]
        return any(cell in (*FINISHES, "matt", "glossy") for cell in cells) and all(map(is_only_finish, cells))

    return {"hint": list(filter(hints, columns))}


def _attribute_columns(columns: Columns, title: str, problems: list[str]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for header, cells in columns.items():
        label = "".join(word for word in own_words(header) if word not in _AROUND_ATTRIBUTES)
        role = _SYNONYMS.get(label, label)
        if role in ATTRIBUTES:
            # A shop may mean something else by these, such as the name of a pencil that goes with the shade.
            if label in ("opacity", "roughness") or any(_readable(role, cells)) or not sample(cells):
                roles.setdefault(role, []).append(header)
            else:
                kind = "colours" if role in COLORS else "amounts"
                problems.append(f"{title}: the column {header!r} holds no {kind}, and was not used as the {role}")
        elif len(label) > 4 and "finish" not in label and label not in ("metal", "metals"):
            for near in difflib.get_close_matches(label, [x for x in (*SCALARS, "finish") if len(x) > 5], 1, 0.82):
                problems.append(f"{title}: the column {header!r} was not used; did you mean {near!r}?")
    return roles


def _readable(role: str, cells: list[str]) -> Iterator[bool]:
    for cell in sample(cells):
        with suppress(SettingError):
            color_of(cell) if role in COLORS and folded(cell) not in CLEAR else amount_of(role, cell)
            yield True


def _color_names(columns: Columns, titles: list[str]) -> list[str]:
    """Names that only a column of colours gives, as where the column of shades holds just their numbers."""
    shades = [cell for x in titles if label_of(x) in ("shade", "shadename") for cell in sample(columns[x])]
    if any(re.search(r"[^\W\d_]{3}", cell) for cell in shades):
        return []
    named = [columns[x] for x in columns if label_of(x) in _COLOR_NAMES and x not in titles]
    return [next(filter(None, map(name_in, row)), "") for row in zip(*named)]


def _name_columns(columns: Columns) -> dict[str, list[str]]:
    def called(*labels: str) -> list[str]:
        return [header for label in labels for header in columns if label_of(header) == label]

    options = [x for x in columns if x.endswith("(option)") and label_of(x) in ("option", "title")]
    shades = called("shade", "shadename") or (called("colorname", "color") + options)[:1]
    titles = [header for header in called(*TITLES) if header not in options]
    return {"sku": called(*IDS), "title": called(*BRANDS)[:1] + titles + shades}
