"""`lipshade render` for several photos: where each result goes, and the threads that make them."""

import sys
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from .._util.files import refuse_overwriting
from .._util.workers import open_workers
from ..errors import LipshadeError, SettingError
from ..photos.folders import files_in
from ..photos.write import SUFFIXES


def destinations(inputs: list[Path], folder: Path, format: str | None, protected: list[Path]) -> dict[Path, Path]:
    """Each photo's result. It keeps its name, and its place within a folder that was named."""
    if folder.is_file() or (folder.suffix.lower() in SUFFIXES and not folder.is_dir()):
        raise SettingError(f"several photos need a folder to go to, and {str(folder)!r} names a file")
    targets: dict[Path, Path] = {}
    taken: dict[str, Path] = {}
    for photo, name in _named(inputs, folder.resolve()).items():
        suffix = f".{format.lower().removeprefix('.')}" if format else name.suffix
        targets[photo] = folder / name.with_suffix(suffix if suffix.lower() in SUFFIXES else ".png")
        # Many file systems ignore case.
        if (other := taken.setdefault(str(targets[photo]).casefold(), photo)) != photo:
            raise SettingError(f"{str(other)!r} and {str(photo)!r} would both be {str(targets[photo])!r}; rename one")
    refuse_overwriting(list(targets.values()), [*targets, *protected])
    return targets


def _named(inputs: list[Path], results: Path) -> dict[Path, Path]:
    names = {}
    for given in inputs:
        if not given.exists():
            raise LipshadeError(f"cannot read {str(given)!r}: No such file or directory")
        if not given.is_dir():
            names[given.parent.resolve() / given.name] = Path(given.name)
            continue
        root = given.resolve()
        # Results that lie in the folder may be an earlier run's or the user's own photos, and nothing tells which.
        if results.is_relative_to(root):
            raise SettingError(f"the output lies in {str(given)!r}, which is an input; choose a folder outside it")
        names |= {photo: photo.relative_to(root) for photo in files_in(root)}
    return names


def paint_all(paint: Callable[[Path, Path], None], targets: dict[Path, Path], workers: int | None) -> int:
    """A photo that fails does not stop the others. Returns the command's exit status."""

    def problem_with(photo: Path) -> str | None:
        try:
            paint(photo, targets[photo])
        except LipshadeError as error:
            return str(error)
        return None

    failed = 0
    with open_workers(None, workers) as pool:
        done = pool.finished((photo, pool.submit(problem_with, photo)) for photo in targets)
        for photo, problem in tqdm(done, total=len(targets), unit="photo", disable=None):
            if problem:
                failed += 1
                tqdm.write(f"lipshade: {str(photo)!r} is left out: {problem}", sys.stderr)
    print(f"wrote {len(targets) - failed} pictures; {failed} left out")
    return 3 if failed else 0
