"""The shader on torch tensors, with gradients. Each call is one frozen Dr.Jit kernel on the tensors' own memory.

`dr.wrap` would trace the shader on every call. Where Dr.Jit cannot run, torch runs the same formulas.
"""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn.functional import pad

from . import ops
from .devices import backend_for, launched
from .fields import shade_fields
from .functions import differentiable
from .program import Program
from .shader import Features, shade_columns

if TYPE_CHECKING:
    from .jit import Layout, Uploaded

Constants = Mapping[str, tuple[float, ...]]

for _op, _torch_op in {
    ops.sqrt: torch.sqrt,
    ops.exp: torch.exp,
    ops.log: torch.log,
    # At a tie, as on a white pixel, the gradient must pass as it does in the kernel. A clamp's does not.
    ops.maximum: lambda x, y: torch.where(x < y, y, x) if x.requires_grad else x.clamp_min(y),
    ops.minimum: lambda x, y: torch.where(x > y, y, x) if x.requires_grad else x.clamp_max(y),
    ops.select: torch.where,
    ops.vector: lambda *xyz: torch.stack(torch.broadcast_tensors(*xyz)),
}.items():
    _op.register(Tensor, _torch_op)  # type: ignore[call-overload]

_surfaces: WeakKeyDictionary[Program, dict[torch.device, Tensor]] = WeakKeyDictionary()


def shade_eagerly(surface: Tensor, materials: Tensor, lighting: Tensor, features: Features) -> Tensor:
    """`shade` in plain torch."""
    return shade_columns(list(surface[:, None]), list(materials.T[..., None]), list(lighting.T[..., None]), features)


def shade(
    program: Program, materials: Tensor, lighting: Tensor, features: Features, refusal: type[Exception]
) -> Tensor:
    """3 x shades x pixels, from float32 rows: one for each shade, or in either tensor one for all.

    `refusal` is raised later, if a derivative is asked for that the kernel lacks.
    """
    device = materials.device
    if (backend := backend_for(device)) != "numpy":
        kernel = _OnOneSurface(program.uploaded(backend), features)
        return differentiable(kernel, refusal, materials, lighting).transpose(0, 1)
    if device not in (kept := _surfaces.setdefault(program, {})):
        with torch.inference_mode(False):  # a later call may want gradients
            kept[device] = torch.tensor(program.surface, device=device)
    return shade_eagerly(kept[device], materials, lighting, features)


def shade_batch_eagerly(fields: Mapping[str, Tensor], constants: Constants, features: Features) -> Tensor:
    """`shade_batch` in plain torch."""
    columns: dict[str, Any] = {name: field.unbind(2) for name, field in fields.items()}
    columns |= {name: [fields["matte"].new_full((1, 1), x) for x in values] for name, values in constants.items()}
    return torch.stack(shade_fields(columns, features).unbind(), 2)


def shade_batch(
    fields: Mapping[str, Tensor], constants: Constants, features: Features, refusal: type[Exception]
) -> Tensor:
    """B x pixels x 3, from what `shade_fields` reads.

    Each of `fields` is B x pixels x channels in float32, and but for the matte either of the first two axes may be 1.
    Each new value among the `constants` compiles a kernel.
    """
    if (backend := backend_for(fields["matte"].device)) == "numpy":
        return shade_batch_eagerly(fields, constants, features)
    return differentiable(_OnFields(backend, tuple(fields), constants, features), refusal, *fields.values())


def _table(parts: list[Tensor], count: int) -> Tensor:
    """Flat padded rows, one for each of `count` items, from parts that are 1 or `count` x columns."""
    from .jit import PACKET

    rows = torch.cat([part.expand(count, -1) for part in parts], 1)
    return pad(rows, (0, -rows.shape[1] % PACKET)).flatten()


class _OnOneSurface(NamedTuple):
    """The `Kernel` for many shades on one face. Its result is shades x 3 x pixels."""

    surface: "Uploaded"
    features: Features

    def _layout(self, materials: Tensor, lighting: Tensor, shared: bool) -> "Layout":
        from .jit import Layout

        own, common = (0, lighting.shape[1]) if shared else (lighting.shape[1], 0)
        return Layout(len(self.surface.surface), materials.shape[1] + own, common, self.features)

    def forward(self, *inputs: Tensor) -> Tensor:
        (materials, lighting), count = inputs, max(map(len, inputs))
        layout = self._layout(materials, lighting, len(lighting) == 1)
        rows, first = _table([materials] if layout.shared else [materials, lighting], count), lighting[0].clone()
        (shaded,) = launched(rows.device, lambda: [self.surface.shade_rows(rows, count, first, layout)])
        return shaded.view(3, count, -1).transpose(0, 1)

    def backward(self, wanted: tuple[int, ...], weights: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
        (materials, lighting), count = inputs, len(weights)
        layout = self._layout(materials, lighting, len(lighting) == 1 and 1 not in wanted)
        rows, first = _table([materials] if layout.shared else [materials, lighting], count), lighting[0].clone()
        planes = weights.transpose(0, 1).contiguous().view(3, -1)
        (sums,) = launched(rows.device, lambda: [self.surface.adjoints(rows, first, planes, layout)])
        found = sums.view(count, -1)[:, : layout.shade].tensor_split([materials.shape[1]], 1)
        return tuple(found[n] for n in wanted)


def _flat(field: Tensor, count: int) -> list[Tensor]:
    """A map as the kernel reads it: interleaved if it is so already, and else as planes, which load faster."""
    field = field.expand(count, -1, -1)
    return [field.view(-1)] if field.is_contiguous() else [plane.contiguous().view(-1) for plane in field.unbind(2)]


class _OnFields(NamedTuple):
    """The `Kernel` for a batch of faces."""

    backend: str
    names: tuple[str, ...]
    constants: Constants
    features: Features

    def _prepared(self, inputs: tuple[Tensor, ...], count: int) -> tuple[Any, Any, int]:
        """A function that hands `count` items' inputs to Dr.Jit, their `Plan`, and the number of pixels in each."""
        from .jit_fields import Plan, inputs_of

        fields = dict(zip(self.names, inputs))
        pixels = fields["matte"].shape[1]
        maps = {name: _flat(x, count) for name, x in fields.items() if x.shape[1] > 1 or name == "matte"}
        rest = {name: x[:, 0] for name, x in fields.items() if name not in maps}
        plan = Plan(tuple((name, x.shape[1]) for name, x in rest.items()), tuple(self.constants.items()), self.features)
        return partial(inputs_of, self.backend, maps, _table(list(rest.values()), count), pixels), plan, pixels

    def forward(self, *inputs: Tensor) -> Tensor:
        from .jit_fields import shade

        handed, plan, pixels = self._prepared(inputs, count := max(map(len, inputs)))
        return launched(inputs[0].device, lambda: [shade(handed(), plan)])[0].view(count, pixels, 3)

    def backward(self, wanted: tuple[int, ...], weights: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
        from .jit import upload
        from .jit_fields import adjoints

        handed, plan, pixels = self._prepared(inputs, count := len(weights))
        flat = _flat(weights, count)
        interleaved = {self.names[n]: pixels > 1 and inputs[n].shape[1:] == (pixels, 3) for n in wanted}

        def launch() -> list[Any]:
            found = adjoints(handed(), [upload(self.backend, x) for x in flat], interleaved, plan)
            return [array for name in interleaved for array in found[name]]

        arrays, gradients = iter(launched(weights.device, launch)), []
        for n in wanted:
            if inputs[n].shape[1] > 1:
                gradients.append(next(arrays).view(count, pixels, -1))
            else:  # summed by torch, which unlike atomic adds gives the same sum every time
                sums = [next(arrays).view(count, pixels).sum(1) for _ in range(inputs[n].shape[2])]
                gradients.append(torch.stack(sums, 1)[:, None])
        return tuple(gradients)
