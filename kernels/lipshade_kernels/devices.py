"""Which back end works on a torch device, and how Dr.Jit's work is ordered with torch's there."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor

from . import backends
from .native import drjit_lock, import_drjit


def backend_for(device: torch.device) -> str:
    """The back end that can use the device's memory; or "numpy", which here means plain torch."""
    name = {"cpu": "llvm", "cuda": "cuda"}.get(device.type, "numpy")
    if backends.current() == "numpy" or backends.problem(name):
        return "numpy"
    if name == "cuda" and device.index != drjit_gpu():
        # Dr.Jit would take the other GPU's pointers for its own (`import_ndarray` in its init.cpp).
        warnings.warn(
            f"the fused kernel runs on cuda:{drjit_gpu()} alone, so {device} runs the shader in plain torch, which is "
            "slower; give each process its own GPU with CUDA_VISIBLE_DEVICES",
            stacklevel=1,
        )
        return "numpy"
    return name


@cache
def drjit_gpu() -> int:
    """Dr.Jit takes the first GPU that is new enough, and Python cannot make it take another."""
    with drjit_lock:
        return import_drjit().cuda.Float(0).__dlpack_device__()[1]


def launched(device: torch.device, launch: Callable[[], list[Any]]) -> list[Tensor]:
    """The Dr.Jit arrays that `launch` gives, as tensors. It may read tensors, but must itself run nothing in torch.

    Dr.Jit has a stream of its own, made with CU_STREAM_DEFAULT (cuda_core.cpp), so CUDA orders it with the default
    stream and with no other. Torch's current stream is therefore joined to the default one on both sides.
    """
    if device.type != "cuda":
        with drjit_lock:
            return [array.torch() for array in launch()]
    with drjit_lock, torch.cuda.device(device):
        current, default = torch.cuda.current_stream(device), torch.cuda.default_stream(device)
        default.wait_stream(current)
        arrays = launch()
        current.wait_stream(default)
        # Copied, since Dr.Jit reuses freed memory at once, whatever another stream has still to do with it.
        tensors = [array.torch().clone() for array in arrays]
        default.wait_stream(current)
        return tensors
