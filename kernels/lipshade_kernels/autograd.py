"""The shader on torch tensors, with gradients for the materials and the scene."""

from typing import Any

import torch
from torch import Tensor

from . import ops
from .program import Program
from .shader import Features, shade_columns

for _op, _torch_op in {
    ops.sqrt: torch.sqrt,
    ops.exp: torch.exp,
    ops.log: torch.log,
    ops.maximum: torch.clamp_min,
    ops.minimum: torch.clamp_max,
    ops.select: torch.where,
    ops.vector: lambda *xyz: torch.stack(torch.broadcast_tensors(*xyz)),
}.items():
    _op.register(Tensor, _torch_op)  # type: ignore[call-overload]


def shade_eagerly(surface: Tensor, materials: Tensor, scene: Tensor, features: Features) -> Tensor:
    """The same formulas in plain torch, for devices that Dr.Jit cannot use."""
    return shade_columns(list(surface[:, None]), list(materials.T[..., None]), list(scene[:, None, None]), features)


def shade(program: Program, backend: str, materials: Tensor, scene: Tensor, features: Features) -> Tensor:
    """Like calling `program`, on float32 tensors. `backend` must be the one for their device, or "numpy"."""
    if backend == "numpy":
        return shade_eagerly(torch.tensor(program.surface, device=materials.device), materials, scene, features)
    import drjit as dr

    from . import jit

    @dr.wrap(source="torch", target="drjit")
    def fused(rows: Any, values: Any) -> Any:
        float_type = type(rows.array)
        surface, size = float_type(program.uploaded(backend).rows), dr.opaque(jit.sibling(rows, "UInt32"), program.size)
        lanes = dr.arange(type(size), program.size * len(materials))
        shaded = jit.shade_many(
            surface, len(program.surface), size, rows.array, values.array, len(scene), lanes, features
        )
        dr.eval(shaded)
        return tuple(type(rows)(channel, (len(materials), program.size)) for channel in shaded)

    return torch.stack(fused(torch.nn.functional.pad(materials, (0, -materials.shape[1] % jit.PACKET)), scene))
