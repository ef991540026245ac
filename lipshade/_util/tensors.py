"""Recognising torch tensors without importing torch."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def untraced[**Given](function: Callable[Given, Any]) -> Callable[Given, Any]:
    """`torch.compile` calls the function as it is. `torch.compiler.disable` alone would load all of torch."""

    @wraps(function)
    def call(*given: Given.args, **named: Given.kwargs) -> Any:
        compiler = getattr(sys.modules.get("torch"), "compiler", None)
        return (compiler.disable(function) if compiler and compiler.is_compiling() else function)(*given, **named)

    return call


def tensors_in(records: Iterable[Any]) -> list[Any]:
    """The fields of some dataclasses that are tensors."""
    if (torch := sys.modules.get("torch")) is None:
        return []
    return [value for record in records for value in vars(record).values() if isinstance(value, torch.Tensor)]


def extremes(values: Any) -> tuple[float, float]:
    """The least and the greatest of an array or a tensor, or NaN. From a GPU, only these two numbers are fetched."""
    if not is_tensor(values):
        return float(values.min()), float(values.max())
    from .tensor_range import tensor_range

    return tensor_range(values)
