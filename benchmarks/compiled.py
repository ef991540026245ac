"""The shader's formulas under `torch.compile`, in the form that suits it best.

In eager torch a colour is three stacked planes, and a stack can stand in the way of fusion. Here a colour is three
tensors, so the whole shader is one pointwise graph.
"""

import operator

import torch
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx

import lipshade_kernels.autograd  # noqa: F401  (it lets the formulas take tensors)
from lipshade_kernels import ops


class Channels:
    def __init__(self, *channels):
        self.channels = channels

    def __getitem__(self, number):
        return self.channels[number]

    def unbind(self):
        return self.channels


def _by_channel(function):
    return lambda *given: Channels(
        *(function(*(x[n] if isinstance(x, Channels) else x for x in given)) for n in range(3))
    )


for name in "add", "sub", "mul", "truediv", "le", "neg":
    method = _by_channel(getattr(operator, name))
    setattr(Channels, f"__{name}__", method)
    if name not in ("le", "neg"):
        setattr(Channels, f"__r{name}__", lambda own, other, method=method: method(other, own))
for op in ops.sqrt, ops.exp, ops.log, ops.maximum, ops.minimum, ops.select:
    op.register(Channels, _by_channel(op))


def compiled(formulas, inputs):
    """Traced first, so that the compiler gets the formulas as one graph."""
    stacked = ops.vector.dispatch(Tensor)
    ops.vector.register(Tensor, Channels)
    try:
        graph = make_fx(formulas, tracing_mode="fake")(*(x.detach() for x in inputs))
    finally:
        ops.vector.register(Tensor, stacked)
    graph.graph.eliminate_dead_code()
    graph.recompile()
    return torch.compile(graph, dynamic=False, fullgraph=True)
