"""A dataset on disk: manifest.json, and for each part its pictures and then a JSON file that lists them."""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import imageio.v3 as iio
import numpy as np
from tqdm import tqdm

from .._util import versioned
from .._util.arrays import Array
from .._util.files import PathLike, as_path, atomic_write, read_bytes, remove_drafts
from .._util.many_files import ManyFiles
from .._util.workers import open_workers
from ..errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError, whole_number
from ..face.face import Face
from ..lipstick import Lipstick, from_format_1
from ..photos.read import decode_photo
from .items import Record, as_item

FORMAT_VERSION = 2
Make = Callable[[int, Face], Iterable[Record]]


def fingerprint(files: Iterable[Path]) -> str:
    return hashlib.sha256(repr([(path.name, path.stat().st_size) for path in files]).encode()).hexdigest()[:16]


def build(
    folder: Path,
    settings: Record,
    photos: list[Path],
    count: int,
    make: Make,
    reuse: bool,
    scheduler: str | None,
    threads: int = 1,
) -> "Dataset":
    """Makes whichever of `count` parts are missing, each from the next photo that shows lips.

    The photos are shuffled by the seed, and go round again only if `reuse`. One thread is enough for an engine that
    uses every core by itself.
    """
    whole_number("count", count, 1)
    rng = np.random.default_rng(whole_number("seed", settings["seed"], 0))
    order = [photos[n] for n in rng.permutation(len(photos))]
    _claim(folder, {"format_version": FORMAT_VERSION, **settings, "photos": fingerprint(photos)})
    made = number = 0
    with open_workers(scheduler, threads) as pool, tqdm(total=count, desc=settings["kind"], disable=None) as progress:
        while made < count:
            if number >= len(order) and not (reuse and made):
                raise LipshadeError(f"only {made} of the {len(order)} photos show lips; give more, or ask for fewer")
            # No more are tried than could be needed, so the parts are the same however many run at once.
            stop = number + count - made if reuse and made else min(number + count - made, len(order))
            tasks = ((n, pool.submit(_part, folder, n, order[n % len(order)], make)) for n in range(number, stop))
            for _, problem in pool.finished(tasks):
                if problem:
                    progress.write(f"skipped: {problem}")
                else:
                    made += 1
                    progress.update()
            number = stop
    remove_drafts(folder)
    return Dataset(folder)


def _part(folder: Path, number: int, file: Path, make: Make) -> str | None:
    """Makes it unless it is there. Returns why it is empty, if it is."""
    if (listing := folder / f"{number:06d}.json").exists():
        return None if _read_json(listing)["records"] else f"{file.name!r}, as before"
    records, problem = [], None
    try:
        items = make(number, Face.from_image(decode_photo(read_bytes(file), file.name)))
        files = ManyFiles(folder / f"{number:06d}")
        records = [_write(files, f"{number:06d}/{n:03d}", item) for n, item in enumerate(items)]
    except (NoFaceError, LipsHiddenError, PhotoError) as error:
        problem = str(error)
    _write_json(listing, {"format_version": FORMAT_VERSION, "photo": file.name, "records": records})
    return problem


def _claim(folder: Path, manifest: Record) -> None:
    drafts = set(folder.rglob(".lipshade-*.part"))  # left by a run that was killed, if the folder is ours
    if not (path := folder / "manifest.json").exists():
        if folder.is_dir() and set(folder.iterdir()) - drafts:
            raise LipshadeError(f"{str(folder)!r} holds other files; choose an empty folder")
    else:
        found = _read_json(path)
        # Each part has its own version, so a run of format 1 can go on.
        found |= {"format_version": FORMAT_VERSION} if found.get("format_version") == 1 else {}
        if changed := [key for key, value in manifest.items() if found.get(key) != value]:
            raise LipshadeError(
                f"{str(folder)!r} was made with another {' and '.join(changed)}; choose an empty folder"
            )
    _write_json(path, manifest)


def _write(part: ManyFiles, stem: str, record: Record) -> Record:
    files = {}
    for name, pixels in record.items():
        if isinstance(pixels, np.ndarray):
            if pixels.dtype.kind == "f":
                suffix, content = ".tif", _tiff_header(pixels.shape, pixels.dtype) + np.ascontiguousarray(pixels).data
            else:
                suffix, content = ".png", iio.imwrite("<bytes>", pixels, extension=".png", plugin="pillow")
            files[name] = f"{stem}-{name}{suffix}"
            part.write(files[name].rpartition("/")[2], content)
    return {"files": files, **{name: value for name, value in record.items() if name not in files}}


@lru_cache(maxsize=8)
def _tiff_header(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    """All of an uncompressed TIFF but its pixels, which come last. Making it takes longer than writing the file."""
    pixels = np.ones(shape, dtype)
    file = iio.imwrite("<bytes>", pixels, extension=".tif", plugin="tifffile")
    assert file.endswith(pixels.tobytes())
    return file[: -pixels.nbytes]


def _write_json(path: Path, content: Record) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(content).encode())


def _read_json(path: Path) -> Record:
    if not isinstance(content := versioned.parse(read_bytes(path), f"file {str(path)!r}"), dict):
        raise LipshadeError(f"{str(path)!r} is no part of a lipshade dataset")
    return content


def _records(part: Record) -> list[Record]:
    """A part of format 1 has no version, and its lipsticks have that format's opacity."""

    def migrated(record: Record) -> Record:
        lipstick = from_format_1(Lipstick(record.get("color"), opacity=record["opacity"]))
        return record | {"opacity": lipstick.opacity, "tint": 0.0}

    return [migrated(x) if "format_version" not in part and "opacity" in x else x for x in part["records"]]


class Dataset:
    """A map-style dataset, as torch's `DataLoader` takes. Pictures, colours, lights and numbers are float32 tensors.

    Pictures are C x H x W, and a colour is 3 sRGB values in 0..1. `records` and `pictures` give the same without torch.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = as_path(folder)
        self.manifest = _read_json(self.folder / "manifest.json")
        if (version := self.manifest.get("format_version")) not in (1, FORMAT_VERSION):
            raise LipshadeError(f"this lipshade reads dataset format {FORMAT_VERSION}, not {version!r}; upgrade it")
        parts = map(_read_json, sorted(self.folder.glob("[0-9]*.json"), key=str))
        self.records = [record | {"photo": part["photo"]} for part in parts for record in _records(part)]
        # A folder that an older lipshade began has no `lighting` in its first parts, and batches need like items.
        first = self.records[0] if self.records else {}
        self._common = {name for name in first if all(name in record for record in self.records)} - {"files"}

    def __len__(self) -> int:
        return len(self.records)

    def pictures(self, index: int) -> dict[str, Array]:
        """A record's pictures by name, as they are stored: H x W x 3, or H x W."""
        try:
            return {
                name: iio.imread((self.folder / file).read_bytes(), extension=Path(file).suffix)
                for name, file in self.records[index]["files"].items()
            }
        except (OSError, ValueError) as error:
            raise PhotoError(
                f"record {index} of {str(self.folder)!r} is damaged; delete its part's JSON file and rerun"
            ) from error

    def __getitem__(self, index: int) -> Record:
        record = self.records[index]
        return as_item({name: value for name, value in record.items() if name in self._common} | self.pictures(index))
