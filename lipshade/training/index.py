"""The CSV file that lists the photos to train on."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from ..errors import LipshadeError, unknown_name
from ..files import read_text

_YES_NO = {"": False, "0": False, "no": False, "false": False, "1": True, "yes": True, "true": True}


class Entry(NamedTuple):
    file: Path
    mask: Path | None
    """White on the lips, where people have outlined them."""
    group: str
    """People of similar skin. Training gives each group an equal say."""
    studio: bool
    """Taken in even white light, correctly exposed."""
    held_out: bool


def read_index(path: Path) -> list[Entry]:
    """Paths in the index are relative to its folder. Only the `file` column is required."""
    reader = csv.reader(io.StringIO(read_text(path), newline=""))
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise LipshadeError(f"line {reader.line_num} of {str(path)!r} is not CSV: {error}") from error
    header = [name.lower().replace(" ", "_") for name in rows[0][1]] if rows else []
    if "file" not in header or len(rows) < 2:
        raise LipshadeError(f"{str(path)!r} needs a comma-separated header with a 'file' column, then a row per photo")
    for name in filter(None, header):
        if name not in Entry._fields:
            raise unknown_name("index column", name, Entry._fields)
    return [_entry(dict(zip(header, row)), path.parent, f"line {line} of {str(path)!r}") for line, row in rows[1:]]


def _entry(row: dict[str, str], folder: Path, place: str) -> Entry:
    def existing(column: str) -> Path:
        if not (path := folder / row.get(column, "")).is_file():
            raise LipshadeError(f"{place}: the {column} {row.get(column, '')!r} does not exist")
        return path

    def flag(column: str) -> bool:
        if (answer := _YES_NO.get(row.get(column, "").lower())) is None:
            raise LipshadeError(f"{place}: {column} is {row[column]!r}; write 1 or 0")
        return answer

    mask = existing("mask") if row.get("mask") else None
    return Entry(existing("file"), mask, row.get("group", "").lower(), *map(flag, Entry._fields[3:]))
