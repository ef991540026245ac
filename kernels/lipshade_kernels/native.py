"""Starting native libraries that would otherwise log to the terminal, or abort."""

import atexit
import importlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO, cast

from . import forking

_CACHE = "DRJIT_CACHE_DIR"
_starting = forking.lock()
drjit_lock = forking.lock()
"""Held for all work with Dr.Jit, up to the reading of its results.

Frozen functions keep state of their own, and a fork must not come in the middle of a launch.
"""


class _WithoutDrJit:
    """A stream that drops Dr.Jit's log, which comes from a thread of its own, and passes on everything else."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._logging_thread = stream, 0

    def write(self, text: str) -> int:
        if text.startswith(("jit_", "jitc_")):
            self._logging_thread = threading.get_ident()
        elif text == "\n" and self._logging_thread == threading.get_ident():
            self._logging_thread = 0
        else:
            return self._stream.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def without_line(noise: bytes) -> Iterator[None]:
    """Takes one line out of what is written to descriptor 2. All threads share it, so the rest is passed on."""
    with _starting, ExitStack() as stack:
        with suppress(OSError):  # it may be closed
            kept, (source, sink) = os.dup(2), os.pipe()
            relay = threading.Thread(target=_relay, args=(source, kept, noise), daemon=True)
            with suppress(RuntimeError):  # no thread starts once the interpreter is shutting down
                relay.start()
                stack.callback(relay.join, 0.5)  # a process started meanwhile keeps the pipe open
                stack.callback(os.close, sink)
                stack.callback(os.dup2, kept, 2)
                os.dup2(sink, 2)
        yield


def _relay(source: int, target: int, noise: bytes) -> None:
    with suppress(OSError), os.fdopen(source, "rb") as lines, os.fdopen(target, "wb", buffering=0) as stderr:
        for line in lines:
            stderr.write(line.replace(noise + os.linesep.encode(), b""))


def was_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C while a native module loads comes out as some other error, with the real one behind it."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def import_drjit() -> ModuleType:
    """Quietly. Where its cache of kernels cannot be written, it is lent a temporary one."""
    with _starting, ExitStack() as stack:
        if "drjit" not in sys.modules and sys.stderr is not None:  # a windowed program has none
            stack.enter_context(redirect_stderr(cast(TextIO, _WithoutDrJit(sys.stderr))))
        if "drjit" not in sys.modules and os.name == "posix" and not (os.environ.get(_CACHE) or _has_cache()):
            stack.callback(os.environ.pop, _CACHE)
            os.environ[_CACHE] = tempfile.mkdtemp(prefix="lipshade-")
            atexit.register(_remove, os.environ[_CACHE], os.getpid())
        return importlib.import_module("drjit")


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child runs its parent's exit handlers too
        shutil.rmtree(folder, ignore_errors=True)


def _has_cache() -> bool:
    with suppress(KeyError, OSError):
        (cache := Path(os.environ["HOME"] + "/.drjit")).mkdir(0o700, exist_ok=True)
        # On a full disk it would leave cut files there, and warn of them on every later run.
        return os.access(cache, os.W_OK) and shutil.disk_usage(cache).free > 20_000_000
    return False
