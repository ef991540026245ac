"""The shader as one fused Dr.Jit kernel. Materials and lights are data, so that no new shade recompiles."""

import importlib
import sys
import threading
from functools import cached_property, partial
from typing import Any

import drjit as dr
import numpy as np

from . import ops
from .records import Floats, Material, width
from .shader import Features, shade_columns

PACKET = 4
"""Rows are padded to a multiple of this, so that a lane reads its row in a few wide loads."""


def sibling(array: Any, name: str) -> Any:
    """The type called `name` on the back end of `array`."""
    return getattr(sys.modules[type(array).__module__], name)


for _op, _jitted in {
    ops.sqrt: dr.sqrt,
    ops.exp: dr.exp,
    ops.log: dr.log,
    ops.maximum: dr.maximum,
    ops.minimum: dr.minimum,
    ops.select: dr.select,
    ops.vector: lambda x, y, z: sibling(x, "Array3f")(x, y, z),
}.items():
    _op.register(dr.ArrayBase, _jitted)  # type: ignore[call-overload]


def _scalars(values: Any, count: int) -> list[Any]:
    """Evaluated, so that the main kernel broadcasts each instead of gathering it for every pixel."""
    scalars = [dr.gather(type(values), values, n) for n in range(count)]
    dr.eval(scalars)
    return scalars


def _row(table: Any, index: Any, columns: int) -> list[Any]:
    padded = columns + -columns % PACKET
    return list(dr.gather(sibling(table, "ArrayXf"), table, index, shape=(padded, dr.width(index))))[:columns]


def shade_one(surface: list[Any], values: Any, count: int, features: Features) -> Any:
    """One lane per pixel. `values` holds `count` floats: a material, then the scene."""
    scalars = _scalars(values, count)
    return shade_columns(surface, scalars[: width(Material)], scalars[width(Material) :], features)


def shade_many(
    surface: Any, fields: int, pixels: Any, materials: Any, scene: Any, count: int, lane: Any, features: Features
) -> Any:
    """One lane per material and pixel. `surface` (of `fields` floats) and `materials` are padded rows.

    `lane` numbers the lanes. It is an input because a frozen function takes its launch size from the inputs it reads.
    """
    shade = lane // pixels
    columns = _row(surface, lane - shade * pixels, fields), _row(materials, shade, width(Material))
    return shade_columns(*columns, _scalars(scene, count), features)


freeze: Any = partial(dr.freeze, warn_after=1000, auto_opaque=False)
_frozen_one, _frozen_many = freeze(shade_one), freeze(shade_many)
_lock = threading.Lock()  # a frozen function records and replays through state of its own


def _padded(rows: Floats) -> Floats:
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % PACKET))).ravel()


class Uploaded:
    """A surface in one back end's memory."""

    def __init__(self, backend: str, surface: Floats) -> None:
        self.types, self.surface = importlib.import_module(f"drjit.{backend}"), surface

    def _array(self, values: Floats) -> Any:
        # On the CPU Dr.Jit maps an aligned array and copies any other, so `values` must never change afterwards.
        return self.types.Float(values)

    @cached_property
    def columns(self) -> list[Any]:
        return [self._array(row) for row in self.surface]

    @cached_property
    def rows(self) -> Any:
        return self._array(_padded(self.surface.T))

    def shade(self, materials: Floats, scene: Floats, features: Features) -> Floats:
        pixels = self.surface.shape[1]
        with _lock:
            if len(materials) == 1:
                values = np.concatenate([materials[0], scene])
                shaded = _frozen_one(self.columns, self._array(values), len(values), features)
            else:
                size, lanes = (
                    dr.opaque(self.types.UInt32, pixels),
                    dr.arange(self.types.UInt32, pixels * len(materials)),
                )
                uniforms = self._array(_padded(materials)), self._array(scene), len(scene)
                shaded = _frozen_many(self.rows, len(self.surface), size, *uniforms, lanes, features)
            return np.array([shaded[channel].numpy() for channel in range(3)]).reshape(3, len(materials), pixels)
