"""CSV files as people keep them: any usual separator, title rows, empty rows, and headers in any case."""

import csv
import io
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .errors import LipshadeError
from .files import atomic_write, read_bytes


class Row(NamedTuple):
    place: str
    """Its line and file, for messages."""
    cells: dict[str, str]
    """Under the headers in lower case, without spaces or punctuation."""
    as_written: dict[str, str]


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first one that names any of the `required` columns."""
    name = repr(str(path))
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise LipshadeError(f"{name} is not UTF-8 text; save it as CSV UTF-8") from error
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        filled = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
        try:
            for header in filled:
                keys = ["".join(filter(str.isalnum, cell.lower())) for cell in header]
                if set(keys) & set(required):
                    rows = [
                        Row(f"line {reader.line_num} of {name}", dict(zip(keys, row)), dict(zip(header, row)))
                        for row in filled
                    ]
                    if not rows:
                        raise LipshadeError(f"{name} has a header but no rows")
                    return rows
        except csv.Error as error:
            raise LipshadeError(f"line {reader.line_num} of {name} is not CSV: {error}") from error
    raise LipshadeError(f"{name} has no column called {' or '.join(required)}")


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO(newline="")
    header = list(dict.fromkeys(name for row in rows for name in row))
    for cells in chain([header], ([row.get(name, "") for name in header] for row in rows)):
        csv.writer(text).writerow(
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
            for cell in cells
        )
    with atomic_write(path) as file:
        file.write(text.getvalue().encode("utf-8-sig"))  # the mark makes Excel read it as UTF-8
