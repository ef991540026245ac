"""Keeps forked children working. A child inherits every lock and thread pool, but only the thread that forked."""

import logging  # noqa: F401  (so that its hook takes its lock only after ours has waited for imports, which need it)
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

Pause = Callable[[], AbstractContextManager[object]]

_PATIENCE = 500  # tries, 20 ms apart
_locks: list[AbstractContextManager[bool]] = []
_pauses: list[Pause] = []
_forking = threading.local()
_one_fork = threading.RLock()


def lock() -> AbstractContextManager[bool]:
    """A reentrant lock for a module, which no other thread holds during a fork. Take no second one inside it."""
    _locks.append(made := threading.RLock())
    return made


def around_forks(pause: Pause) -> Pause:
    """`pause()` is entered before every fork, once the locks are held, and is left in both processes."""
    _pauses.append(pause)
    return pause


def in_children(repair: Callable[[], None]) -> Callable[[], None]:
    """`repair()` is called in every forked child."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=repair)
    return repair


def _before() -> None:
    for patience in reversed(range(_PATIENCE)):
        _forking.stack = stack = ExitStack()
        stack.enter_context(_one_fork)
        known = len(_locks), len(_pauses)
        for held in _locks:
            stack.enter_context(held)
        for pause in _pauses:
            stack.enter_context(pause())
        if not patience or (known == (len(_locks), len(_pauses)) and not _importing()):
            return
        stack.close()
        time.sleep(0.02)


def _importing() -> bool:
    """Whether lipshade is importing in another thread. A child that needed that module would wait for ever."""
    for thread, top in sys._current_frames().items():
        if thread != threading.get_ident():
            modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(top)]
            if "importlib._bootstrap" in modules and any(name.startswith("lipshade") for name in modules):
                return True
    return False


def _after() -> None:
    _forking.stack.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_after, after_in_child=_after)
