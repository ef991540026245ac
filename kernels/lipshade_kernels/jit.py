"""The shader as one fused Dr.Jit kernel. Materials and lights are data, so that no new shade recompiles."""

import importlib
import sys
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import drjit as dr
import numpy as np

from . import drjit_forks, ops
from .native import drjit_lock
from .records import Floats, Material, width
from .shader import Features, shade_columns

PACKET = 4
"""Rows are padded to a multiple of this, so that a lane reads its row in a few wide loads."""
_BLOCK = 16384  # lanes that Dr.Jit gives a CPU thread at a time
_FEW_PIXELS = 10_000  # one thread shades these in a quarter of a millisecond


class Layout(NamedTuple):
    """All that makes one compiled kernel differ from another."""

    surface: int
    """The number of floats in a pixel's row."""
    shade: int
    """Likewise in a shade's row: a `Material`, and then its lighting if each shade has its own."""
    shared: int
    """Likewise in the lighting that all shades share."""
    features: Features
    packed: bool = False
    """Whether a pixel of the result is one 32-bit word of 8-bit R, G and B, and not three floats."""


def sibling(array: Any, name: str) -> Any:
    """The type called `name` on the back end of `array`."""
    return getattr(sys.modules[type(array).__module__], name)


for _op, _jitted in {
    ops.sqrt: dr.sqrt,
    ops.exp: dr.exp,
    ops.log: dr.log,
    # Dr.Jit's own pass NaNs on, which takes an x86 processor several instructions. These take one.
    ops.maximum: lambda x, y: dr.select(x < y, y, x),
    ops.minimum: lambda x, y: dr.select(x > y, y, x),
    ops.select: dr.select,
    ops.multiply_add: dr.fma,
    ops.vector: lambda x, y, z: sibling(x, "Array3f")(x, y, z),
}.items():
    _op.register(dr.ArrayBase, _jitted)


def _scalars(values: Any, count: int) -> list[Any]:
    """Evaluated, so that the main kernel broadcasts each instead of gathering it for every pixel."""
    scalars = [dr.gather(type(values), values, n) for n in range(count)]
    dr.eval(scalars)
    return scalars


def _padded_width(columns: int) -> int:
    return columns + -columns % PACKET


def row_of(table: Any, index: Any, columns: int) -> list[Any]:
    """Each lane's row of a flat table whose rows are padded to `PACKET`."""
    row = dr.gather(sibling(table, "ArrayXf"), table, index, shape=(_padded_width(columns), dr.width(index)))
    return list(row)[:columns]


def _shaded(surface: list[Any], values: list[Any], features: Features) -> Any:
    """`values` is a material, then the lighting."""
    return shade_columns(surface, values[: width(Material)], values[width(Material) :], features)


def _packed(rgb: Any) -> Any:
    red, green, blue = (sibling(rgb, "UInt32")(dr.round(channel * 255)) for channel in rgb)
    return red | green << 8 | blue << 16


def shade_one(surface: list[Any], values: Any, layout: Layout) -> Any:
    """One lane per pixel. `values` holds a material, then the lighting."""
    shaded = _shaded(surface, _scalars(values, layout.shade + layout.shared), layout.features)
    return [_packed(shaded)] if layout.packed else list(shaded)


def shade_few(surface: Any, values: Any, lane: Any, lanes: Any, pixels: Any, result: Any, layout: Layout) -> Any:
    """Like `shade_one`, but fills `result`, channels x pixels, from padded rows. Each of the `lanes` loops over pixels.

    Dr.Jit runs a single vector of lanes on the calling thread. Any more wake its pool, which then spins for 20 ms.
    """
    scalars = _scalars(values, layout.shade + layout.shared)

    def step(pixel: Any) -> tuple[Any]:
        shaded = _shaded(row_of(surface, pixel, layout.surface), scalars, layout.features)
        _store(result, shaded, pixel, pixels, layout)
        return (pixel + lanes,)

    dr.while_loop((type(pixels)(lane),), lambda pixel: pixel < pixels, step)
    return result


def _store(result: Any, shaded: Any, place: Any, stride: Any, layout: Layout) -> None:
    """`stride` is the size of one channel of `result`."""
    for channel, values in enumerate([_packed(shaded)] if layout.packed else shaded):
        dr.scatter(result, values, channel * stride + place, mode=dr.ReduceMode.Permute)


@cache
def _vector_width() -> int:
    """The lanes in one of the CPU's vectors. Dr.Jit does not tell its own count; a wrong one would only be slower."""
    found = np.show_config(mode="dicts").get("SIMD Extensions", {})
    names = {*found.get("baseline", ()), *found.get("found", ())}
    return 16 if names & {"AVX512_SKX", "X86_V4"} else 8 if names & {"AVX", "X86_V3"} else 4


def shade_many(
    surface: Any,
    pixels: Any,
    rows: Any,
    shades: tuple[Any, Any],
    lighting: Any,
    lane: Any,
    result: Any,
    layout: Layout,
) -> Any:
    """Fills `result`, channels x shades x pixels, from padded rows. `shades` counts those, and a pixel's lanes.

    A lane keeps one pixel and loops over its share of the shades, so what they have in common is computed once.
    `lane` numbers the lanes. It is an input because a frozen function takes its launch size from the inputs it reads.
    """
    group = lane // pixels
    pixel, groups = lane - group * pixels, shades[1]
    columns, shared = row_of(surface, pixel, layout.surface), _scalars(lighting, layout.shared)

    def step(shade: Any) -> tuple[Any]:
        shaded = _shaded(columns, row_of(rows, shade, layout.shade) + shared, layout.features)
        _store(result, shaded, shade * pixels + pixel, shades[0] * pixels, layout)
        return (shade + groups,)

    if dr.backend_v(lane) == dr.JitBackend.CUDA:
        step(group)  # each lane has one shade, and a loop would more than double its registers
    else:
        dr.while_loop((group,), lambda shade: shade < shades[0], step)
    return result


def adjoints(
    surface: Any, pixels: Any, rows: Any, lighting: Any, lane: Any, weights: Any, sums: Any, layout: Layout
) -> Any:
    """The gradient, for `rows`, of the result's dot product with `weights`. One lane per shade and pixel.

    It is added to `sums`, since a frozen function would fix the size of an array of its own.
    """
    shade = lane // pixels
    row, columns = row_of(rows, shade, layout.shade), row_of(surface, lane - shade * pixels, layout.surface)
    dr.enable_grad(row)
    dr.backward_from(ops.dot(_shaded(columns, row + _scalars(lighting, layout.shared), layout.features), weights))
    for n, value in enumerate(row):
        dr.scatter_add(sums, dr.grad(value), shade * _padded_width(len(row)) + n, mode=dr.ReduceMode.Local)
    return sums


freeze: Any = partial(dr.freeze, warn_after=1000, auto_opaque=False)
_frozen_one, _frozen_few, _frozen_many, _frozen_adjoints = map(freeze, (shade_one, shade_few, shade_many, adjoints))


def padded(rows: Floats) -> Floats:
    result = np.zeros((len(rows), _padded_width(rows.shape[1])), np.float32)
    result[:, : rows.shape[1]] = rows
    return result.ravel()


def upload(backend: str, values: Any) -> Any:
    """A flat Dr.Jit array from a NumPy array, or from a tensor on its device, which must not change afterwards.

    On the CPU, Dr.Jit borrows the memory and hands it back from a thread of its own. A forked child lacks that thread,
    and would leak all that it lent. So NumPy's arrays are copied, and in a child tensors are too.
    So is a tensor that is not aligned, since the last of a kernel's wide loads could reach into the next page.
    """
    kind = getattr(dr, backend).Float
    if backend == "llvm" and (isinstance(values, np.ndarray) or drjit_forks.inherited or values.data_ptr() % 64):
        # Dr.Jit's own copy would be kept for the thread that frees it, and be lost when that thread ends.
        copy = dr.empty(kind, len(values))
        copy.numpy()[:] = np.asarray(values)
        return copy
    return kind(values)


class Uploaded:
    """A surface in one back end's memory. Rows and lightings may be NumPy arrays, or tensors on its device."""

    def __init__(self, backend: str, surface: Floats | Sequence[Floats]) -> None:
        self.backend, self.types, self.surface = backend, importlib.import_module(f"drjit.{backend}"), surface
        self.pixels = len(surface[0])
        self._lanes: tuple[Any, Any, Any] | None = None

    def _array(self, values: Any) -> Any:
        return upload(self.backend, values)

    def _number(self, value: int) -> Any:
        return dr.opaque(self.types.UInt32, value)

    def _result(self, size: int, layout: Layout) -> Any:
        return dr.empty(self.types.UInt32, size) if layout.packed else dr.empty(self.types.Float, 3 * size)

    @cached_property
    def columns(self) -> list[Any]:
        return [self._array(row) for row in self.surface]

    @cached_property
    def rows(self) -> Any:
        if self.backend != "llvm":
            return self._array(padded(np.transpose(self.surface)))
        # Written straight into Dr.Jit's memory, since copies are most of a new face's first shade.
        rows = dr.empty(self.types.Float, self.pixels * _padded_width(len(self.surface)))
        spare = [self.surface[0]] * (-len(self.surface) % PACKET)
        rows.numpy().reshape(self.pixels, -1)[:] = np.array([*self.surface, *spare]).T
        return rows

    def _next_lanes(self) -> tuple[Any, Any, Any]:
        """For `shade_few`: each lane's number, the count of lanes, and that of pixels.

        Most surfaces are shaded once, as in a video. So only a second shade wakes the pool, for those that follow.
        """
        count = _vector_width() * (2 * dr.thread_count() if self._lanes else 1)
        if not self._lanes or len(self._lanes[0]) != count:
            self._lanes = (
                self._array(np.arange(count, dtype=np.float32)),
                self._number(count),
                self._number(self.pixels),
            )
        return self._lanes

    def shade(self, materials: Floats, lighting: Floats, features: Features, packed: bool = False) -> Any:
        """3 x materials x pixels, from one flattened `Material` per row; or if `packed`, 1 x materials x pixels."""
        layout = Layout(len(self.surface), width(Material), len(lighting), features, packed)
        with drjit_lock:
            if len(materials) > 1:
                shaded = self.shade_rows(padded(materials), len(materials), lighting, layout).numpy()
                return shaded.reshape(-1, len(materials), self.pixels)
            values = self._array(np.concatenate([materials[0], lighting]))
            if self.backend == "llvm" and self.pixels <= _FEW_PIXELS:
                shaded = _frozen_few(self.rows, values, *self._next_lanes(), self._result(self.pixels, layout), layout)
                return shaded.numpy().reshape(-1, 1, self.pixels)
            channels = _frozen_one(self.columns, values, layout)
            return np.array([channel.numpy() for channel in channels])[:, None]

    def shade_rows(self, rows: Any, count: int, lighting: Any, layout: Layout) -> Any:
        """From `count` padded rows to a flat Dr.Jit array of channels x `count` x pixels. Needs `drjit_lock`."""
        groups, size = self._groups(count), count * self.pixels
        shades = self._number(count), self._number(groups)
        inputs = self.rows, self._number(self.pixels), self._array(rows), shades, self._array(lighting)
        result = self._result(size, layout)
        return _frozen_many(*inputs, dr.arange(self.types.UInt32, groups * self.pixels), result, layout)

    def adjoints(self, rows: Any, lighting: Any, weights: Any, layout: Layout) -> Any:
        """The gradient of the padded `rows`. `weights` is 3 x (shades times pixels). Needs `drjit_lock`."""
        ad = importlib.import_module(f"drjit.{self.backend}.ad")
        lanes, pixels = dr.arange(ad.UInt32, weights.shape[1]), ad.UInt32(self._number(self.pixels))
        own_rows, own_lighting, *channels = (ad.Float(self._array(x)) for x in (rows, lighting, *weights))
        sums = dr.opaque(ad.Float, 0, len(rows))
        return _frozen_adjoints(ad.Float(self.rows), pixels, own_rows, own_lighting, lanes, channels, sums, layout)

    def _groups(self, count: int) -> int:
        """How many lanes share each pixel's materials: one each on a GPU, and on a CPU just enough for its threads."""
        if self.backend == "cuda":
            return count
        blocks = min(dr.thread_count(), count * self.pixels // (3 * _BLOCK))
        return min(max(blocks * _BLOCK // self.pixels, 1), count) if blocks > 1 else 1
