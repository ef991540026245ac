"""Recognising torch tensors without importing torch."""

import sys
from collections.abc import Iterable
from typing import Any


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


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
