"""A kernel and its adjoint as a torch function that autograd, `torch.func.grad` and `torch.func.vmap` all take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import torch
from torch import Tensor


class Kernel(Protocol):
    """Works on B items that do not affect each other. The first axis of an input is B, or 1 if all items share it."""

    def forward(self, *inputs: Tensor) -> Tensor:
        """Its first axis is B."""

    def backward(self, wanted: tuple[int, ...], weights: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Each item's own gradient, for the inputs with the numbers `wanted`."""


def differentiable(kernel: Kernel, refusal: type[Exception], *inputs: Tensor) -> Tensor:
    """`refusal` is raised when a kind of derivative is asked for that the kernel does not have."""
    return _Launch.apply(_Job(lambda *given: (kernel.forward(*given),), kernel, refusal), *inputs)[0]


@dataclass(frozen=True)
class _Job:
    run: Callable[..., tuple[Tensor, ...]]
    kernel: Kernel | None
    """Gives the gradient of `run`. None if that is itself a gradient."""
    refusal: type[Exception]

    def refused(self, kind: str) -> Exception:
        return self.refusal(f"the fused kernel has no {kind} derivatives; set_backend('numpy') uses torch, which has")


class _Launch(torch.autograd.Function):
    """Runs a job on plain tensors, whatever transforms are in force."""

    @staticmethod
    def forward(job: _Job, *inputs: Tensor) -> tuple[Tensor, ...]:
        # Autograd forbids changing a view in place, if it was made in here.
        return tuple(result.detach() for result in job.run(*(x.detach() for x in inputs)))

    @staticmethod
    def setup_context(context: Any, given: tuple[Any, ...], output: Any) -> None:
        context.job, *inputs = given
        context.save_for_backward(*inputs)

    @staticmethod
    def backward(context: Any, *weights: Tensor) -> tuple[Tensor | None, ...]:
        if (job := context.job).kernel is None:
            raise job.refused("second")
        inputs, wanted = context.saved_tensors, tuple(n for n, x in enumerate(context.needs_input_grad[1:]) if x)
        adjoint = _Job(partial(job.kernel.backward, wanted), None, job.refusal)
        found = dict(zip(wanted, _Launch.apply(adjoint, *weights, *inputs)))
        return None, *(found[n].sum_to_size(x.shape) if n in found else None for n, x in enumerate(inputs))

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> None:
        raise context.job.refused("forward-mode")

    @staticmethod
    def vmap(info: Any, axes: Any, job: _Job, *inputs: Tensor) -> Any:
        """The mapped axis is folded into that of the items, so there is still one launch."""
        moved = [x[None] if axis is None else x.movedim(axis, 0) for x, axis in zip(inputs, axes[1:])]
        sizes = info.batch_size, max(x.shape[1] for x in moved)
        folded = (x[0] if x.shape[:2] == (1, 1) else x.expand(*sizes, *x.shape[2:]).flatten(0, 1) for x in moved)
        results = tuple(x.unflatten(0, sizes) for x in _Launch.apply(job, *folded))
        return results, (0,) * len(results)
