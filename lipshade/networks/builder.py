"""Builds a TFLite model, operator by operator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .._util.arrays import Array


class Layer(NamedTuple):
    """A tensor that is computed when the network runs. Its shape is ONNX's, 1 x C x H x W."""

    number: int
    shape: tuple[int, ...]
    order: tuple[int, ...]
    """Of its axes in TFLite."""


@dataclass
class Quantized:
    """A constant in 8 bits, with the size of a step for each index of its first axis.

    Given such weights, LiteRT rounds a convolution's input to 8 bits too, and runs several times as fast.
    """

    steps: Array
    scales: Array

    def __post_init__(self) -> None:
        self.shape = self.steps.shape

    def transpose(self, *axes: int) -> "Quantized":
        return Quantized(self.steps.transpose(axes), self.scales)


CHANNELS_LAST, AS_IN_ONNX = (0, 2, 3, 1), (0, 1, 2, 3)


def require(condition: object) -> None:
    if not condition:
        raise ValueError("this use of an operator is not translated")


def _record(kind: str, **fields: Any) -> Any:
    """One of the schema's tables."""
    vars(record := getattr(schema, f"{kind}T")()).update(fields)
    return record


class Model:
    def __init__(self) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._codes: dict[int, int] = {}
        self._buffers = [_record("Buffer")]  # the first is empty, for the tensors that are computed

    def layer(self, shape: Any, order: tuple[int, ...] = CHANNELS_LAST) -> Layer:
        require(len(shape) == 4 and shape[0] == 1)
        self._tensors.append(_record("Tensor", shape=[int(shape[axis]) for axis in order]))
        return Layer(len(self._tensors) - 1, tuple(map(int, shape)), order)

    def ordered(self, x: Any, order: tuple[int, ...]) -> Any:
        """A layer or a constant of ONNX's shape, with its axes in that order."""
        if not isinstance(x, Layer):
            return np.array(x, "f4", ndmin=4).transpose(order)
        if x.order == order:
            return x
        return self.add("TRANSPOSE", [x, np.array([x.order.index(axis) for axis in order])], x.shape, order=order)

    def _constant(self, values: Array | Quantized) -> int:
        steps = None
        if isinstance(values, Quantized):
            steps = _record("QuantizationParameters", scale=values.scales.tolist(), zeroPoint=[0] * len(values.scales))
            kind, dtype, values = "INT8", "i1", values.steps
        else:
            kind, dtype = ("FLOAT32", "<f4") if values.dtype.kind == "f" else ("INT32", "<i4")
        fields = {"shape": list(values.shape), "type": getattr(schema.TensorType, kind), "buffer": len(self._buffers)}
        self._buffers.append(_record("Buffer", data=np.ascontiguousarray(values, dtype).ravel().view("u1")))
        self._tensors.append(_record("Tensor", quantization=steps, **fields))
        return len(self._tensors) - 1

    def add(
        self, name: str, inputs: list[Any], shape: Any, options: str = "", order: tuple[int, ...] = (), **settings: Any
    ) -> Layer:
        """Constant inputs are in TFLite's layout. The result's `shape` is ONNX's, in the first layer's `order`."""
        numbers = [x.number if isinstance(x, Layer) else self._constant(x) for x in inputs]
        code = self._codes.setdefault(getattr(schema.BuiltinOperator, name), len(self._codes))
        result = self.layer(shape, order or next(x.order for x in inputs if isinstance(x, Layer)))
        self._operators.append(step := _record("Operator", opcodeIndex=code, inputs=numbers, outputs=[result.number]))
        if options:
            step.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            step.builtinOptions = _record(f"{options}Options", **settings)
        return result

    def packed(self, sources: Sequence[Layer], results: Sequence[Layer]) -> bytes:
        ends = {"inputs": [x.number for x in sources], "outputs": [x.number for x in results]}
        graph = _record("SubGraph", tensors=self._tensors, operators=self._operators, **ends)
        codes = [
            _record("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127)) for code in self._codes
        ]
        model = _record("Model", version=3, operatorCodes=codes, subgraphs=[graph], buffers=self._buffers)
        builder = flatbuffers.Builder(1 << 20)
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())
