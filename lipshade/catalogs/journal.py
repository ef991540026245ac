"""What an output folder holds already, so that a rerun does only the rest."""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .._util import versioned
from .._util.files import atomic_write, read_bytes, remove_drafts
from ..errors import LipshadeError, SettingError
from . import thumbnails
from .inputs import SYSTEM_FILES
from .lock import locked

FORMAT_VERSION = 1
HIDDEN = ".lipshade"


@contextmanager
def claimed(output: Path) -> Iterator[Callable[[], None]]:
    """Locks the folder, as `locked` does. Refuses one that is not ours, since its files could be replaced."""
    names = [x.name for x in output.iterdir()] if output.is_dir() else []
    if HIDDEN not in names and any(not name.startswith(".") and name.lower() not in SYSTEM_FILES for name in names):
        raise LipshadeError(f"{str(output)!r} holds other files; choose an empty folder")
    with locked(output / HIDDEN) as check:
        with atomic_write(output / HIDDEN / "about.txt") as file:
            file.write(b"lipshade catalog notes here what it has rendered. Without this folder, it cannot go on.\n")
        yield check


class Journal:
    """For one folder of pictures: a digest of all that went into each file, noted once the file is whole."""

    def __init__(self, output: Path, folder: str, wanted: Mapping[str, str], has_thumbnails: bool = False) -> None:
        """`wanted` is the digest that each file should have. Notes of other digests are struck out first."""
        self._notes, self._wanted = output / HIDDEN / folder, wanted
        noted: dict[str, str] = {}
        parts = {part: _read(part) for part in self._notes.glob("*.json")} if self._notes.is_dir() else {}
        for files in parts.values():
            noted |= {name: value if noted.get(name, value) == value else "" for name, value in files.items()}
        present = _whole_files(output / folder)
        kept = {name: value for name, value in noted.items() if name in present and wanted.get(name, value) == value}
        if kept != noted or len(parts) > 1 or not all(parts.values()):
            if kept:
                self._write(kept)
            for part in parts:
                part.unlink()
        remove_drafts(output / folder)
        self.missing = [name for name in wanted if name not in kept]
        self.replaces = not present.isdisjoint(self.missing)
        if has_thumbnails:  # each is written before its picture is noted
            small = _whole_files(output / thumbnails.FOLDER / folder)
            self.missing = [x for x in wanted if x not in kept or thumbnails.thumbnail_of(x) not in small]

    def note(self, names: list[str]) -> None:
        self._write({name: self._wanted[name] for name in names})

    def _write(self, files: Mapping[str, str]) -> None:
        with atomic_write(self._notes / f"{secrets.token_hex(8)}.json") as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION, "files": files}).encode())


def _read(part: Path) -> dict[str, str]:
    """A power cut can leave a note empty or torn. Its pictures are then made again."""
    try:
        content = versioned.parse(read_bytes(part), "journal")
    except SettingError:
        return {}
    if not isinstance(content, dict) or not isinstance(version := content.get("format_version"), int):
        return {}
    if version > FORMAT_VERSION:
        raise LipshadeError(f"{str(part)!r} was written by a newer lipshade; upgrade, or choose another folder")
    return files if isinstance(files := content.get("files"), dict) else {}


def _whole_files(folder: Path) -> set[str]:
    """A power cut can also leave a picture empty, though not in an object store, where asking would be slow."""
    files = folder.iterdir() if folder.is_dir() else ()
    return {file.name for file in files if not isinstance(file, Path) or (file.is_file() and file.stat().st_size)}
