"""`shade_fields` as one fused Dr.Jit kernel, and its adjoint as another. A lane is one pixel of one item."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import drjit as dr

from . import ops
from .fields import shade_fields
from .jit import freeze, row_of, sibling, upload
from .shader import Features


class Plan(NamedTuple):
    """All that makes one compiled kernel differ from another, beside the names and layouts of its maps."""

    per_item: tuple[tuple[str, int], ...]
    """The name and number of channels of each field in an item's row."""
    constants: tuple[tuple[str, tuple[float, ...]], ...]
    """Fields that are compiled in, so that what they switch off costs nothing."""
    features: Features


@dataclass
class Inputs:
    """Flat Dr.Jit arrays. A frozen function looks inside a dataclass, and not inside a named tuple."""

    maps: dict[str, list[Any]]
    """An array for each channel, or one in which three channels are interleaved."""
    table: Any
    """A padded row for each item."""
    share: Any
    """One over the number of pixels in an item, as a double."""


def inputs_of(backend: str, maps: dict[str, list[Any]], table: Any, pixels: int) -> Inputs:
    """From flat tensors on the back end's device, whose memory it borrows."""
    share = dr.opaque(importlib.import_module(f"drjit.{backend}").Float64, 1 / pixels)
    arrays = {name: [upload(backend, channel) for channel in channels] for name, channels in maps.items()}
    return Inputs(arrays, upload(backend, table), share)


def _channels(arrays: list[Any], lane: Any) -> list[Any]:
    if dr.width(arrays[0]) == dr.width(lane):
        return list(arrays)
    return [dr.gather(type(arrays[0]), arrays[0], 3 * lane + n) for n in range(3)]


def _interleave(target: Any, channels: Any, lane: Any) -> Any:
    for n, channel in enumerate(channels):
        dr.scatter(target, channel, 3 * lane + n, mode=dr.ReduceMode.Permute)
    return target


def _columns(inputs: Inputs, lane: Any, plan: Plan) -> dict[str, list[Any]]:
    # A CPU has no vector instruction to divide integers. In doubles this is exact for any 32-bit lane.
    item = type(lane)((type(inputs.share)(lane) + 0.5) * inputs.share)
    row = iter(row_of(inputs.table, item, sum(count for _, count in plan.per_item)))
    columns = {name: [next(row) for _ in range(count)] for name, count in plan.per_item}
    columns |= {name: [type(inputs.table)(x) for x in values] for name, values in plan.constants}
    return columns | {name: _channels(arrays, lane) for name, arrays in inputs.maps.items()}


def _on_lips(inputs: Inputs, work: Callable[[], Any], elsewhere: Callable[[], Any]) -> Any:
    """Nearly half of a crop is not lip. The work is skipped for each run of lanes that has none."""
    return dr.if_stmt((), inputs.maps["matte"][0] != 0, work, elsewhere)


def _shade(inputs: Inputs, lane: Any, result: Any, plan: Plan) -> Any:
    shaded = _on_lips(
        inputs,
        lambda: list(shade_fields(_columns(inputs, lane, plan), plan.features)),
        lambda: [ops.clip(channel) for channel in _columns(inputs, lane, plan)["photo"]],
    )
    return _interleave(result, shaded, lane)


def _adjoints(inputs: Inputs, lane: Any, weights: list[Any], targets: dict[str, Any], plan: Plan) -> Any:
    plain, traced = type(inputs.table), importlib.import_module(f"{type(lane).__module__}.ad").Float

    def gradients() -> dict[str, list[Any]]:
        columns = {name: [traced(x) for x in channels] for name, channels in _columns(inputs, lane, plan).items()}
        dr.enable_grad([columns[name] for name in targets])
        total = ops.dot(shade_fields(columns, plan.features), [traced(x) for x in _channels(weights, lane)])
        dr.backward_from(total, dr.ADFlag.Default | dr.ADFlag.AllowNoGrad)
        return {name: [plain(dr.grad(x)) for x in columns[name]] for name in targets}

    def zeros() -> dict[str, list[Any]]:
        columns = _columns(inputs, lane, plan)
        return {name: [plain(0) for _ in columns[name]] for name in targets}

    # Only these two have a gradient beside the lips.
    found = gradients() if targets.keys() & {"photo", "matte"} else _on_lips(inputs, gradients, zeros)
    # A field that the shader did not read has a literal 0, whose length a frozen function would not adapt.
    planes = {name: [None if x.state == dr.VarState.Literal else x for x in found[name]] for name in targets}
    return {name: planes[name] if x is None else [_interleave(x, found[name], lane)] for name, x in targets.items()}


_frozen_shade, _frozen_adjoints = freeze(_shade), freeze(_adjoints)


def _lanes(inputs: Inputs) -> Any:
    return dr.arange(sibling(inputs.table, "UInt32"), dr.width(inputs.maps["matte"]))


def shade(inputs: Inputs, plan: Plan) -> Any:
    """Items x pixels x 3, flat. Needs `drjit_lock`."""
    lane = _lanes(inputs)
    return _frozen_shade(inputs, lane, dr.empty(type(inputs.table), 3 * len(lane)), plan)


def adjoints(inputs: Inputs, weights: list[Any], wanted: dict[str, bool], plan: Plan) -> dict[str, list[Any]]:
    """Each lane's gradient of the result's dot product with `weights`, for each field in `wanted`. Needs `drjit_lock`.

    `weights` is laid out like a map. So is each gradient, which is interleaved if `wanted` says so.
    """
    lane = _lanes(inputs)
    targets = {name: dr.empty(type(inputs.table), 3 * len(lane)) if x else None for name, x in wanted.items()}
    found = _frozen_adjoints(inputs, lane, weights, targets, plan)
    return {name: [dr.zeros(type(inputs.table), len(lane)) if x is None else x for x in found[name]] for name in found}
