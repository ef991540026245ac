"""A kernel and its adjoint as a torch function that autograd, `torch.func.grad` and `torch.func.vmap` all take."""

from collections.abc import Callable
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


class DerivativeError(NotImplementedError):
    def __init__(self, kind: str) -> None:
        super().__init__(f"the fused kernel has no {kind}; set_backend('numpy') runs the shader in torch, which has")


def differentiable(kernel: Kernel, *inputs: Tensor) -> Tensor:
    return _Launch.apply(lambda *given: (kernel.forward(*given),), kernel, *inputs)[0]


class _Launch(torch.autograd.Function):
    """Calls `run` on plain tensors. `kernel` gives the gradient, and is None if `run` is itself a gradient."""

    @staticmethod
    def forward(run: Callable[..., tuple[Tensor, ...]], kernel: Kernel | None, *inputs: Tensor) -> tuple[Tensor, ...]:
        # Autograd forbids changing a view in place, if it was made in here.
        return tuple(result.detach() for result in run(*(x.detach() for x in inputs)))

    @staticmethod
    def setup_context(context: Any, given: tuple[Any, ...], output: Any) -> None:
        _, context.kernel, *inputs = given
        context.save_for_backward(*inputs)

    @staticmethod
    def backward(context: Any, *weights: Tensor) -> tuple[Tensor | None, ...]:
        if context.kernel is None:
            raise DerivativeError("second derivatives")
        inputs, wanted = context.saved_tensors, tuple(n for n, x in enumerate(context.needs_input_grad[2:]) if x)
        found = dict(zip(wanted, _Launch.apply(partial(context.kernel.backward, wanted), None, *weights, *inputs)))
        return None, None, *(found[n].sum_to_size(x.shape) if n in found else None for n, x in enumerate(inputs))

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> None:
        raise DerivativeError("forward-mode derivatives")

    @staticmethod
    def vmap(info: Any, axes: Any, run: Any, kernel: Any, *inputs: Tensor) -> Any:  # type: ignore[override]
        """The mapped axis is folded into that of the items, so there is still one launch."""
        moved = [x[None] if axis is None else x.movedim(axis, 0) for x, axis in zip(inputs, axes[2:])]
        sizes = info.batch_size, max(x.shape[1] for x in moved)
        folded = (x[0] if x.shape[:2] == (1, 1) else x.expand(*sizes, *x.shape[2:]).flatten(0, 1) for x in moved)
        results = tuple(x.unflatten(0, sizes) for x in _Launch.apply(run, kernel, *folded))
        return results, (0,) * len(results)
