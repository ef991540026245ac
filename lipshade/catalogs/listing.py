"""The manifest and the index page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..lipstick import COLORS, SCALARS, Lipstick
from ..pages import write_page
from . import thumbnails
from .names import title_of
from .tables import Row, write_table

_ATTRIBUTES = ("color", "finish", *SCALARS, *COLORS[1:])
_LISTINGS = "manifest.csv", "index.html"


class Shade(NamedTuple):
    name: str
    lipstick: Lipstick
    row: Row

    @property
    def title(self) -> str:
        return title_of(self.row) or self.name


class Series(NamedTuple):
    """A folder with a picture of each shade: on one photo, on one arm, or as a smear."""

    label: str
    """The photo's name, or what else the pictures show."""
    folder: str
    suffix: str
    has_thumbnails: bool

    @property
    def kind(self) -> str:
        """ "photos", "arms" or "swatches"."""
        return self.folder.partition("/")[0]

    def file(self, shade: str) -> str:
        return f"{self.folder}/{shade}{self.suffix}"

    def thumbnail(self, shade: str) -> str:
        file = self.file(shade)
        return f"{thumbnails.FOLDER}/{thumbnails.thumbnail_of(file)}" if self.has_thumbnails else file


def remove_listings(output: Path) -> None:
    for name in _LISTINGS:
        (output / name).unlink(missing_ok=True)


def count_unlisted(output: Path, shades: list[Shade], made: Sequence[Series]) -> int:
    """Pictures left by earlier runs, whose rows, photos or skins are gone."""
    names = {suffix: {shade.name + suffix for shade in shades} for suffix in {series.suffix for series in made}}
    listed = {series.folder: names[series.suffix] for series in made}
    parents = [kind for kind in ("photos", "arms") if (output / kind).is_dir()]
    present = [f"{kind}/{folder.name}" for kind in parents for folder in (output / kind).iterdir() if folder.is_dir()]
    return sum(
        file.name not in listed.get(folder, ()) and not file.name.startswith(".")
        for folder in (*present, "swatches")
        for file in (output / folder).iterdir()
    )


def write_listings(
    output: Path, shades: list[Shade], made: Sequence[Series], notes: list[str], problems: list[str]
) -> None:
    photos, arms, swatches = ([x for x in made if x.kind == kind] for kind in ("photos", "arms", "swatches"))
    # The prefix keeps these apart from the shop's own columns.
    arm_columns = [f"arm_{series.folder.partition('/')[2]}" for series in arms]
    own = [f"lipshade_{name}" for name in ("image", "photo", "swatch", *arm_columns, *_ATTRIBUTES)]

    def rows() -> Iterator[dict[str, object]]:
        for name, lipstick, row in shades:
            shared = [*(x.file(name) for x in swatches + arms), *(getattr(lipstick, key) for key in _ATTRIBUTES)]
            for files in [(series.file(name), series.label) for series in photos] or [("", "")]:
                yield {**row.as_written, **dict(zip(own, [*files, *shared]))}

    header = list(dict.fromkeys([*own, *(key for shade in shades for key in shade.row.as_written)]))
    write_table(output / _LISTINGS[0], rows(), header)
    values = {"shades": shades, "shown": swatches + arms + photos, "notes": notes, "problems": problems}
    write_page(output / _LISTINGS[1], "catalog.html", title=f"{len(shades)} shade{'s' * (len(shades) > 1)}", **values)
