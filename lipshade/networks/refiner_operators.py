"""The ONNX operators that only the refiner has. Importing this module adds them to those that are translated."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from .._util.arrays import Array
from . import onnx_file, translate
from .builder import Layer, Model, require


@dataclass
class _Kernels:
    """A convolution's weights in 8 bits, outputs x inputs x H x W, and the size of a step for each output."""

    steps: Array
    scales: Array


def _dequantize(steps: Array, scales: Array, zeros: Array, *, axis: int) -> _Kernels:
    require(steps.ndim == 4 and axis == 0 and not zeros.any())
    return _Kernels(steps, scales)


def _conv(model: Model, x: Layer, weights: Array, *bias: Array, **attributes: Any) -> Layer:
    """Given weights in 8 bits, LiteRT rounds the input to 8 bits too, and runs several times as fast."""
    if weights.dtype != object:
        return translate._conv(model, x, weights, *bias, **attributes)
    kernels: _Kernels = weights.item()
    result = translate._conv(model, x, kernels.steps, *bias, **attributes)
    tensor = model._tensors[model._operators[-1].inputs[1]]
    tensor.type, tensor.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
    tensor.quantization.scale, tensor.quantization.zeroPoint = kernels.scales.tolist(), [0] * len(kernels.scales)
    model._buffers[tensor.buffer].data = kernels.steps.transpose(0, 2, 3, 1).ravel().view("u1")
    return result


def _halve(
    name: str, model: Model, x: Layer, *, kernel_shape: list[int], strides: list[int], pads: list[int],
    ceil_mode: int = 0, dilations: Any = (1, 1), count_include_pad: int = 0,
) -> Layer:  # fmt: skip
    require(kernel_shape == strides == [2, 2] and set(dilations) == {1} and not any(pads) and not ceil_mode)
    shape = (*x.shape[:2], x.shape[2] // 2, x.shape[3] // 2)
    return model.add(name, [x], shape, "Pool2D", padding=1, strideH=2, strideW=2, filterHeight=2, filterWidth=2)


def _leaky_relu(model: Model, x: Layer, *, alpha: float) -> Layer:
    return model.add("LEAKY_RELU", [x], x.shape, "LeakyRelu", alpha=alpha)


onnx_file.TYPES[3] = "i1"
translate._ON_CONSTANTS["DequantizeLinear"] = _dequantize
translate._ON_LAYERS["LeakyRelu"] = _leaky_relu
translate._ON_PICTURES |= {
    "AveragePool": partial(_halve, "AVERAGE_POOL_2D"),
    "Conv": _conv,
    "MaxPool": partial(_halve, "MAX_POOL_2D"),
}
