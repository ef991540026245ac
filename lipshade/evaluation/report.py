"""A comparison as tables: in CSV, in Markdown, and in an HTML page that also shows the mouths."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._util.files import PathLike, atomic_write
from ..catalogs.tables import write_table
from ..pages import write_page
from .comparison import Comparison, Figure
from .distances import Estimate
from .probe import MIN_COUPLES

_TITLES = {
    "paired": "Paired: against the truth",
    "weak": "Weakly paired: against the wearer's photo",
    "unpaired": "Unpaired: against real wearers",
    "finish": "Finish diversity: a method's gloss against its matte",
    "time": "Time",
}
_HIGHER_IS_BETTER = ("SSIM", "PSNR", "Placement")


class Table(NamedTuple):
    title: str
    note: str
    rows: list[list[str]]
    """The first is the header."""


def write_report(comparison: Comparison, folder: PathLike) -> None:
    """Writes table.csv, table.md and report.html."""
    folder, tables = Path(folder), list(tables_of(comparison))
    rendered = {tests.kind for tests in comparison.sets if tests.rendered}
    rows = [
        dict(zip(Figure._fields, figure[:-1]))
        | figure.estimate._asdict()
        | {"favours_lipshade": int(figure.part in rendered or figure.metric == "Probe")}
        | {"reconstructed": int(figure.method in comparison.reconstructed)}
        for figure in comparison.figures
    ]
    write_table(folder / "table.csv", rows)
    with atomic_write(folder / "table.md") as file:
        file.write("\n".join(map(markdown, tables)).encode("utf-8", "replace"))
    page = {"title": "Lipstick try-on, compared", "shown": comparison.shown, "skipped": comparison.skipped}
    write_page(folder / "report.html", "report.html", tables=tables, **page)


def tables_of(comparison: Comparison) -> Iterator[Table]:
    for part, title in _TITLES.items():
        figures = [figure for figure in comparison.figures if figure.part == part]
        if overall := {(f.method, _heading(f)): f.estimate for f in figures if not f.group}:
            yield Table(title, _note(comparison, part, figures[0].estimate.cases), _grid(overall))
        if grouped := {(f.method, f"{f.group} ({f.estimate.cases})"): f.estimate for f in figures if f.group}:
            yield Table(f"{title}, by group", "ΔE00 on the lips, with each group's cases in brackets.", _grid(grouped))


def _heading(figure: Figure) -> str:
    if figure.metric in ("Strength", "ms"):
        return figure.metric
    return f"{figure.metric} {'↑' if (figure.metric in _HIGHER_IS_BETTER) != (figure.part == 'finish') else '↓'}"


def _note(comparison: Comparison, part: str, count: int) -> str:
    if part == "time":
        return f"Median for a whole picture, over {count} cases. Each face was analysed and corrected beforehand."
    note = f"{count} cases" + (f" and {comparison.wearers} wearers" if part == "unpaired" else "")
    note += ", with 95% bootstrap intervals."
    if part in ("unpaired", "finish"):
        note += f" Features are from {comparison.layer} of timm's inception_v3.tv_in1k."
    if part == "unpaired" and comparison.probed:
        note += _probe_note(comparison)
    if any(tests.rendered for tests in comparison.sets if tests.kind == part):
        note += (
            f" lipshade made {'the truth' if part == 'paired' else 'the bare photos and attributes'}, which favours it."
        )
    if comparison.reconstructed:
        note += (
            f" Reconstructed by lipshade, not their authors' code or weights: {', '.join(comparison.reconstructed)}."
        )
    return note


def _probe_note(comparison: Comparison) -> str:
    counts = {figure.method: figure.estimate.cases for figure in comparison.figures if figure.metric == "Probe"}
    lacking = "Results made elsewhere get one only if their folder holds probe/."
    if not counts:
        return f" A probe figure needs {MIN_COUPLES} wearers, each matched with a bare person. {lacking}"
    return (
        f" Probe is how often a linear classifier on timm's resnet50.a1_in1k tells {max(counts.values())} of a method's"
        " mouths from as many wearers'; 0.5 is chance. It uses the wearers' lipsticks as lipshade's fit reads them,"
        " which favours lipshade."
    ) + f" {lacking}" * (len(counts) < len(comparison.methods))


def _grid(cells: dict[tuple[str, str], Estimate]) -> list[list[str]]:
    methods, columns = (list(dict.fromkeys(names)) for names in zip(*cells))
    body = [
        [method, *(_cell(cells[method, name]) if (method, name) in cells else "" for name in columns)]
        for method in methods
    ]
    return [["Method", *columns], *body]


def _cell(estimate: Estimate) -> str:
    digits = int(np.clip(2 - np.floor(np.log10(abs(estimate.value) or 1)), 0, 5))
    return f"{estimate.value:.{digits}f}" + (f" ± {estimate.margin:.{digits}f}" if estimate.margin >= 0 else "")


def markdown(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return (
            "| " + " | ".join(re.sub(r"([\\|<>\[\]*_`&])", r"\\\1", " ".join(cell.split())) for cell in cells) + " |\n"
        )

    header, *body = table.rows
    return f"## {table.title}\n\n{table.note}\n\n{line(header)}{'|---' * len(header)}|\n" + "".join(map(line, body))
