"""Reading a tensor's range, which `torch.func.vmap` allows only to a function with a rule of its own."""

from typing import Any

import torch
from torch import Tensor


def tensor_range(values: Tensor) -> tuple[float, float]:
    ends = torch.stack(values.detach().aminmax())
    try:
        low, high = ends.tolist()
    except RuntimeError:  # under a transform of torch.func's
        low, high = (end.item() for end in _OverAllItems.apply(ends))
    return low, high


class _OverAllItems(torch.autograd.Function):
    @staticmethod
    def forward(values: Tensor) -> Tensor:
        return torch.stack(values.aminmax())

    @staticmethod
    def setup_context(context: Any, inputs: Any, output: Any) -> None: ...

    @staticmethod
    def vmap(info: Any, axes: Any, values: Tensor) -> tuple[Tensor, None]:
        return _OverAllItems.apply(values), None
