"""Where a long job's tasks run: on local threads, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from ..errors import LipshadeError, import_extra, whole_number


class Workers(NamedTuple):
    submit: Callable[..., Any]
    """Takes a function and its arguments, and returns a future. An argument that is a future arrives as its result."""
    wait: Callable[..., Any]
    threads: int

    def finished[Label](self, tasks: Iterable[tuple[Label, Any]]) -> Iterator[tuple[Label, Any]]:
        """Results as they come. `tasks` gives labels and futures, and is drawn on only as workers fall free."""
        pending: dict[Any, Label] = {}
        supply = iter(tasks)
        while True:
            pending |= {future: label for label, future in islice(supply, 2 * self.threads + 1 - len(pending))}
            if not pending:
                return
            for future in self.wait(list(pending), return_when="FIRST_COMPLETED").done:
                yield pending.pop(future), future.result()


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_workers(scheduler: str | None, threads: int | None = None) -> Iterator[Workers]:
    if scheduler is None:
        pool = futures.ThreadPoolExecutor(
            count := cores() if threads is None else whole_number("workers", threads, 1, 1024)
        )
        try:
            yield Workers(lambda *call: pool.submit(_resolved, *call), futures.wait, count)
        finally:
            pool.shutdown(cancel_futures=True)
        return
    distributed = import_extra("distributed", "cluster", "a scheduler")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LipshadeError(f"cannot reach a Dask scheduler at {scheduler!r}; check its address") from error
    with client, client.as_current():
        try:
            count = max(sum(client.nthreads().values()), 4)
            yield Workers(lambda *call: client.submit(*call, pure=False), distributed.wait, count)
        except distributed.KilledWorker as error:
            raise LipshadeError("a task killed several workers, perhaps by its memory; what is done is kept") from error


def _resolved(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*(x.result() if isinstance(x, futures.Future) else x for x in arguments))
