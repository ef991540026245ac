"""Cuts a part out of a TFLite file, so that a runner which lacks some of its operators can run the rest.

The file is a FlatBuffer. The numbers of its tables' fields are those of TensorFlow Lite's schema.fbs.
"""

import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flatbuffers import flexbuffers

from .._util.arrays import Array

_SUBGRAPHS, _BUFFERS = 2, 4  # of the model
_TENSORS, _GRAPH_INPUTS, _GRAPH_OUTPUTS, _OPERATORS = range(4)  # of a subgraph
_SHAPE, _BUFFER, _NAME, _SPARSITY = 0, 2, 3, 6  # of a tensor
_INPUTS, _OUTPUTS, _CUSTOM_OPTIONS = 1, 2, 5  # of an operator
_DIMENSIONS = 2  # of a sparsity
_SEGMENTS, _INDICES = 3, 5  # of a dimension; each follows the field that gives its type
_INDEX_TYPES = {1: "<i4", 2: "<u2", 3: "u1"}
_ALIGNMENT = 16


class _Table:
    def __init__(self, data: bytearray, pointer: int) -> None:
        self.data, self.start = data, _followed(data, pointer)
        self._fields = self.start - struct.unpack_from("<i", data, self.start)[0]

    def place(self, field: int) -> int:
        """Where the field's value is, or 0 if the table leaves it out."""
        if 4 + 2 * field >= struct.unpack_from("<H", self.data, self._fields)[0]:
            return 0
        (offset,) = struct.unpack_from("<H", self.data, self._fields + 4 + 2 * field)
        return offset and self.start + offset

    def number(self, field: int, kind: str = "<I") -> int:
        return struct.unpack_from(kind, self.data, self.place(field))[0]

    def table(self, field: int) -> "_Table":
        return _Table(self.data, self.place(field))

    def _items(self, field: int) -> tuple[int, int]:
        """Where a vector's items start, and how many there are."""
        vector = _followed(self.data, self.place(field))
        return vector + 4, struct.unpack_from("<I", self.data, vector)[0]

    def array(self, field: int, dtype: str = "<i4") -> Array:
        start, count = self._items(field)
        return np.frombuffer(self.data, dtype, count, start).copy()

    def text(self, field: int) -> str:
        start, count = self._items(field)
        return self.data[start : start + count].decode()

    def tables(self, field: int) -> "list[_Table]":
        start, count = self._items(field)
        return [_Table(self.data, start + 4 * n) for n in range(count)]

    def set_array(self, field: int, values: Array) -> None:
        """Pointers only lead forwards, so the new vector goes at the end of the file."""
        self.data += bytes(-(len(self.data) + 4) % _ALIGNMENT)
        struct.pack_into("<I", self.data, self.place(field), len(self.data) - self.place(field))
        self.data += struct.pack("<I", len(values)) + values.tobytes()

    def keep_tables(self, field: int, kept: "Sequence[_Table]") -> None:
        start, _ = self._items(field)
        pointers = (table.start - start - 4 * n for n, table in enumerate(kept))
        struct.pack_into(f"<{len(kept) + 1}I", self.data, start - 4, len(kept), *pointers)


def _followed(data: bytearray, pointer: int) -> int:
    return pointer + struct.unpack_from("<I", data, pointer)[0]


class _Graph:
    def __init__(self, model: bytes) -> None:
        self.root = _Table(bytearray(model), 0)
        self.table = self.root.tables(_SUBGRAPHS)[0]
        self.tensors, self.operators = self.table.tables(_TENSORS), self.table.tables(_OPERATORS)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {tensor.text(_NAME): n for n, tensor in enumerate(self.tensors)}

    def numbers(self, names: Sequence[str]) -> list[int]:
        return [self._numbers[name] for name in names]


def custom_options(model: bytes) -> list[dict[str, Any]]:
    """The settings of each custom operator that has any, in the order that they run."""
    custom = [operator for operator in _Graph(model).operators if operator.place(_CUSTOM_OPTIONS)]
    options = [operator.array(_CUSTOM_OPTIONS, "u1").tobytes() for operator in custom]
    return [flexbuffers.Loads(packed) for packed in options if packed]


def part(model: bytes, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
    """A model of just the operators that lead from the tensors named `inputs` to `outputs`, with dense weights."""
    graph = _Graph(model)
    given, kept = set(graph.numbers(inputs)), []
    needed = set(graph.numbers(outputs))
    for operator in reversed(graph.operators):
        if needed.intersection(operator.array(_OUTPUTS).tolist()):
            needed |= set(operator.array(_INPUTS).tolist()) - given
            kept.append(operator)
    graph.table.keep_tables(_OPERATORS, _densified(graph, kept[::-1]))
    graph.table.set_array(_GRAPH_INPUTS, np.array(graph.numbers(inputs), "<i4"))
    graph.table.set_array(_GRAPH_OUTPUTS, np.array(graph.numbers(outputs), "<i4"))
    return bytes(graph.root.data)


def _densified(graph: _Graph, operators: list[_Table]) -> list[_Table]:
    """Does the work of each operator that unpacks a sparse tensor, and returns the others."""
    buffers, others = graph.root.tables(_BUFFERS), []
    for operator in operators:
        sparse = graph.tensors[operator.array(_INPUTS)[0]]
        if sparse.place(_SPARSITY):
            dense = graph.tensors[operator.array(_OUTPUTS)[0]]
            buffer = buffers[sparse.number(_BUFFER)]
            buffer.set_array(0, _dense(sparse, buffer.array(0, "u1").view("<f2")).ravel().view("u1"))
            struct.pack_into("<I", dense.data, dense.place(_BUFFER), sparse.number(_BUFFER))
        else:
            others.append(operator)
    return others


def _dense(tensor: _Table, values: Array) -> Array:
    """From compressed sparse rows along the last axis, the one kind that MediaPipe's files have."""
    last = tensor.table(_SPARSITY).tables(_DIMENSIONS)[-1]
    starts, columns = (
        last.table(field).array(0, _INDEX_TYPES[last.number(field - 1, "B")]) for field in (_SEGMENTS, _INDICES)
    )
    dense = np.zeros((len(starts) - 1, tensor.array(_SHAPE)[-1]), values.dtype)
    dense[np.arange(len(dense)).repeat(np.diff(starts.astype(int))), columns] = values
    return dense
