"""LipAT's three user studies (supplement, section 7), as static pages and a separate answer key."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations, cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .._util.arrays import Array, from_unit, to_unit
from .._util.files import PathLike, atomic_write
from ..errors import LipshadeError, SettingError, whole_number
from ..face.face import Face
from ..face.lips.exposure import head_affine
from ..lipstick import FINISHES, Lipstick
from ..pages import write_page
from ..photos.photo import Photo, transform
from ..swatches.swatch import swatch
from .balance import balanced_orders
from .methods import Method, Results, result_of
from .testsets import TestSet, Trial
from .trials import trials

FORMAT_VERSION = 1
REAL = "(real)"
_SIZE = (384, 384)
_ZOOM = 2.6  # of the page's close-up
# Each study's instruction, and the caption of the picture that is given beside the choices.
STUDIES = {
    "realism": ("In each pair, pick the picture whose lipstick looks more real.", ""),
    "finish": ("In each pair, pick the glossy lipstick. These drawings show a gloss and a matte.", "Without lipstick"),
    "accuracy": ("Pick the picture whose lipstick is most like the one in the reference.", "Reference"),
}


class Portrait(NamedTuple):
    pixels: Array
    """384 x 384 x 3, in 8-bit sRGB."""
    mouth: list[int]
    """Where the page zooms in, in per cent of the width and the height."""


class Question(NamedTuple):
    case: str
    given: Portrait | None
    choices: list[Portrait]
    methods: list[str]
    """Which method made each choice."""
    correct: int | None = None


def make_studies(
    tests: TestSet, methods: Mapping[str, Method], folder: PathLike, *, questions: int = 60, seed: int = 0
) -> None:
    """Writes pages/STUDY.html, to hand out, and key.json, to keep. `tests` must be paired or weakly paired."""
    folder, rng = Path(folder), np.random.default_rng(whole_number("seed", seed, 0))
    refuse_replacing_a_key(folder)
    if tests.kind == "unpaired" or len(methods) < 2 or any(isinstance(x, Results) for x in methods.values()):
        raise SettingError("the studies need a paired or weakly paired set, and two or more methods that run here")
    chosen = rng.permutation(len(tests.cases))[: whole_number("questions", questions, 2, 1000)]
    asked: dict[str, list[Question]] = {study: [] for study in STUDIES}
    for study, question in _questions(replace(tests, cases=[tests.cases[n] for n in chosen]), methods, rng):
        asked[study].append(question)
    key = {}
    for study, (instruction, given) in STUDIES.items():
        if not (items := _shuffled(rng, asked[study])):
            raise LipshadeError("the studies need photos of at least two people whose lips show")
        # Answers name the page that they came from, without giving away what is on it.
        page = hashlib.sha256(b"".join(item.choices[0].pixels.tobytes() for item in items)).hexdigest()[:16]
        answers = [{"case": item.case, "methods": item.methods, "correct": item.correct} for item in items]
        key[study] = {"page": page, "questions": answers}
        values = {"instruction": instruction, "given": given, "guide": _guide() if study == "finish" else {}}
        header = {"format_version": FORMAT_VERSION, "study": study, "page": page}
        write_page(
            folder / f"pages/{study}.html",
            "study.html",
            title="Lipstick study",
            questions=items,
            header=header,
            zoom=_ZOOM,
            **values,
        )
    with atomic_write(folder / "key.json") as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION, "studies": key}, indent=1).encode())


def refuse_replacing_a_key(folder: Path) -> None:
    if (folder / "key.json").exists():
        raise LipshadeError(f"{str(folder)!r} holds a study, whose answers need its key; choose another folder")


def _questions(tests: TestSet, methods: Mapping[str, Method], rng: Generator) -> Iterator[tuple[str, Question]]:
    """Methods, and pairs of them, take turns."""
    pairs = list(combinations([REAL, *methods], 2))
    rivals, turns = cycle(pairs[n] for n in rng.permutation(len(pairs))), cycle(methods)
    other: tuple[str, Trial] | None = None

    def shown(name: str, trial: Trial, lipstick: Lipstick) -> Portrait:
        if name == REAL and trial.truth:
            return _portrait(trial.face, trial.truth)
        return _portrait(trial.face, result_of(name, methods[name], "a case", trial.face, lipstick))

    for case, trial in trials(tests, []):
        pair, name = list(next(rivals)), next(turns)
        yield "realism", Question(case.name, None, [shown(x, trial, trial.lipstick) for x in pair], pair)
        finishes = [replace(trial.lipstick, roughness=FINISHES[x]["roughness"], coat=0) for x in ("gloss", "matte")]
        bare = _portrait(trial.face, trial.face._photo)
        yield "finish", Question(case.name, bare, [shown(name, trial, x) for x in finishes], [name, name], correct=0)
        if other and other[0] != case.person:
            copies = [shown(x, other[1], trial.lipstick) for x in methods]
            yield "accuracy", Question(case.name, shown(REAL, trial, trial.lipstick), copies, list(methods))
        other = case.person, trial


def _portrait(face: Face, picture: Photo) -> Portrait:
    affine = head_affine(face.landmarks, _SIZE, 1.15)
    mouth = transform(np.reshape(face.box, (2, 2)), affine).mean(0) / _SIZE
    # Zooming about this point, and not the mouth itself, brings the mouth to the middle.
    origin = (_ZOOM * mouth - 0.5) / (_ZOOM - 1)
    return Portrait(picture.view(affine, _SIZE), np.rint(100 * origin.clip(0, 1)).astype(int).tolist())


def _shuffled(rng: Generator, questions: list[Question]) -> list[Question]:
    """In a random order, with their choices in a balanced one."""
    kinds = [[(method, n == x.correct) for n, method in enumerate(x.methods)] for x in questions]
    orders = balanced_orders(kinds, rng)
    return [_reordered(questions[n], orders[n]) for n in rng.permutation(len(questions))]


def _reordered(question: Question, order: list[int]) -> Question:
    return question._replace(
        choices=[question.choices[n] for n in order],
        methods=[question.methods[n] for n in order],
        correct=None if question.correct is None else order.index(question.correct),
    )


def _guide() -> dict[str, Array]:
    drawn = {name: to_unit(swatch(Lipstick("#a81a2c", name), "lips", 256)) for name in ("gloss", "matte")}
    return {name: from_unit(1 + (x[..., :3] - 1) * x[..., 3:]) for name, x in drawn.items()}
