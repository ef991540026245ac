"""A job's photos and mattes, and an account of the files beside them that it passes over."""

import mimetypes
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._util.files import read_bytes
from ..errors import LipshadeError
from ..photos.folders import files_in

SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", ".ds_store", ".localized", "lost+found"}
_SIDECARS = {".aae", ".xmp", ".thm", ".pp3", ".dop", ".cos", ".md", ".xlsx", ".yaml", ".yml", ".log", ".db", ".ini"}


class Inputs(NamedTuple):
    files: dict[str, Path]
    """By their path within the folder."""
    notes: list[str]
    problems: list[str]


def pictures_in(source: Path, without: Path | None = None) -> Inputs:
    """Of a folder, or one picture. `without` is a file or folder that may lie inside it."""
    if source.is_file():
        return Inputs({source.name: source}, [], [])
    found = files_in(source)
    without = None if without in source.parents else without
    files = {_within(source, file): file for file in found if without not in (file, *file.parents)}
    if not files:
        raise LipshadeError(f"{str(source)!r} holds only the mattes; keep them in a folder of their own")
    others, problems = [], []
    for path, cause in _passed_over(source, set(found)):
        if cause:
            problems.append(f"{_shown(source, path)} was left out: {cause}")
        else:
            others.append(_within(source, path))
    some = ", ".join(map(repr, others[:3]))
    note = f"no pictures, or hidden folders, in {source.name!r}: {len(others)}, such as {some}"
    return Inputs(files, [note] if others else [], problems)


def read_input(file: Path) -> bytes:
    try:
        return read_bytes(file)
    except LipshadeError as error:
        cause = getattr(error.__cause__, "strerror", None) or type(error.__cause__).__name__
        raise LipshadeError(f"cannot read {'/'.join(file.parts[-2:])!r}: {cause}") from error


def _shown(source: Path, file: Path) -> str:
    """Quoted, and without the folders above `source`, since the index page shows it."""
    return repr("/".join(file.parts[len(source.parts) - 1 :]))


def _within(folder: Path, file: Path) -> str:
    return "/".join(file.parts[len(folder.parts) :])


def _passed_over(folder: Path, taken: set[Path]) -> Iterator[tuple[Path, str]]:
    """Each with why, if it could be or hold a photo. That is any file not known to be something else."""
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        yield folder, f"it cannot be listed ({error.strerror})"
        return
    for path in paths:
        if path in taken or path.name.lower() in SYSTEM_FILES or path.name.startswith("._"):
            continue
        kind = (mimetypes.guess_type(f"file{path.suffix}")[0] or "").partition("/")[0]
        if path.name.startswith("."):
            if kind == "image":
                yield path, "it is hidden; take the dot off its name"
            elif path.is_dir():
                yield path, ""
        elif path.is_dir() and path.is_symlink():
            if not any(path in file.parents for file in taken):
                yield path, "it is a link to a folder; copy its photos in"
        elif path.is_dir():
            yield from _passed_over(path, taken)
        elif kind in ("text", "video", "audio") or path.suffix.lower() in (*_SIDECARS, ".json", ".xml", ".pdf"):
            yield path, ""
        elif not path.exists():
            yield path, "it is a link to nothing"
        else:
            yield path, "it is no picture that lipshade reads; if it is a photo, save it as JPEG, PNG or TIFF"


def matched_mattes(photos: dict[str, Path], source: Path) -> Inputs:
    """For each photo that has one, the matte of its name, in any case and with any suffix."""
    mattes = pictures_in(source)
    for name in mattes.files.keys() & {_within(source, file) for file in photos.values() if source in file.parents}:
        del mattes.files[name]  # the photos may lie among the mattes' folders
    owners, claims = defaultdict(list), defaultdict(list)
    for photo in photos:
        for name in {photo, _stem(photo), _stem(photo).rpartition("/")[2]}:
            owners[_plain(name)].append(photo)
    for name, file in mattes.files.items():
        near = owners[_plain(_stem(name))]
        found = [photo for photo in near if _plain(_stem(photo)) == _plain(_stem(name))] or near
        if len(found) == 1:
            claims[found[0]].append(file)
        else:
            cause = f"it fits both {found[0]!r} and {found[1]!r}" if found else "no photo has its name"
            mattes.problems.append(f"the matte {_shown(source, file)} was not used: {cause}")
    for photo, files in claims.items():
        if len(files) > 1:
            mattes.problems.append(
                f"{photo!r} has the mattes {_shown(source, files[0])} and {_shown(source, files[1])}; neither was used"
            )
    matched = {photo: files[0] for photo, files in claims.items() if len(files) == 1}
    return Inputs(matched, [*mattes.notes, f"{len(matched)} of {len(photos)} photos have a matte"], mattes.problems)


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
