"""Which of CUDA, LLVM and NumPy runs the shader."""

import os
from functools import cache

from . import drjit_forks, forking
from .native import import_drjit, was_interrupt

NAMES = ("cuda", "llvm", "numpy")
"""In order of preference."""

_REMEDIES = {
    "cuda": "needs an NVIDIA GPU and its driver",
    "llvm": "needs LLVM 18 or later: apt install libllvm19, brew install llvm, or LLVM's Windows installer",
}
_chosen: str | None = None
# Sending a face to a GPU should cost about as much as two shades on a CPU, and a launch with its wait as much as some
# thousands of pixels. These are estimates, with a wide margin; benchmarks/gpu.py measures where the two break even.
_GPU_FROM_SHADES, _GPU_FROM_LANES = 8, 1 << 18


class BackendError(Exception):
    """The back end that was asked for cannot run here."""


@cache
def problem(name: str) -> str | None:
    """Why the back end cannot run here, or None if it can."""
    if name == "numpy":
        return None
    try:
        dr = import_drjit()
    except Exception as error:
        if was_interrupt(error):
            raise KeyboardInterrupt from error
        return f"needs Dr.Jit, which does not load ({' '.join(str(error).split())})"
    # Making an array on a missing back end kills the process, so ask first.
    if not dr.has_backend(getattr(dr.JitBackend, name.upper())):
        return _REMEDIES[name]
    return "does not survive a fork; start workers with 'spawn'" if name == "cuda" and drjit_forks.inherited else None


forking.in_children(problem.cache_clear)


def _resolve(name: str) -> str:
    if name == "auto":
        return next(name for name in NAMES if problem(name) is None)
    if name not in NAMES:
        raise BackendError(f"unknown back end {name!r}; choose from auto, {', '.join(NAMES)}")
    if reason := problem(name):
        raise BackendError(f"the {name} back end {reason}")
    return name


def choose(name: str) -> None:
    global _chosen
    _resolve(name)
    _chosen = name


def _asked() -> str:
    return _chosen or os.environ.get("LIPSHADE_BACKEND", "").strip().lower() or "auto"


def current() -> str:
    """The back end given to `choose`, else the one in LIPSHADE_BACKEND, else the fastest that works."""
    return _resolve(_asked())


def for_job(name: str, shades: int, pixels: int) -> str:
    """`name`, for a job from and to the host's memory. A small one stays on the CPU, unless CUDA was asked for."""
    if name != "cuda" or _asked() == "cuda" or (shades >= _GPU_FROM_SHADES and shades * pixels >= _GPU_FROM_LANES):
        return name
    return "numpy" if problem("llvm") else "llvm"
