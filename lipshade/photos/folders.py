"""Where photos are to be found."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import LipshadeError
from ..files import PathLike, as_path
from .write import SUFFIXES


def files_in(folder: PathLike, suffixes: Iterable[str] = SUFFIXES) -> list[Path]:
    """Sorted, from subfolders too, without hidden files."""
    root, wanted = as_path(folder), tuple(suffixes)
    found = [
        p
        for p in sorted(root.rglob("*"), key=lambda path: path.parts)
        if p.suffix.lower() in wanted and not p.name.startswith(".") and p.is_file()
    ]
    if not found:
        raise LipshadeError(f"{str(root)!r} is no folder, or holds no {', '.join(wanted)} files")
    return found


def portrait() -> Path:
    """A public-domain portrait that Matplotlib ships."""
    import matplotlib

    return Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")
