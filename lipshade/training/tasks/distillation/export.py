"""The face pass as one ONNX file."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ...._util.arrays import Array
from ...._util.files import atomic_write
from ....learned.tiny import TinyNet
from ....tiny.face_pass import FORMAT, OUTPUTS, SIZE
from ....tiny.network import ANY_SHADE_KEY, FORMAT_KEY
from ...task import onnx_graph


class _OneLook(nn.Module):
    def __init__(self, network: TinyNet, shade: Array) -> None:
        super().__init__()
        self.network, self.shade = network, torch.from_numpy(shade)[None]

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        return self.network(photo, self.shade)


def export_look(network: TinyNet, path: Path, shade: Array | None) -> Path:
    """With a `shade` the file takes only a photo. Without one it takes a lipstick too."""
    inputs = {"photo": torch.zeros(1, 3, SIZE, SIZE)} | ({"lipstick": torch.zeros(1, 5)} if shade is None else {})
    module = network if shade is None else _OneLook(network, shade)
    model = onnx.load_from_string(
        onnx_graph(module, *inputs.values(), input_names=list(inputs), output_names=list(OUTPUTS))
    )
    notes = {ANY_SHADE_KEY: "red, green, blue, roughness, opacity"} if shade is None else {}
    return write_look(model, path, notes, FORMAT)


def write_look(model: onnx.ModelProto, path: Path, notes: dict[str, str], version: int) -> Path:
    onnx.helper.set_model_props(model, notes | {FORMAT_KEY: str(version)})
    with atomic_write(path) as file:
        file.write(model.SerializeToString())
    return path
