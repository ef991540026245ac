"""Which files of answers to count, where one rater saved several."""

from collections.abc import Sequence
from pathlib import Path

from .._util import versioned
from .._util.files import PathLike, read_bytes


def one_file_per_rater(answers: Sequence[PathLike]) -> list[Path]:
    """Each rater's last save of each page. A file that names no rater, as the first release wrote them, is its own."""
    latest: dict[object, tuple[int, Path]] = {}
    for path in (Path(name).resolve() for name in answers):
        sheet = versioned.parse(read_bytes(path), f"file {str(path)!r}")
        named = isinstance(sheet, dict) and isinstance(sheet.get("rater"), str) and isinstance(sheet.get("saves"), int)
        rater, saves = (repr([*map(sheet.get, ("study", "page", "rater"))]), sheet["saves"]) if named else (path, 0)
        if rater not in latest or saves > latest[rater][0]:
            latest[rater] = saves, path
    return [path for _, path in latest.values()]
