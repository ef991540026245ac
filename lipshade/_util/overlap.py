"""Two steps of one job at once. Only long native calls go to a second thread, so the two seldom both want the GIL."""

import _thread
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from .workers import cores


class _Waiting(threading.local):
    work: Callable[[], None] | None = None
    """What this thread is to do during its next `long_call`."""


_waiting = _Waiting()


def aside[First](call: Callable[[], First]) -> Callable[[], First]:
    """Starts `call` on a thread of its own, and returns a function that waits for the result.

    If the thread has not begun by then, as on a busy machine, that function makes the call itself.
    """
    outcome: Future[First] = Future()
    if cores() > 1:
        # A `threading.Thread` would wait for its start, and a pool would leave a thread in the user's process.
        with suppress(RuntimeError):  # no thread starts past the system's limit, or while Python shuts down
            _thread.start_new_thread(_settle, (outcome, call))
    return partial(_result, outcome, call)


def overlapped[First, Second](first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """The results of both. This thread runs `second` while `first` is in a `long_call`, or else after `first`."""
    outcome: Future[Second] = Future()
    _waiting.work = partial(_settle, outcome, second)
    try:
        result = first()
    finally:
        _waiting.work = None
    return result, _result(outcome, second)


def at_once[First, Second](native: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """The results of both. All of `native` is one `long_call`."""
    return overlapped(partial(long_call, native), second)


def long_call[First](call: Callable[[], First]) -> First:
    """Makes a call that lets go of the GIL: aside, if this thread has something `overlapped` to do meanwhile."""
    work, _waiting.work = _waiting.work, None
    if not work:
        return call()
    wait = aside(call)
    try:
        work()
    finally:
        result = wait()  # also after Ctrl-C, since a native call that outlives Python can abort the process
    return result


def _settle[First](outcome: "Future[First]", call: Callable[[], First]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)


def _result[First](outcome: "Future[First]", call: Callable[[], First]) -> First:
    return call() if outcome.cancel() else outcome.result()
