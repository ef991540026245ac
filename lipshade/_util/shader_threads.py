"""Sharing the cores between Dr.Jit and a job's own threads."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from lipshade_kernels.native import drjit_lock

from .workers import cores


@contextmanager
def shader_on_half_the_cores() -> Iterator[None]:
    """If Dr.Jit is loaded. Its threads spin between kernels, which would take that time from the job's other work."""
    drjit, half = sys.modules.get("drjit"), max(cores() // 2, 1)
    with ExitStack() as stack:
        if drjit and hasattr(drjit, "set_thread_count") and drjit.thread_count() > half:
            stack.callback(_set_thread_count, drjit, drjit.thread_count())
            _set_thread_count(drjit, half)
        yield


def _set_thread_count(drjit: Any, count: int) -> None:
    with drjit_lock:
        drjit.set_thread_count(count)
