"""Tables as people keep them, with title rows, empty rows and headers in any case; and tables for them to open."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .._util.files import atomic_write
from ..errors import LipshadeError
from .grids import Line, read_grids, table_bytes

OVERFLOW = "it has more cells than the header; put quotes around any that hold the separator"
_STARTS_FORMULA = re.compile(r"\s*[=+@-]")


class Row(NamedTuple):
    place: str
    """Its line and file, for messages."""
    cells: dict[str, str]
    """Under the headers in lower case, without spaces or punctuation; or in a catalogue, under what they hold."""
    as_written: dict[str, str]
    fault: str = ""
    """Why it cannot be used."""


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """Refuses the whole table if a row's cells may be under the wrong headers."""
    rows = parse_table(table_bytes(path), str(path), required)
    for row in rows:
        if row.fault:
            raise LipshadeError(f"{row.place}: {row.fault}")
    return rows


def parse_table(data: bytes, name: str, required: Sequence[str]) -> list[Row]:
    """From every visible sheet, the rows under the first one that names any of the `required` columns."""

    def start(lines: list[Line]) -> int | None:
        return next((n for n, (_, cells) in enumerate(lines) if set(map(key_of, cells)) & set(required)), None)

    def rate(lines: list[Line]) -> tuple[int]:
        return (0 if (n := start(lines)) is None else len(lines[n][1]),)

    rows, found = [], False
    for grid in read_grids(data, name, rate):
        if not grid.hidden and (top := start(grid.lines)) is not None:
            header, found = grid.lines[top][1], True
            keys, titles = distinct_titles(list(map(key_of, header))), distinct_titles(header)
            rows += [
                Row(place, dict(zip(keys, cells)), dict(zip(titles, cells)), OVERFLOW * overflows(cells, header))
                for place, cells in padded(grid.lines[top + 1 :], len(header))
                if cells != header  # as where two exports were joined
            ]
    if not rows:
        cause = "a header but no rows" if found else f"no column called {' or '.join(required[:3])}"
        raise LipshadeError(f"{name!r} has {cause}")
    return rows


def key_of(header: str) -> str:
    return "".join(filter(str.isalnum, header.lower()))


def overflows(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Some programs end every line, the header's too, with a separator. Cells pushed under that also count."""
    return len(cells) > len(header) and any(cells[len(header) - (not header[-1]) :])


def padded(lines: Iterable[Line], width: int) -> list[Line]:
    return [(place, cells + [""] * (width - len(cells))) for place, cells in lines]


def distinct_titles(header: Sequence[str]) -> list[str]:
    """A header that is empty or repeated gets its column's number."""
    titles: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        title = cell
        while not title or title in titles:
            title += f" ({number})"
        titles[title] = None
    return list(titles)


def write_table(path: Path, rows: Iterable[Mapping[str, object]], header: Sequence[str] = ()) -> None:
    """As CSV. With a `header` the rows are streamed. Text that a spreadsheet would run gets a leading apostrophe."""
    if not header:
        rows = list(rows)
        header = list(dict.fromkeys(name for row in rows for name in row))
    # The byte order mark makes Excel read it as UTF-8.
    with atomic_write(path) as file, io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
        lines = chain([header], ([row.get(name, "") for name in header] for row in rows))
        csv.writer(text).writerows(map(_inert, cells) for cells in lines)


def _inert(cell: object) -> object:
    runs = isinstance(cell, str) and _STARTS_FORMULA.match(cell) and not re.fullmatch(r"[+-][\d.,]+%?", cell)
    return f"'{cell}" if runs else cell
