"""Starting native libraries that would otherwise log to the terminal, or abort."""

import atexit
import importlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType

_lock = threading.RLock()


@contextmanager
def silenced() -> Iterator[None]:
    """Drops what is written straight to descriptor 2, which no log level stops."""
    with _lock, ExitStack() as stack:
        with suppress(OSError, AttributeError):  # a windowed program has no stderr
            sys.stderr.flush()
            stack.callback(os.close, kept := os.dup(2))
            stack.callback(os.dup2, kept, 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield


def was_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C while a native module loads comes out as some other error, with the real one behind it."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def import_drjit() -> ModuleType:
    """Dr.Jit aborts on import unless it can make ~/.drjit, so without a usable home it is lent a temporary one."""
    with silenced(), ExitStack() as stack:
        if "drjit" not in sys.modules and os.name == "posix" and not _has_cache():
            home = os.environ.get("HOME")
            stack.callback(lambda: os.environ.pop("HOME") if home is None else os.environ.update(HOME=home))
            os.environ["HOME"] = tempfile.mkdtemp(prefix="lipshade-")
            atexit.register(shutil.rmtree, os.environ["HOME"], ignore_errors=True)
        return importlib.import_module("drjit")


def _has_cache() -> bool:
    with suppress(KeyError, OSError):
        (cache := Path(os.environ["HOME"] + "/.drjit")).mkdir(0o700, exist_ok=True)
        # On a full disk it would leave cut files there, and warn of them on every later run.
        return os.access(cache, os.W_OK) and shutil.disk_usage(cache).free > 20_000_000
    return False
