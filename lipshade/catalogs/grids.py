"""A file's cells as text, sheet by sheet, from CSV, XLSX or JSON. Nothing here knows which row is the header."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lipshade_kernels import forking

from .._util import versioned
from ..errors import LipshadeError
from .records import Nests, record_lists, text_of

MAX_BYTES = 256_000_000
MAX_CELLS = 100_000_000
TOP = 200
"""The header is among this many rows that are not empty."""
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Excel's "CSV UTF-8", "Unicode text" and plain "CSV"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old XLS workbook, or has a password",
    b"<?xml": "XML",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "compressed",
}
# What Chinese, Korean, Greek or Cyrillic text looks like when it is read as Windows-1252.
_GARBLED = re.compile(r"([\x80-\x9f\xa1-\uffff])(?!\1)[\x80-\x9f\xa1-\uffff]{3}")
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_field_limit = forking.lock()  # the csv module has one limit for the whole process

type Line = tuple[str, list[str]]
"""A row's place, and its cells, of which some are not empty."""
type Rating = Callable[[list[Line]], tuple[int, ...]]
"""How well a file's first rows look like the table that is wanted. It chooses the separator."""


class Grid(NamedTuple):
    title: str
    """For messages, such as "sheet 'Gloss' of 'shop.xlsx'"."""
    lines: list[Line]
    hidden: bool = False
    note: str = ""


def table_bytes(path: Path) -> bytes:
    with suppress(OSError, ValueError):  # reading it will say what is wrong
        _check_bytes(path.stat().st_size, str(path))
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe states no size
    except (OSError, ValueError) as error:
        raise LipshadeError(f"cannot read {str(path)!r}: {getattr(error, 'strerror', None) or error}") from error


def _check_bytes(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise LipshadeError(f"{name!r} holds more than {MAX_BYTES // 10**6} MB; split it")


def _check_cells(count: int, name: str) -> None:
    if count > MAX_CELLS:
        raise LipshadeError(f"{name!r} spans more than {MAX_CELLS:,} cells; split it")


def read_grids(data: bytes, name: str, rate: Rating, nests: Nests | None = None) -> list[Grid]:
    """One for each sheet or JSON list that holds anything."""
    _check_bytes(len(data), name)
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise LipshadeError(f"{name!r} is {kind}; save it as XLSX or CSV")
    if data.startswith(b"PK\x03\x04"):
        grids = _sheets(data, name)
    else:
        text, note = _decoded(data, name)
        is_json = Path(name).suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'[\s\[]*\{\s*"', text)
        found = _json(text, name, nests) if is_json else [Grid(repr(name), _separated(text, name, rate))]
        grids = [grid._replace(note=note) for grid in found]
    if not (grids := [grid for grid in grids if grid.lines]):
        raise LipshadeError(f"{name!r} has no rows")
    _check_cells(sum(len(grid.lines) * max(len(cells) for _, cells in grid.lines) for grid in grids), name)
    return grids


def _decoded(data: bytes, name: str) -> tuple[str, str]:
    """The text, and a note if its encoding is a guess. Left to choose among all encodings, the library often errs."""
    from charset_normalizer import from_bytes

    # The library ranks by how tidy the text looks, which can put Windows-1252 above valid UTF-8.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and _GARBLED.search(str(match))):
        raise LipshadeError(f"{name!r} is not UTF-8, UTF-16 or Windows-1252 text; save it as CSV UTF-8 or XLSX")
    text = str(match).lstrip("\ufeff")
    if match.encoding != "cp1252" or text.isascii():
        return text, ""
    word = re.findall(r"\w{0,12}[^\0-\x7f]\w{0,12}", text)[0]
    return text, f"{name!r} was read as Windows-1252; if {word!r} looks wrong, save it as CSV UTF-8"


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _separated(text: str, name: str, rate: Rating) -> list[Line]:
    # With one more line, a quote left open on the last also runs past its own.
    source, quoted = [*io.StringIO(text.rstrip("\x1a"), newline=""), "\n"], repr(name)

    def lines(separator: str, checked: bool) -> Iterator[Line]:
        reader, start = csv.reader(source, delimiter=separator, skipinitialspace=True), 0
        try:
            for row in reader:
                if checked and reader.line_num > start + 1:
                    # Only here is the syntax enforced: within one line, a stray quote swallows no row.
                    spanned = source[start : reader.line_num]
                    next(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
                if any(cells := list(map(str.strip, row))):
                    yield f"line {start + 1} of {quoted}", cells
                start = reader.line_num
        except csv.Error as error:
            cause = "is not text" if "NUL" in str(error) else "opens a quote that is not closed; close or remove it"
            raise LipshadeError(f"line {start + 1} of {name!r} {cause}") from error

    with _field_limit:
        before = csv.field_size_limit(MAX_BYTES)
        try:
            return list(
                lines(max(",;\t|", key=lambda separator: rate(list(islice(lines(separator, False), TOP)))), True)
            )
        finally:
            csv.field_size_limit(before)


def _sheets(data: bytes, name: str) -> list[Grid]:
    import openpyxl

    try:
        _check_bytes(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return [_sheet(sheet, name) for sheet in book.worksheets]
    except LipshadeError:
        raise
    except Exception as error:  # zipfile, zlib and openpyxl raise a dozen kinds between them
        raise LipshadeError(f"{name!r} is damaged or no XLSX file; save it again as XLSX or CSV") from error


def _sheet(sheet: Any, name: str) -> Grid:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # some programs state them wrongly
    rows, count = {}, 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        _check_cells(count := count + len(row) + 1, name)
        if cells := _trimmed([_shown(cell) for cell in row]):
            rows[number] = cells
    with sheet._get_source() as source:  # in read-only mode, openpyxl does not tell which cells are merged
        merged = [range_boundaries(cells.decode()) for cells in _MERGED.findall(source.read())]
    last, width = max(rows, default=0), max(map(len, rows.values()), default=0)
    _check_cells(len(rows) * width, name)
    for cells in rows.values():
        cells += [""] * (width - len(cells))
    # A cell merged downward holds for each of its rows. One merged sideways is a heading, and stays one cell.
    for column, top, _, bottom in merged:
        if value := "".join(rows.get(top, [])[column - 1 : column]):
            _check_cells(count := count + min(bottom, last) - top, name)
            for cells in filter(None, map(rows.get, range(top + 1, min(bottom, last) + 1))):
                cells[column - 1] = value
    title = f"sheet {sheet.title!r} of {name!r}"
    return Grid(title, [(f"row {n} of {title}", cells) for n, cells in rows.items()], sheet.sheet_state != "visible")


def _shown(cell: Any) -> str:
    """Excel makes numbers of the codes 012345 and 8E0005. Only the cell's format tells."""
    if type(value := cell.value) in (int, float) and value % 1 == 0:
        if "E+" in cell.number_format:
            return f"{value:.2E}"
        if set(cell.number_format) == {"0"}:
            return text_of(value).zfill(len(cell.number_format))
    return text_of(value)


def _json(text: str, name: str, nests: Nests | None) -> Iterator[Grid]:
    if Path(name).suffix.lower() in (".jsonl", ".ndjson"):
        numbered = enumerate(io.StringIO(text, newline=None), 1)
        content = [versioned.parse(line, f"line {n} of {name!r}") for n, line in numbered if line.strip()]
    else:
        content = versioned.parse(text, f"file {name!r}")
    try:
        lists = list(record_lists(content, nests))
    except RecursionError:
        raise LipshadeError(f"{name!r} is nested too deeply to be a table") from None
    for key, records in lists:
        title = f"list {key!r} of {name!r}" if key else repr(name)
        header = list(dict.fromkeys(field for _, record in records for field in record))
        _check_cells(len(header) * len(records), name)
        lines = [(f"{place} of {title}", [record.get(x, "").strip() for x in header]) for place, record in records]
        yield Grid(title, [line for line in [(title, header), *lines] if any(line[1])])
