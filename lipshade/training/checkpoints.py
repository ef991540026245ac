"""A run's whole state in one safetensors file."""

import json
from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn
from torch.optim import Optimizer

from .._util.files import atomic_write
from ..errors import LipshadeError

FORMAT_VERSION = "2"
"""Format 1 differs only in that its corrector has no layers for wear, and no adversary."""
Curves = list[dict[str, float]]
"""For each checkpoint so far: its step, and the mean of each loss since the one before."""


def save(
    path: Path, module: nn.Module, optimizers: Sequence[Optimizer], settings: dict[str, str], curves: Curves
) -> None:
    tensors = dict(module.state_dict())
    for n, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{n}/{index}/{key}": value for key, value in state.items()}
    metadata = {"lipshade_checkpoint": FORMAT_VERSION, **settings, "curves": json.dumps(curves)}
    with atomic_write(path) as file:
        file.write(safetensors.torch.save({key: value.contiguous() for key, value in tensors.items()}, metadata))


def resume(path: Path, module: nn.Module, optimizers: Sequence[Optimizer], settings: dict[str, str]) -> Curves:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        added = module.state_dict() if metadata.get("lipshade_checkpoint") == "1" else {}
        metadata |= {"lipshade_checkpoint": FORMAT_VERSION} if added else {}
        for name, value in {"lipshade_checkpoint": FORMAT_VERSION, **settings}.items():
            if metadata.get(name) != value:
                raise LipshadeError(
                    f"{str(path)!r} has {name} {metadata.get(name)!r}, not {value!r}; "
                    "ask for the same, or train into a new folder"
                )
        tensors = safetensors.torch.load(path.read_bytes())
        module.load_state_dict(added | {key: value for key, value in tensors.items() if "/" not in key})
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise LipshadeError(f"{str(path)!r} is no checkpoint of this network; train into a new folder") from error
    for n, optimizer in enumerate(optimizers):
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            if key.startswith(f"optimizer/{n}/"):
                index, name = key.split("/")[2:]
                state.setdefault(int(index), {})[name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return json.loads(metadata["curves"])
