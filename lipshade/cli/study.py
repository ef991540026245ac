"""Make blind sheets or the pages of the three user studies, or score the answers to either."""

import argparse
from pathlib import Path
from statistics import mean

from ..errors import SettingError, import_extra
from . import comparison_options

_METHODS = ["AR", "LAM", "LipAT", "corrected"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    make = actions.add_parser("make", help="write pages/, to hand out, and key.json, to keep")
    make.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    comparison_options.add_sets_and_methods(make, _METHODS)
    make.add_argument("--questions", type=int, default=60, help="on each page, at most (default: 60)")
    blind = actions.add_parser("blind", help="write sheets/ of real and rendered mouths, to hand out, and key.json")
    blind.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    comparison_options.add_unpaired(blind, required=True)
    comparison_options.add_methods(blind, ["corrected"])
    comparison_options.add_results(blind)
    blind.add_argument("--mouths", type=int, default=120, metavar="N", help="at most; half are real (default: 120)")
    blind.add_argument("--seed", type=int, help="default: a new order on every run")
    score = actions.add_parser("score", help="each method's share and Fleiss' kappa, or each blind judge's accuracy")
    score.add_argument("key", type=Path, help="the study's key.json")
    score.add_argument("answers", type=Path, nargs="+", help="files that the pages saved, or judges' lines: 1R 2F ...")


def run(arguments: argparse.Namespace) -> None:
    import_extra("lipshade.evaluation", "eval", "a study")
    {"make": _make, "blind": _blind, "score": _score}[arguments.action](arguments)


def _make(arguments: argparse.Namespace) -> None:
    from ..evaluation import make_studies

    if len(sets := comparison_options.chosen_sets(arguments)) != 1:
        raise SettingError("give either --paired or --weak")
    methods = comparison_options.chosen_methods(arguments)
    make_studies(sets[0], methods, arguments.output, questions=arguments.questions, seed=arguments.seed)
    print(f"wrote pages/ and key.json in {arguments.output}")


def _blind(arguments: argparse.Namespace) -> None:
    from ..evaluation import make_blind_sheets

    (tests,), methods = comparison_options.chosen_sets(arguments), comparison_options.chosen_methods(arguments)
    count = make_blind_sheets(tests, methods, arguments.output, mouths=arguments.mouths, seed=arguments.seed)
    print(f"wrote {count} mouths in {arguments.output / 'sheets'}; keep key.json from the judges")


def _score(arguments: argparse.Namespace) -> None:
    from ..evaluation.scoring import is_blind_key, score_study

    if is_blind_key(arguments.key):
        _score_judges(arguments.key, arguments.answers)
        return
    for study, outcome in score_study(arguments.key, arguments.answers).items():
        print(f"{study}: {outcome.raters} raters, Fleiss' kappa {outcome.kappa:.2f}")
        print("\n".join(f"  {share:4.0%}  {method}" for method, share in outcome.shares.items()))


def _score_judges(key: Path, answers: list[Path]) -> None:
    from ..evaluation import score_blind_sheets

    files = {path.resolve(): path for path in answers}.values()
    verdicts = {path: score_blind_sheets(key, path) for path in files}
    for path, verdict in verdicts.items():
        (low, high), count = verdict.interval, verdict.mouths
        print(f"{path}: right on {verdict.accuracy:.1%} of {count} mouths (95% interval {low:.1%} to {high:.1%})")
        for method, numbers in verdict.passed.items():
            listed = f" ({', '.join(map(str, numbers))})" * bool(numbers)
            print(f"  {method}: {len(numbers)} of {verdict.shown[method]} taken for real{listed}")
        if high < 0.5:
            print("  this is below chance: the judge can tell the two apart, and may have swapped R and F")
        if not count <= 3 * verdict.called_real <= 2 * count:
            print(f"  the judge called {verdict.called_real} real, far from half, which pulls the score towards 50%")
    if len(verdicts) > 1:
        print(f"mean of {len(verdicts)} judges: {mean(verdict.accuracy for verdict in verdicts.values()):.1%}")
