"""The results of the user studies, from the files that their pages save."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._util import versioned
from .._util.files import PathLike, read_bytes
from ..errors import LipshadeError
from .raters import one_file_per_rater
from .studies import FORMAT_VERSION


class Outcome(NamedTuple):
    raters: int
    shares: dict[str, float]
    """For each method: how often it was picked when shown, or in the finish study how often its gloss was."""
    kappa: float
    """Fleiss' agreement. NaN for one rater, or if all gave one answer throughout."""


def score_study(key: PathLike, answers: Sequence[PathLike]) -> dict[str, Outcome]:
    """Each file of `answers` is one rater's, for one of the studies in `key`."""
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    studies, ratings = read_study_file(Path(key), "studies")["studies"], defaultdict(list)
    for path in one_file_per_rater(answers):
        sheet = read_study_file(path, "answers")
        if (study := studies.get(str(sheet.get("study")))) is None or sheet.get("page") != study["page"]:
            raise LipshadeError(f"{str(path)!r} answers a page that {str(key)!r} is not the key of")
        picks, questions = sheet["answers"], study["questions"]
        complete = isinstance(picks, list) and len(picks) == len(questions)
        if not complete or any(
            type(pick) is not int or not 0 <= pick < len(q["methods"]) for pick, q in zip(picks, questions)
        ):
            raise LipshadeError(f"{str(path)!r} does not hold one choice for each of the {len(questions)} questions")
        ratings[sheet["study"]].append(picks)
    outcomes = {}
    for name, rows in ratings.items():
        wins = defaultdict(list)
        for question, picks in zip(studies[name]["questions"], np.transpose(rows)):
            for place, method in enumerate(question["methods"]):
                if question["correct"] in (None, place):
                    wins[method].append(np.mean(picks == place))
        with np.errstate(invalid="ignore", divide="ignore"):
            kappa = float(fleiss_kappa(aggregate_raters(np.transpose(rows))[0]))
        outcomes[name] = Outcome(len(rows), {method: float(np.mean(x)) for method, x in sorted(wins.items())}, kappa)
    return outcomes


def read_study_file(path: Path, needed: str) -> dict[str, Any]:
    """A key or a page's answers, which must have the field `needed`."""
    content = _parsed(path)
    if not isinstance(content, dict) or needed not in content or content.get("format_version") != FORMAT_VERSION:
        raise LipshadeError(f"{str(path)!r} holds no {needed} of format {FORMAT_VERSION}")
    return content


def is_blind_key(path: Path) -> bool:
    return isinstance(content := _parsed(path), dict) and "mouths" in content


def _parsed(path: Path) -> Any:
    return versioned.parse(read_bytes(path), f"file {str(path)!r}")
