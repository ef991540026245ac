"""The refiner as an ONNX file, which holds its VGG encoder too."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from .._util.files import atomic_write
from ..learned.crop import CPU, SIZE
from ..learned.refiner import Refiner, blended
from ..learned.vgg import frozen_vgg
from ..rendering.refining import FEATURES, PHOTO_FEATURES
from .task import onnx_graph


class _OneShade(nn.Module):
    """Takes the photo's features as inputs, so that they are computed once for each face."""

    def __init__(self, refiner: Refiner) -> None:
        super().__init__()
        self.refiner, self.encoder = refiner, frozen_vgg(refiner.encoder, CPU)  # the exporter names a child's weights

    def forward(self, photo: Tensor, first: Tensor, matte: Tensor, *photo_features: Tensor) -> tuple[Tensor, ...]:
        features = self.refiner.features(first)
        return self.refiner.decode(blended(photo_features, features), photo, first, matte), *features


def export_refiner(refiner: Refiner, path: Path) -> Path:
    photo, first, matte = (torch.zeros(1, channels, *SIZE[::-1]) for channels in (3, 3, 1))
    examples, names = [photo, first, matte, *refiner.features(photo)], ["photo", "first", "matte", *PHOTO_FEATURES]
    graph = onnx_graph(_OneShade(refiner), *examples, input_names=names, output_names=["residual", *FEATURES])
    model = onnx.load_model_from_string(graph)
    for tensor in list(model.graph.initializer):
        # The first layer is small, and rounding its input would lose the picture's finest steps.
        if tensor.name.startswith("encoder.") and len(tensor.dims) == 4 and tensor.dims[1] > 3:
            _store_in_8_bits(model.graph, tensor)
    with atomic_write(path) as file:
        file.write(model.SerializeToString())
    return path


def _store_in_8_bits(graph: onnx.GraphProto, tensor: onnx.TensorProto) -> None:
    """Replaces a convolution's weights by integers of -127..127, with a scale for each output channel."""
    weights = numpy_helper.to_array(tensor)
    scales = np.maximum(np.abs(weights).max((1, 2, 3)), 1e-12) / np.float32(127)
    steps = np.rint(weights / scales[:, None, None, None]).astype(np.int8)
    parts = {"steps": steps, "scales": scales, "zeros": np.zeros(len(scales), np.int8)}
    stored = [numpy_helper.from_array(values, f"{tensor.name}.{name}") for name, values in parts.items()]
    graph.node.insert(0, onnx.helper.make_node("DequantizeLinear", [x.name for x in stored], [tensor.name], axis=0))
    graph.initializer.remove(tensor)
    graph.initializer.extend(stored)
