"""The seeded, resumable training loop."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..arrays import Array
from ..errors import LipshadeError
from ..files import atomic_write
from .optimizer import ConvMuon

CHECKPOINT_FORMAT = "1"
_CHECKPOINT_EVERY = 250


@dataclass(frozen=True)
class Task:
    name: str
    network: Callable[[], nn.Module]
    example: Callable[[np.random.Generator], tuple[Array, ...]]
    """One random input, then its labels."""
    loss: Callable[..., Tensor]
    """From a batch of outputs, then of each label."""
    batch: int
    rate: float


def train(task: Task, folder: Path, steps: int, seed: int) -> Path:
    """Trains, or goes on from the checkpoint in `folder`, and returns the path of the ONNX file."""
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = task.network().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    hidden = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d) and layer.bias is None][1:]
    others = [weight for weight in network.parameters() if not any(weight is kernel for kernel in hidden)]
    optimizers = [ConvMuon(hidden, task.rate, 0.05), torch.optim.AdamW(others, task.rate, weight_decay=0)]
    checkpoint = folder / f"{task.name}.safetensors"
    done = _resume(checkpoint, network, optimizers, seed) if checkpoint.exists() else 0
    losses = []
    for step in (progress := tqdm(range(done, steps), task.name, steps, initial=done, disable=None)):
        torch.manual_seed(seed << 32 | step)  # for dropout
        inputs, *labels = (tensor.to(device) for tensor in _batch(task, seed, step))
        loss = task.loss(network(inputs.contiguous(memory_format=torch.channels_last)), *labels)
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = task.rate * min(1, (step + 1) / 100, (1 - step / steps) / 0.7)
            optimizer.step()
        losses.append(loss.item())
        if (step + 1) % _CHECKPOINT_EVERY == 0 or step + 1 == steps:
            _save(checkpoint, network, optimizers, seed, step + 1)
            progress.write(f"step {step + 1}: loss {np.mean(losses):.4f}")
            losses.clear()
    return export(network, _batch(task, seed, 0)[0][:1], folder / f"{task.name}.onnx")


def _batch(task: Task, seed: int, step: int) -> list[Tensor]:
    rng = np.random.default_rng([seed, step])  # so that a resumed run sees what an unbroken one would
    return [torch.from_numpy(np.stack(part)) for part in zip(*(task.example(rng) for _ in range(task.batch)))]


def _save(path: Path, network: nn.Module, optimizers: list[torch.optim.Optimizer], seed: int, step: int) -> None:
    tensors = dict(network.state_dict())
    for n, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{n}/{index}/{key}": value for key, value in state.items()}
    metadata = {"lipshade_checkpoint": CHECKPOINT_FORMAT, "seed": str(seed), "step": str(step)}
    with atomic_write(path) as file:
        file.write(safetensors.torch.save({key: value.contiguous() for key, value in tensors.items()}, metadata))


def _resume(path: Path, network: nn.Module, optimizers: list[torch.optim.Optimizer], seed: int) -> int:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if (metadata.get("lipshade_checkpoint"), metadata.get("seed")) != (CHECKPOINT_FORMAT, str(seed)):
            raise LipshadeError(f"{str(path)!r} is of another format or seed ({metadata}); train into a new folder")
        tensors = safetensors.torch.load(path.read_bytes())
        network.load_state_dict({key: value for key, value in tensors.items() if "/" not in key})
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise LipshadeError(f"{str(path)!r} is no checkpoint of this network; train into a new folder") from error
    for n, optimizer in enumerate(optimizers):
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in tensors.items():
            if key.startswith(f"optimizer/{n}/"):
                index, name = key.split("/")[2:]
                state.setdefault(int(index), {})[name] = value
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return int(metadata["step"])


def export(network: nn.Module, example: Tensor, path: Path) -> Path:
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter writes the source's paths into the file.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(network.cpu().eval(), (example,), graph, dynamo=False, opset_version=17)  # type: ignore[arg-type]
    with atomic_write(path) as file:
        file.write(graph.getvalue())
    return path
