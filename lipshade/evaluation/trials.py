"""Going through a test set, past the photos that cannot be used."""

from collections.abc import Callable, Iterator

from tqdm import tqdm

from ..errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError
from .testsets import Case, TestSet, Trial


def attempt[Loaded](load: Callable[[], Loaded], name: str, skipped: list[str]) -> Loaded | None:
    try:
        return load()
    except (NoFaceError, LipsHiddenError, PhotoError) as error:
        skipped.append(f"{name}: {error}")
        tqdm.write(f"skipped {skipped[-1]}")
        return None


def trials(tests: TestSet, skipped: list[str]) -> Iterator[tuple[Case, Trial]]:
    """What is left out is left out for every method, and named in `skipped`."""
    before = len(skipped)
    for case in tqdm(tests.cases, tests.kind, disable=None):
        if trial := attempt(case.load, f"{tests.kind}/{case.name}", skipped):
            yield case, trial
    if len(skipped) - before == len(tests.cases):
        raise LipshadeError(f"no photo of the {tests.kind} set shows lips")
