"""Every shade of a catalogue on every photo, and as a swatch."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from .._util.files import PathLike, as_path, remove_drafts
from .._util.shader_threads import shader_on_half_the_cores
from .._util.workers import Workers, open_workers
from ..errors import LipshadeError, SettingError, whole_number
from ..photos.write import format_of
from ..rendering.render import checked_method
from ..swatches.skins import skin_colors, skin_name
from . import tasks, thumbnails
from .finishes import FinishWords
from .grids import table_bytes
from .inputs import Inputs, matched_mattes, pictures_in, read_input
from .journal import Journal, claimed
from .listing import Series, Shade, count_unlisted, remove_listings, write_listings
from .names import digest, distinct_names, safe_name, shade_names
from .products import parse_catalog
from .renderer import renderer_digest

_BATCH = 48  # pictures in a task, and so the most that a worker does again after a kill
_Task = tuple[tuple[str, Journal, list[str]], Any]
"""The photo, its journal and the files; and the future."""


class Summary(NamedTuple):
    written: int
    kept: int
    """Files that an earlier run had made."""
    problems: list[str]
    """Each row, sheet, column or photo that was left out, with its place and cause."""


class _Photo(NamedTuple):
    file: Path
    folder: str
    """For its pictures, within the output."""
    matte: Path | None


def render_catalog(
    catalog: PathLike,
    photos: PathLike,
    output: PathLike,
    *,
    crop: bool = False,
    size: int | None = None,
    format: str = "jpg",
    quality: int = 90,
    swatch_size: int = 192,
    skins: Sequence[Any] | int | str = (),
    finish: str | None = None,
    finish_map: Mapping[str, str] | None = None,
    method: str | None = None,
    mattes: PathLike | None = None,
    neutral_light: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    report: Callable[[str], object] = lambda note: None,
) -> Summary:
    """Writes photos/PHOTO/SHADE.FORMAT, swatches/SHADE.png, manifest.csv and index.html. A rerun does what is left.

    `photos` is a folder or one photo. `size` caps the longer side. `finish` is for empty cells, and `finish_map` turns
    a shop's own words into finishes. `mattes` is a folder of your own mattes, named as their photos are.
    Each of `skins`, a Monk tone or a colour, adds arms/SKIN/SHADE.FORMAT; "all" is the ten tones.
    `neutral_light` says that the photos are correctly exposed in white light.
    Paths may be fsspec URLs. `scheduler` is the address of a Dask cluster. `report`, such as `print`, is told which
    columns were used and how many finishes were assumed.
    """
    table, source, folder, suffix = as_path(catalog), as_path(photos), as_path(output), f".{format.lower().lstrip('.')}"
    format_of(Path(f"picture{suffix}"))
    size, quality = size and whole_number("size", size, 32), whole_number("quality", quality, 1, 100)
    options = tasks.PictureOptions(checked_method(method), crop, size, quality, bool(neutral_light))
    swatch_size, tones = whole_number("swatch_size", swatch_size, 8, 8192), skin_colors(skins or ())
    if options.method == "tiny" and (neutral_light or mattes is not None):
        raise SettingError("the tiny method takes no light or mattes; leave them out, or use the default method")
    matte_source = None if mattes is None else as_path(mattes)
    _check_apart(folder, table, [source, matte_source] if matte_source else [source])
    # Notes and problems are shown on the index page, so they name no folder above those given.
    products, rows = parse_catalog(table_bytes(table), table.name, FinishWords(finish, finish_map))
    named = shade_names([(row, product.lipstick) for row, product in zip(rows, products)])
    shades = [Shade(name, product.lipstick, row) for name, product, row in zip(named, products, rows)]
    files = pictures_in(source, without=matte_source)
    own = matched_mattes(files.files, matte_source) if matte_source else Inputs({}, [], [])
    notes, problems = products.notes + files.notes + own.notes, products.problems + files.problems + own.problems
    names = distinct_names([(name.rpartition(".")[0] or name, name) for name in files.files])
    work = {x: _Photo(files.files[x], f"photos/{name}", own.files.get(x)) for x, name in zip(files.files, names)}
    # In this order, the folder stays locked until the last worker has stopped.
    with claimed(folder) as check_lock, open_workers(scheduler, workers) as pool:
        for note in notes:
            report(note)
        job = _Job(pool, folder, shades, options, check_lock, remote=scheduler is not None)
        failed = job.run(work, suffix, swatch_size, tones)
        problems += failed.values()
        made = [series for series in job.series if series.kind != "photos" or series.label not in failed]
        if unlisted := count_unlisted(folder, shades, made):
            notes.append(f"files from earlier runs that are not in the manifest, and may look different: {unlisted}")
            report(notes[-1])
        write_listings(folder, shades, made, notes, problems)
        remove_drafts(folder)
    return Summary(job.written, job.kept, problems)


def _check_apart(output: Path, table: Path, sources: list[Path]) -> None:
    pairs = [(table, output), *((source, output) for source in sources), *((output, source) for source in sources)]
    if any(f"{inner}/".replace("\\", "/").startswith(f"{outer}/".replace("\\", "/")) for inner, outer in pairs):
        raise LipshadeError("the output folder must lie apart from the photos, mattes and catalogue; choose another")


class _Job:
    def __init__(
        self,
        pool: Workers,
        output: Path,
        shades: list[Shade],
        options: tasks.PictureOptions,
        check_lock: Callable[[], None],
        remote: bool,
    ) -> None:
        self._pool, self._output, self._options, self._check_lock = pool, output, options, check_lock
        self._lipsticks = {shade.name: shade.lipstick for shade in shades}
        self._shares_cores = not remote and pool.threads > 1
        renderer = renderer_digest()
        if remote and pool.submit(renderer_digest).result() != renderer:
            raise LipshadeError("the cluster's workers have another lipshade or other weights; install the same on all")
        self._digests = {name: digest(lipstick, renderer) for name, lipstick in self._lipsticks.items()}
        self._failed: dict[str, str] = {}
        self.written = self.kept = 0
        self.series: list[Series] = []

    def run(self, photos: Mapping[str, _Photo], suffix: str, swatch_size: int, skins: list[str]) -> dict[str, str]:
        """Returns the photos that failed, and why."""
        self._progress = tqdm(total=len(self._digests) * (len(photos) + len(skins) + 1), unit="picture", disable=None)
        work = chain(self._photo_tasks(photos, suffix), self._swatch_tasks(suffix, swatch_size, skins))
        with self._progress, ExitStack() as stack:
            for n, ((photo, journal, names), problem) in enumerate(self._pool.finished(work)):
                if n == 0 and self._shares_cores:  # by now a task has loaded Dr.Jit, if any will
                    stack.enter_context(shader_on_half_the_cores())
                self._check_lock()
                if problem:
                    self._failed[photo] = problem
                else:
                    journal.note(names)
                    self.written += len(names)
                self._progress.update(len(names))
        return self._failed

    def _photo_tasks(self, photos: Mapping[str, _Photo], suffix: str) -> Iterator[_Task]:
        for photo, (file, folder, matte_file) in photos.items():
            try:
                data, matte = read_input(file), read_input(matte_file) if matte_file else None
            except LipshadeError as error:
                self._failed[photo] = str(error)
                continue
            hashes = [hashlib.sha256(content).hexdigest() for content in (data, matte) if content is not None]
            small = self._options.crop and thumbnails.crops_are_own_thumbnails(suffix, self._options.size, data)
            journal = self._journal(series := Series(photo, folder, suffix, not small), digest(*hashes, self._options))
            if journal.missing:
                face = self._pool.submit(tasks.analyse, data, photo, self._options, matte)
                yield from self._batches(tasks.write_pictures, face, photo, series, journal)

    def _swatch_tasks(self, suffix: str, size: int, skins: list[str]) -> Iterator[_Task]:
        smears = Series("swatch", "swatches", ".png", size > thumbnails.SIDE)
        journal = self._journal(smears, str(size))
        yield from self._batches(tasks.write_swatches, tasks.SwatchStyle(size), "", smears, journal)
        for skin in skins:
            name, style = skin_name(skin), tasks.SwatchStyle(size, skin)
            folder = f"arms/{safe_name(name).lower()}"
            arms = Series(f"on skin, {name}", folder, suffix, not thumbnails.is_own_thumbnail(suffix, size))
            journal = self._journal(arms, digest(style, self._options.quality))
            yield from self._batches(tasks.write_swatches, style, "", arms, journal)

    def _journal(self, series: Series, inputs: str) -> Journal:
        self.series.append(series)
        wanted = {name + series.suffix: own + inputs for name, own in self._digests.items()}
        journal = Journal(self._output, series.folder, wanted, series.has_thumbnails)
        if journal.replaces:  # until the job ends, they would list old pictures among new ones
            remove_listings(self._output)
        self.kept += (kept := len(self._digests) - len(journal.missing))
        self._progress.update(kept)
        return journal

    def _batches(
        self, write: Callable[..., Any], first: Any, photo: str, series: Series, journal: Journal
    ) -> Iterator[_Task]:
        folder = self._output / series.folder
        small = self._output / thumbnails.FOLDER / series.folder if series.has_thumbnails else None
        for start in range(0, len(journal.missing), _BATCH):
            if photo in self._failed:
                self._progress.update(len(journal.missing) - start)
                return
            names = journal.missing[start : start + _BATCH]
            batch = {name: self._lipsticks[name.rpartition(".")[0]] for name in names}
            yield (photo, journal, names), self._pool.submit(write, first, batch, folder, small, self._options)
