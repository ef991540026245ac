"""The mouth pass as one ONNX file, with the arithmetic of tracking in it, so that every host shares that."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from lipshade_kernels.material import wetting
from lipshade_kernels.records import Material

from ...._util.arrays import Array
from ....networks.runner import weights_path
from ....tiny.mouth_pass import FORMAT, INPUTS, OUTPUTS
from ....tiny.network import ANY_SHADE_KEY
from ...task import onnx_graph
from ..distillation.export import write_look
from .formula import LUMA, MATERIAL_ROWS
from .network import HeadNet, Painter, mean_of

_STILL = 0.03  # of the head's window; a smaller move is partly noise, and is followed only in part
_SPARKLE = 1.0
_MEMORY = 0.85  # the share of the skin's albedo that is kept from the frame before


class _Tracked(nn.Module):
    """docs/looks.md describes its inputs and outputs."""

    def __init__(self, head: HeadNet, painter: Painter) -> None:
        super().__init__()
        self.head, self.painter = head, painter
        flakes = torch.rand(1, 1, 24, 64, generator=torch.Generator().manual_seed(0)) ** 30
        self.flakes = nn.Parameter(flakes - flakes.mean())

    def forward(
        self, head: Tensor, mouth: Tensor, lipstick: Tensor, place: Tensor, memory: Tensor
    ) -> tuple[Tensor, ...]:
        reading = self.head(head)
        # A person's skin does not change, so it is their albedo that is steadied. The light may change at once.
        skin, known = 2.4 * reading.traits[:, -3:], memory[:, 3:]
        albedo = skin - self.head.log_light(head, reading)
        albedo = albedo + (memory[:, :3] - albedo) * (_MEMORY * known)
        cells = self.painter.cells(mouth, reading.traits, skin - albedo)
        painted = self.painter.painted(cells, lipstick, skin - albedo).reshape(tuple(map(int, cells.photo.shape)))
        change = functional.pixel_shuffle((painted - cells.photo) * (0.5 * cells.near + 0.75).clamp(0, 1), 2)
        inside = functional.pixel_shuffle((0.5 * cells.matte - 0.5).clamp(0, 1), 2)
        gain = _detail_gain(mouth, change, inside)
        change = change + self._sparkle(mouth + change, lipstick, place) * inside
        sure = (cells.matte - 1).clamp(0, 1)
        lips = functional.conv2d(mean_of(sure), mouth.new_full((1, 4, 1, 1), 0.25))
        next_place, moved = _followed(place, reading.pose)
        layer = torch.cat([change - gain * mouth, gain], 1)
        return layer, lips, reading.face.sigmoid(), moved, next_place, torch.cat([albedo, 0 * known + 1], 1)

    def _sparkle(self, painted: Tensor, lipstick: Tensor, place: Tensor) -> Tensor:
        """The teacher's flakes lie at random, so they cannot be learned. These fade where the photo is too coarse."""
        material = Material(*lipstick.split(MATERIAL_ROWS, 1))
        strength = material.shimmer * wetting(material.opacity) * (place[:, 6:] * (_SPARKLE / 128)).clamp(0, _SPARKLE)
        rows = torch.cat([self.flakes * strength] * 4, 2)
        return torch.cat([rows, rows], 3) * (painted + 0.3 * mean_of(painted))


def _detail_gain(mouth: Tensor, change: Tensor, inside: Tensor) -> Tensor:
    """What detail too fine for the crop gains. It dims with the lip under a dark lipstick, and grows in a highlight."""
    luma = mouth.new_tensor(LUMA)[None, :, None, None]
    before, added = functional.conv2d(mouth, luma), functional.conv2d(change, luma)
    above = before + added - mean_of((before + added) * inside) / (mean_of(inside) + 1e-4)
    return (added / (before + 0.05)).clamp(-0.8, 0.3) + (10 * above - 0.8).clamp(0, 1.6) * inside


def _followed(place: Tensor, pose: Tensor) -> tuple[Tensor, Tensor]:
    """The windows that `pose` asks for, and how far they are from `place`, in widths of the head's."""
    width, roll = place[:, 2:3], place[:, 3:4]
    x, y, zoom, turn, mouth_x, mouth_y, mouth_zoom = pose.split(1, 1)
    cos, sin = width * roll.cos(), width * roll.sin()

    def at(right: Tensor, down: Tensor) -> list[Tensor]:
        return [place[:, :1] + cos * right - sin * down, place[:, 1:2] + sin * right + cos * down]

    head = [*at(x, y), width * zoom.exp(), roll + turn]
    step = torch.cat([*head, *at(mouth_x, mouth_y + 0.25), 0.5 * width * mouth_zoom.exp()], 1) - place
    shares = torch.cat([step[:, :3] / width, step[:, 3:4], step[:, 4:] / width], 1)
    weights = place.new_tensor([1, 1, 0.25, 0.15, 1, 1, 0.25])[None, :, None, None]
    moved = functional.conv2d(shares * shares, weights).sqrt()
    return place + step * (moved * (1 / _STILL)).clamp(0.2, 1), moved


def export_mouth_pass(head: HeadNet, painter: Painter, path: Path) -> Path:
    examples = (torch.ones(1, *shape) for shape in INPUTS.values())
    graph = onnx_graph(_Tracked(head, painter), *examples, input_names=list(INPUTS), output_names=list(OUTPUTS))
    model = onnx.load_from_string(graph)
    _merge_constants(model.graph)
    _halve_weights(model.graph)
    _shorten_names(model.graph)
    return write_look(model, path, {ANY_SHADE_KEY: "a flattened Material"}, FORMAT)


def export_lipstick(lipstick: Array, path: Path) -> Path:
    """The shipped mouth pass, with its `lipstick` input fixed."""
    model = onnx.load_from_string(weights_path("tiny_mouth.onnx").read_bytes())
    model.graph.input.remove(next(value for value in model.graph.input if value.name == "lipstick"))
    # As a layer that gives only its bias. OpenCV cannot load convolutions whose input is a constant.
    weights = {"nothing": np.zeros((len(lipstick), INPUTS["memory"][0], 1, 1), np.float32), "fixed": lipstick}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(values, name) for name, values in weights.items())
    settings: dict[str, Any] = {
        "kernel_shape": [1, 1],
        "pads": [0] * 4,
        "strides": [1, 1],
        "dilations": [1, 1],
        "group": 1,
    }
    model.graph.node.insert(0, onnx.helper.make_node("Conv", ["memory", *weights], ["lipstick"], **settings))
    return write_look(model, path, {}, FORMAT)


def _merge_constants(graph: onnx.GraphProto) -> None:
    """The exporter writes a node for each use of a number. Matrices stay apart, or OpenCV 4 cannot load them."""
    first: dict[bytes, str] = {}
    renamed = {}
    for node in [node for node in graph.node if node.op_type == "Constant" and len(node.attribute[0].t.dims) < 2]:
        renamed[node.output[0]] = first.setdefault(node.attribute[0].SerializeToString(), node.output[0])
        if renamed[node.output[0]] != node.output[0]:
            graph.node.remove(node)
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Large tensors are stored in float16. Runtimes widen them once, on loading."""
    for tensor in graph.initializer:
        if (values := onnx.numpy_helper.to_array(tensor)).size > 500:
            cast = onnx.helper.make_node("Cast", [f"{tensor.name}/16"], [tensor.name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), cast.input[0]))


def _shorten_names(graph: onnx.GraphProto) -> None:
    names = {name: name for name in ("", *INPUTS, *OUTPUTS)}
    for tensor in graph.initializer:
        tensor.name = names.setdefault(tensor.name, f"t{len(names)}")
    for node in graph.node:
        node.ClearField("name")
        for ends in node.input, node.output:
            ends[:] = [names.setdefault(name, f"t{len(names)}") for name in ends]
