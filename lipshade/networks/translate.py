"""Turns a plain convolutional ONNX network into a TFLite model, since LiteRT runs it faster than OpenCV.

It knows only the operators of lipshade's own networks, as opset 17 defines them. Any other network is left to OpenCV.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._util.arrays import Array
from .builder import AS_IN_ONNX, CHANNELS_LAST, Layer, Model, Quantized, require
from .onnx_file import TYPES, Node, read_graph

_OPSET = 17
_ELEMENTWISE = {name: name.upper() for name in ("Relu", "Tanh", "Exp", "Log", "Sqrt", "Neg", "Sin", "Cos")}
_ELEMENTWISE["Sigmoid"] = "LOGISTIC"
_ARITHMETIC = {"Add": "ADD", "Sub": "SUB", "Mul": "MUL", "Div": "DIV", "Max": "MAXIMUM", "Min": "MINIMUM"}
# For nodes whose inputs are all known before the network runs.
_ON_CONSTANTS: dict[str, Callable[..., Any]] = {
    "Constant": lambda value: value,
    "Identity": lambda x: x,
    "Shape": np.shape,
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Relu": lambda x: np.maximum(x, 0),
    "Cast": lambda x, to: x.astype(TYPES[to]),
    "Reshape": lambda x, shape, allowzero: x.reshape(shape),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "Transpose": lambda x, perm: x.transpose(perm),
    "Div": lambda a, b: (a / b).astype(a.dtype),
    "MatMul": operator.matmul,
    "Tanh": np.tanh,
    "Gather": lambda x, indices, axis=0: x.take(indices, axis),
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Slice": lambda x, *bounds: x[_slices(x.ndim, *bounds)],
}


def translated(file: bytes, shapes: Mapping[str, tuple[int, ...]], outputs: Sequence[str] = ()) -> bytes | None:
    """The part that leads to `outputs`, from inputs of C x H x W. None if the network cannot be translated.

    As for OpenCV, a lone input is named "" and a lone output needs no name. The model's ends have channels last.
    """
    try:
        graph, model = read_graph(file), Model()
        require(graph.opset == _OPSET and (outputs or len(graph.outputs) == 1))
        sources = {name or graph.inputs[0]: model.layer((1, *shape)) for name, shape in shapes.items()}
        values: dict[str, Any] = {"": None, **sources, **graph.weights}
        for node in _leading_to(outputs := outputs or graph.outputs, graph.nodes):
            results = _apply(model, node, [values[name] for name in node.inputs])
            values.update(zip(node.outputs, results if isinstance(results, list) else [results], strict=True))
        return model.packed(list(sources.values()), [model.ordered(values[x], CHANNELS_LAST) for x in outputs])
    except (LookupError, ValueError, TypeError, AttributeError):
        return None


def _leading_to(outputs: Sequence[str], nodes: list[Node]) -> list[Node]:
    needed, kept = set(outputs), []
    for node in reversed(nodes):
        if needed.intersection(node.outputs):
            needed.update(node.inputs)
            kept.append(node)
    return kept[::-1]


def _apply(model: Model, node: Node, inputs: list[Any]) -> Any:
    """An attribute that a function here does not take raises TypeError, so none is ignored."""
    if node.operator == "DequantizeLinear":
        return _quantized(*inputs, **node.attributes)
    if not any(isinstance(value, Layer) for value in inputs):
        return np.asarray(_ON_CONSTANTS[node.operator](*inputs, **node.attributes))
    if node.operator in _ELEMENTWISE:
        return model.add(_ELEMENTWISE[node.operator], inputs, inputs[0].shape)
    if node.operator in _ARITHMETIC:
        return _arithmetic(model, _ARITHMETIC[node.operator], *inputs)
    if node.operator in _ON_PICTURES:
        picture = model.ordered(inputs[0], CHANNELS_LAST)
        return _ON_PICTURES[node.operator](model, picture, *inputs[1:], **node.attributes)
    return _ON_LAYERS[node.operator](model, *inputs, **node.attributes)


def _quantized(steps: Array, scales: Array, zeros: Array, *, axis: int) -> Quantized:
    """Only a convolution takes the result."""
    require(steps.dtype == np.int8 and steps.ndim == 4 and axis == 0 and not zeros.any())
    return Quantized(steps, scales)


def _slices(rank: int, starts: Array, ends: Array, axes: Array, steps: Any = (1,)) -> tuple[slice, ...]:
    require(set(steps) == {1})
    slices = [slice(None)] * rank
    for axis, start, end in zip(axes, starts, ends, strict=True):
        slices[axis] = slice(start, end)
    return tuple(slices)


def _arithmetic(model: Model, name: str, a: Any, b: Any) -> Layer:
    order = (a if isinstance(a, Layer) else b).order
    inputs, options = [model.ordered(x, order) for x in (a, b)], "" if name.endswith("IMUM") else name.title()
    return model.add(name, inputs, np.broadcast_shapes(a.shape, b.shape), options)


def _cast(model: Model, x: Layer, *, to: int) -> Layer:
    require(TYPES[to] == "<f4")
    return x


def _clip(model: Model, x: Layer, low: Array | None = None, high: Array | None = None) -> Layer:
    x = x if low is None else _arithmetic(model, "MAXIMUM", x, low)
    return x if high is None else _arithmetic(model, "MINIMUM", x, high)


def _reshape(model: Model, x: Layer, shape: Array, *, allowzero: int = 0) -> Layer:
    """The result keeps ONNX's order, in which a formula over rows of pixels runs fastest."""
    require(shape.all())
    known = np.empty(x.shape, bool).reshape(shape).shape
    return model.add("RESHAPE", [model.ordered(x, AS_IN_ONNX), np.array(known)], known)


def _matmul(model: Model, a: Any, b: Layer) -> Layer:
    inputs = [model.ordered(x, AS_IN_ONNX) for x in (a, b)]
    require(np.prod(a.shape[:-2]) == 1)
    return model.add("BATCH_MATMUL", inputs, (*b.shape[:2], a.shape[-2], b.shape[3]), "BatchMatMul")


def _conv(
    model: Model, x: Layer, weights: Array | Quantized, bias: Array | None = None, *,
    kernel_shape: list[int], pads: list[int], strides: list[int], dilations: list[int], group: int,
) -> Layer:  # fmt: skip
    require(group == 1 and dilations == [1, 1] and weights.shape[1] == x.shape[1])
    sides = np.add(x.shape[2:], np.add(pads[:2], pads[2:]))
    if any(pads):  # LiteRT folds this into the convolution
        x = model.add("PAD", [x, np.array([(0, 0), pads[::2], pads[1::2], (0, 0)])], (*x.shape[:2], *sides))
    inputs = [x, weights.transpose(0, 2, 3, 1), np.zeros(weights.shape[0], "f4") if bias is None else bias]
    shape = (1, weights.shape[0], *((sides - kernel_shape) // strides + 1))
    return model.add("CONV_2D", inputs, shape, "Conv2D", padding=1, strideH=strides[0], strideW=strides[1])


def _halve(
    name: str, model: Model, x: Layer, *, kernel_shape: list[int], strides: list[int], pads: list[int],
    ceil_mode: int = 0, dilations: Any = (1, 1), count_include_pad: int = 0,
) -> Layer:  # fmt: skip
    require(kernel_shape == strides == [2, 2] and set(dilations) == {1} and not any(pads) and not ceil_mode)
    shape = (*x.shape[:2], x.shape[2] // 2, x.shape[3] // 2)
    return model.add(name, [x], shape, "Pool2D", padding=1, strideH=2, strideW=2, filterHeight=2, filterWidth=2)


def _mean(model: Model, x: Layer) -> Layer:
    return model.add("MEAN", [x, np.array([1, 2])], (*x.shape[:2], 1, 1), "Reducer", keepDims=True)


def _resize(
    model: Model, x: Layer, region: None, scales: Array | None, sizes: Array | None = None, *,
    mode: str, coordinate_transformation_mode: str, cubic_coeff_a: float, nearest_mode: str,
) -> Layer:  # fmt: skip
    shape = np.multiply(x.shape, scales) if sizes is None else sizes  # type: ignore[arg-type]
    # Every mode spreads a single cell alike.
    require(x.shape[2:] == (1, 1) or (mode, coordinate_transformation_mode) == ("linear", "half_pixel"))
    require(tuple(shape[:2]) == x.shape[:2] and not (shape % 1).any())
    return model.add("RESIZE_BILINEAR", [x, shape[2:].astype(int)], shape, "ResizeBilinear", halfPixelCenters=True)


def _slice(model: Model, x: Layer, *bounds: Array) -> Layer:
    spans = [range(length)[part] for length, part in zip(x.shape, _slices(4, *bounds))]
    starts, shape = [span.start for span in spans], list(map(len, spans))
    return model.add("SLICE", [x, np.take(starts, x.order), np.take(shape, x.order)], shape)


def _split(model: Model, x: Layer, sizes: Array, *, axis: int) -> list[Layer]:
    return [_slice(model, x, *np.array([[end - size], [end], [axis]])) for size, end in zip(sizes, sizes.cumsum())]


def _concat(model: Model, *parts: Layer, axis: int) -> Layer:
    require(axis > 0 and all(isinstance(part, Layer) for part in parts))
    shape, order = list(parts[0].shape), parts[0].order
    shape[axis] = sum(part.shape[axis] for part in parts)
    inputs = [model.ordered(part, order) for part in parts]
    return model.add("CONCATENATION", inputs, shape, "Concatenation", axis=order.index(axis))


def _depth_to_space(model: Model, x: Layer, *, blocksize: int, mode: str) -> Layer:
    """TFLite takes the channels in the other order, so a convolution first shuffles them."""
    require(mode == "CRD")
    _, channels, height, width = x.shape
    shuffle = np.eye(channels, dtype="f4")[np.arange(channels).reshape(-1, blocksize**2).T.ravel(), :, None, None]
    x = _conv(model, x, shuffle, kernel_shape=[1, 1], pads=[0] * 4, strides=[1, 1], dilations=[1, 1], group=1)
    shape = (1, channels // blocksize**2, height * blocksize, width * blocksize)
    return model.add("DEPTH_TO_SPACE", [x], shape, "DepthToSpace", blockSize=blocksize)


def _instance_norm(model: Model, x: Layer, scale: Array, bias: Array, *, epsilon: float) -> Layer:
    centred = _arithmetic(model, "SUB", x, _mean(model, x))
    variance = _arithmetic(model, "ADD", _mean(model, _arithmetic(model, "MUL", centred, centred)), np.array(epsilon))
    gain = _arithmetic(model, "MUL", model.add("RSQRT", [variance], variance.shape), scale[:, None, None])
    return _arithmetic(model, "ADD", _arithmetic(model, "MUL", centred, gain), bias[:, None, None])


_ON_PICTURES: dict[str, Callable[..., Any]] = {
    "AveragePool": partial(_halve, "AVERAGE_POOL_2D"),
    "Conv": _conv,
    "DepthToSpace": _depth_to_space,
    "GlobalAveragePool": _mean,
    "InstanceNormalization": _instance_norm,
    "MaxPool": partial(_halve, "MAX_POOL_2D"),
    "Resize": _resize,
}
_ON_LAYERS: dict[str, Callable[..., Any]] = {
    "Cast": _cast,
    "Clip": _clip,
    "Concat": _concat,
    "LeakyRelu": lambda model, x, alpha: model.add("LEAKY_RELU", [x], x.shape, "LeakyRelu", alpha=alpha),
    "MatMul": _matmul,
    "Reshape": _reshape,
    "Shape": lambda model, x: np.array(x.shape),
    "Slice": _slice,
    "Split": _split,
}
