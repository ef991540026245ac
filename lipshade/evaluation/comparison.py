"""Every method on every case. Only each picture's scores and pooled features are kept, never the picture."""

import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from .._util.arrays import Array
from ..baselines import RECONSTRUCTIONS
from ..errors import SettingError
from ..face.correction import corrected_program
from ..face.face import Face
from ..lipstick import FINISHES, Lipstick
from .distances import Estimate, bootstrap, frechet_distance, kernel_distance
from .inception import DEFAULT_LAYER, Inception, Pooled
from .lineup import scattered
from .methods import Method, Results, default_methods, result_of
from .metrics import Masks, Views, highlight_errors, likeness, paired_errors
from .probe import Probe
from .testsets import Case, TestSet, Trial
from .trials import attempt, trials

_SHOWN = 12  # cases of each set in the report
_DISTANCES = {
    "FID": ("whole", frechet_distance),
    "Masked-FID": ("masked", frechet_distance),
    "Patch-FID": ("patch", frechet_distance),
    "Patch-KID": ("patch", kernel_distance),
}
_GLOSS, _MATTE = (FINISHES[name]["roughness"] for name in ("gloss", "matte"))


class Figure(NamedTuple):
    part: str
    """A test set's kind, "finish" for the diversity of finishes, or "time"."""
    method: str
    metric: str
    group: str
    """Empty for everyone."""
    estimate: Estimate


class Shown(NamedTuple):
    case: str
    lipstick: Lipstick
    mouths: dict[str, Array]


@dataclass
class Comparison:
    sets: Sequence[TestSet]
    methods: list[str]
    layer: str
    figures: list[Figure] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    wearers: int = 0
    probed: bool = False
    """Whether the probe was asked for. With too few people it still gives no figure."""
    reconstructed: list[str] = field(default_factory=list)
    """The methods that are lipshade's own versions of other people's."""


def compare(
    sets: Sequence[TestSet],
    methods: Mapping[str, Method] | None = None,
    *,
    layer: str = DEFAULT_LAYER,
    diversity: int = 32,
    probe: bool = True,
) -> Comparison:
    """Scores every method on every set, for `write_report`. `methods` maps names to functions of `(face, attrs)`.

    The diversity of finishes is measured on `diversity` cases, spread over the last set. With `probe`, an unpaired set
    of at least 30 wearers and 30 bare people also gets the figure "Probe": how often a linear classifier tells a
    method's mouths from the wearers', where 0.5 is chance.
    """
    if not sets or len({tests.kind for tests in sets}) < len(sets):
        raise SettingError("give one to three test sets, each of another kind")
    run = _Run(sets, default_methods() if methods is None else methods, layer, probe)
    for tests in sets:
        run.score(tests, diversity if tests is sets[-1] else 0)
    run.result.figures = list(run.figures())
    return run.result


def _spread(cases: list[Case], count: int) -> set[str]:
    """The same few on every run, from all over the set."""
    return set(scattered(case.name for case in cases)[:count])


class _Run:
    def __init__(self, sets: Sequence[TestSet], methods: Mapping[str, Method], layer: str, probe: bool) -> None:
        self.methods, self.result, self.inception = methods, Comparison(sets, list(methods), layer), Inception(layer)
        self.scores: dict[tuple[str, str, str], list[tuple[Case, float]]] = defaultdict(list)
        self.features: dict[tuple[str, str], list[tuple[str, Pooled]]] = defaultdict(list)
        self.probes = {tests.kind: Probe(tests, methods) for tests in sets if probe and tests.kind == "unpaired"}
        self.result.probed = bool(self.probes)
        self.result.reconstructed = [name for name, method in methods.items() if method in RECONSTRUCTIONS]

    def score(self, tests: TestSet, diversity: int) -> None:
        probe = self.probes.get(tests.kind)
        for file in tqdm(tests.wearers, "wearers", disable=None) if tests.wearers else ():
            if face := attempt(partial(Face.from_image, file), str(file), self.result.skipped):
                pooled = self.inception(Views(face, face._photo).head, Masks(face, face.matte).head)
                self.features["real", ""].append((str(file), pooled))
                self.result.wearers += 1
                if probe:
                    probe.add_wearer(file, face)
        shown, varied = _spread(tests.cases, _SHOWN), _spread(tests.cases, diversity)
        previous: dict[tuple[int, float], dict[str, Array]] = {}
        for case, trial in trials(tests, self.result.skipped):
            masks = Masks(trial.face, trial.face.matte if trial.mask is None else trial.mask)
            mouths = self._score_case(tests.kind, case, trial, masks)
            if probe:
                probe.add_case(case, trial.face)
            if trial.truth:
                previous = self._score_highlights(tests.kind, case, trial, masks, mouths, previous)
            if case.name in shown:
                labelled = {name or "truth": mouth for name, mouth in mouths.items()}
                photo = Views(trial.face, trial.face._photo).mouth
                self.result.shown.append(
                    Shown(f"{tests.kind}/{case.name}", trial.lipstick, {"photo": photo} | labelled)
                )
            if case.name in varied:
                self._score_finishes(case, trial, masks)

    def _score_case(self, kind: str, case: Case, trial: Trial, masks: Masks) -> dict[str, Array]:
        """Returns each method's mouth, and the truth's under an empty name."""
        face = trial.face
        mouths = {"": Views(face, trial.truth).mouth} if trial.truth else {}
        _ = corrected_program(face)  # once per face, so not counted against whichever method comes first
        for name, method in self.methods.items():
            start = time.perf_counter()
            made = result_of(name, method, f"{kind}/{case.name}", face, trial.lipstick)
            if not isinstance(method, Results):
                self._add("time", name, case, {"ms": 1e3 * (time.perf_counter() - start)})
            views = Views(face, made)
            mouths[name] = views.mouth
            if trial.truth:
                self._add(kind, name, case, paired_errors(views.mouth, mouths[""], masks.mouth))
            else:
                self.features["made", name].append((case.name, self.inception(views.head, masks.head)))
        return mouths

    def _score_highlights(
        self,
        kind: str,
        case: Case,
        trial: Trial,
        masks: Masks,
        mouths: dict[str, Array],
        previous: dict[tuple[int, float], dict[str, Array]],
    ) -> dict[tuple[int, float], dict[str, Array]]:
        """Scores highlights once neighbouring cases have shown one photo and shade in both gloss and matte.

        `previous` holds the mouths that still wait for their other finish. Its next value is returned.
        """
        scene = zlib.crc32(trial.face.landmarks.tobytes() + repr(trial.lipstick.color).encode())
        seen = {key: value for key, value in previous.items() if key[0] == scene}
        seen[scene, trial.lipstick.roughness] = mouths
        if (scene, _GLOSS) not in seen or (scene, _MATTE) not in seen:
            return seen
        gloss, matte = seen[scene, _GLOSS], seen[scene, _MATTE]
        for name in self.methods:
            self._add(
                kind, name, case, highlight_errors((gloss[name], matte[name]), (gloss[""], matte[""]), masks.mouth)
            )
        return {}

    def _score_finishes(self, case: Case, trial: Trial, masks: Masks) -> None:
        """The paper's Table 2: how unlike each other a method's gloss and matte are."""
        lipsticks = [replace(trial.lipstick, roughness=roughness) for roughness in (_GLOSS, _MATTE)]
        for name, method in self.methods.items():
            if not isinstance(method, Results):
                gloss, matte = (Views(trial.face, result_of(name, method, case.name, trial.face, x)) for x in lipsticks)
                self._add("finish", name, case, likeness(gloss.mouth, matte.mouth))
                for finish, views in ("gloss", gloss), ("matte", matte):
                    self.features[finish, name].append((case.person, self.inception(views.head, masks.head)))

    def _add(self, part: str, method: str, case: Case, scores: Mapping[str, float]) -> None:
        for metric, value in scores.items():
            self.scores[part, method, metric].append((case, value))

    def figures(self) -> Iterator[Figure]:
        for (part, method, metric), scores in self.scores.items():
            statistic: Any = np.median if metric in ("ms", "Strength") else np.mean
            for group in ["", *sorted({case.group for case, _ in scores if metric == "ΔE00"} - {""})]:
                cases, values = zip(*(score for score in scores if group in ("", score[0].group)))
                sample = np.array(values), np.array([case.person for case in cases])
                yield Figure(part, method, metric, group, bootstrap(statistic, sample))
        for method in tqdm(self.methods, "intervals", disable=None):
            if (made := self.features["made", method]) or self.features["real", ""]:
                for metric in _DISTANCES:
                    yield Figure("unpaired", method, metric, "", _distance(metric, made, self.features["real", ""]))
            if len(gloss := self.features["gloss", method]) > 1:
                for metric in "FID", "Patch-FID":
                    yield Figure(
                        "finish", method, metric, "", _distance(metric, gloss, self.features["matte", method], True)
                    )
        for part, probe in self.probes.items():
            yield from (Figure(part, method, "Probe", "", estimate) for method, estimate in probe.estimates())


def _distance(metric: str, a: list[tuple[str, Pooled]], b: list[tuple[str, Pooled]], twins: bool = False) -> Estimate:
    """If `twins`, the two sets show the same faces in the same order, and are resampled together."""
    pooling, distance = _DISTANCES[metric]
    features = [np.array([getattr(pooled, pooling) for _, pooled in items]) for items in (a, b)]
    owners = [np.array([owner for owner, _ in items]) for items in (a, b)]
    if twins:
        return bootstrap(lambda both: distance(both[:, 0], both[:, 1]), (np.stack(features, 1), owners[0]))
    return bootstrap(distance, *zip(features, owners))
