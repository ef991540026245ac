import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import needs
from hypothesis import given
from hypothesis import strategies as st

from lipshade import LipshadeError
from lipshade.cli import main

needs("timm", "eval")

from lipshade.baselines import BASELINES  # noqa: E402
from lipshade.evaluation import make_studies, paired_set, score_study  # noqa: E402
from lipshade.evaluation.balance import balanced_orders  # noqa: E402


@pytest.fixture(scope="module")
def study(folders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    command = ["study", "make", "--paired", str(folders), "--methods", "Overlay", "corrected", "-o", str(folder)]
    assert (main(command), main(command)) == (0, 1)  # a key is never replaced
    return folder


def test_the_pages_name_no_method_or_person(study):
    for name in "realism", "finish", "accuracy":
        page = (study / f"pages/{name}.html").read_text(encoding="utf-8")
        assert "Question 1" in page
        assert not any(word in page for word in ("Overlay", "corrected", "(real)", "hopper", "collins"))


def test_always_picking_the_first_picture_is_right_half_the_time(folders, tmp_path):
    tests = paired_set(folders)
    twice = replace(tests, cases=[case for case in tests.cases if "wall" not in case.name] * 2)
    make_studies(twice, {name: BASELINES[name] for name in ("Overlay", "AR")}, tmp_path)
    finish = json.loads((tmp_path / "key.json").read_text())["studies"]["finish"]
    sheet = {"format_version": 1, "study": "finish", "page": finish["page"], "answers": [0] * 4}
    (tmp_path / "lazy.json").write_text(json.dumps(sheet))
    assert score_study(tmp_path / "key.json", [tmp_path / "lazy.json"])["finish"].shares == {"Overlay": 0.5, "AR": 0.5}


@given(st.lists(st.sampled_from(["ab", "ac", "bc", "abcd"]), max_size=40), st.integers(0, 99))
def test_each_choice_has_each_place_equally_often(questions, seed):
    orders = balanced_orders(questions, np.random.default_rng(seed))
    shown = ["".join(choices[n] for n in order) for choices, order in zip(questions, orders)]
    assert ["".join(sorted(choices)) for choices in shown] == questions
    for kind in set(questions):
        counts = [sum(x[place] == kind[0] for x in shown if set(x) == set(kind)) for place in range(len(kind))]
        assert max(counts) - min(counts) <= 1


@given(st.integers(1, 30), st.integers(2, 5), st.integers(0, 99))
def test_the_right_answer_is_on_each_side_equally_often(count, methods, seed):
    questions = [[(n % methods, True), (n % methods, False)] for n in range(count)]
    first = sum(order[0] == 0 for order in balanced_orders(questions, np.random.default_rng(seed)))
    assert abs(2 * first - count) <= 1


def test_a_key_and_answers_as_release_ba38e61_wrote_them_still_score(capsys):
    folder = Path(__file__).parent / "released_study"
    answers = sorted(folder.glob("*-answers.json"))
    # The rater picked the first picture every time, so the shares can be read off the key.
    assert {study: outcome.shares for study, outcome in score_study(folder / "key.json", answers).items()} == {
        "realism": {"(real)": 1, "Overlay": 0, "corrected": 1},
        "finish": {"Overlay": 1, "corrected": 0},
        "accuracy": {"Overlay": 1, "corrected": 0},
    }
    assert main(["study", "score", str(folder / "key.json"), *map(str, answers)]) == 0
    assert "100%  (real)" in capsys.readouterr().out


def test_kappa_and_shares_of_a_table_worked_by_hand(tmp_path):
    def written(name, **content):
        (tmp_path / name).write_text(json.dumps({"format_version": 1, **content}))
        return tmp_path / name

    questions = [{"methods": list(order), "correct": None} for order in ("ab", "ba", "ab")]
    key = written("key", studies={"realism": {"page": "p", "questions": questions}})
    sheets = [
        written(f"{n}", study="realism", page="p", answers=picks) for n, picks in enumerate([[0, 1, 0], [0, 1, 1]])
    ]
    outcome = score_study(key, sheets)["realism"]
    # Two of three questions agree, and chance would give a half (Fleiss 1971).
    assert outcome.kappa == pytest.approx((2 / 3 - 0.5) / 0.5)
    assert outcome.shares == pytest.approx({"a": 5 / 6, "b": 1 / 6})
    for content, message in (
        ({"page": "q", "answers": [0] * 3}, "not the key"),
        ({"page": "p", "answers": [0, 2, 0]}, "one choice"),
    ):
        with pytest.raises(LipshadeError, match=message):
            score_study(key, [written("bad", study="realism", **content)])
