"""Reads an ONNX file's graph, without the large onnx package. The fields' numbers are those of onnx.proto."""

import struct
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Array

TYPES = {1: "<f4", 3: "i1", 7: "<i8", 10: "<f2"}
_FLOAT, _INT, _STRING, _TENSOR, _INTS = 1, 2, 3, 4, 7  # types of attribute


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    """An optional input that is left out is ""."""
    outputs: list[str]
    attributes: dict[str, Any]


class Graph(NamedTuple):
    opset: int
    nodes: list[Node]
    weights: dict[str, Array]
    inputs: list[str]
    outputs: list[str]


def read_graph(file: bytes) -> Graph:
    """Raises LookupError or ValueError for a damaged file, and for types that lipshade's networks do not have."""
    model = _fields(memoryview(file))
    graph, (opset,) = _fields(model[7][0]), model[8]
    weights = {_text(tensor[8][0]): _array(tensor) for tensor in map(_fields, graph[5])}
    inputs, outputs = ([_text(_fields(value)[1][0]) for value in graph[field]] for field in (11, 12))
    nodes = [_node(_fields(node)) for node in graph[1]]
    return Graph(_fields(opset)[2][0], nodes, weights, [name for name in inputs if name not in weights], outputs)


def input_shapes(file: bytes) -> dict[str, tuple[int, ...]]:
    """Without the batch axis. Raises as `read_graph` does."""
    shapes = {}
    for value in map(_fields, _fields(_fields(memoryview(file))[7][0])[11]):
        axes = _fields(_fields(_fields(value[2][0])[1][0])[2][0])[1]
        shapes[_text(value[1][0])] = tuple(_fields(axis)[1][0] for axis in axes[1:])
    return shapes


def _node(fields: dict[int, list[Any]]) -> Node:
    attributes = {_text(attribute[1][0]): _attribute(attribute) for attribute in map(_fields, fields[5])}
    return Node(_text(fields[4][0]), list(map(_text, fields[1])), list(map(_text, fields[2])), attributes)


def _attribute(fields: dict[int, list[Any]]) -> Any:
    readers: dict[int, Callable[[], Any]] = {
        _FLOAT: lambda: struct.unpack("<f", fields[2][0])[0],
        _INT: lambda: fields[3][0],
        _STRING: lambda: _text(fields[4][0]),
        _TENSOR: lambda: _array(_fields(fields[5][0])),
        _INTS: lambda: fields[8],
    }
    return readers[fields[20][0]]()


def _array(fields: dict[int, list[Any]]) -> Array:
    return np.frombuffer(fields[9][0], TYPES[fields[2][0]]).reshape(fields[1])


def _text(value: memoryview) -> str:
    return str(value, "utf-8")


def _fields(message: memoryview) -> dict[int, list[Any]]:
    """A protobuf message's values by field: integers, or bytes for everything else."""
    fields: dict[int, list[Any]] = defaultdict(list)
    place = 0
    while place < len(message):
        key, place = _varint(message, place)
        if key & 7 == 0:
            number, place = _varint(message, place)
            fields[key >> 3].append(number - (number >> 63 << 64))
        else:
            size, place = _varint(message, place) if key & 7 == 2 else ({1: 8, 5: 4}[key & 7], place)
            fields[key >> 3].append(message[place : place + size])
            place += size
    if place > len(message):
        raise ValueError("the message is cut short")
    return fields


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    """The number, and the place after it."""
    number = 0
    for n in range(10):
        number |= (message[start + n] & 127) << 7 * n
        if message[start + n] < 128:
            return number, start + n + 1
    raise ValueError("a number is too long")
