"""Slow work on the CPU, shared among forked processes."""

import multiprocessing
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from ...errors import LipshadeError, SettingError


def forked_map[Item, Result](work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterable[Result]:
    """`map`, in order, by that many processes, or by this one if 0. Only the results need to be picklable."""
    if not workers:
        return map(work, items)
    if "fork" not in multiprocessing.get_all_start_methods():
        raise SettingError("--workers needs a system that can fork; leave it out")
    from torch.utils.data import DataLoader  # crops and labels need no torch otherwise

    def attempt(item: Any) -> Any:
        # Returned, since the loader would raise it again with the worker's traceback in its message.
        try:
            return work(item)
        except LipshadeError as error:
            return error

    loader = DataLoader(cast(Any, items), None, collate_fn=attempt, num_workers=workers, multiprocessing_context="fork")
    return map(_unless_an_error, loader)


def _unless_an_error(result: Any) -> Any:
    if isinstance(result, LipshadeError):
        raise result
    return result
