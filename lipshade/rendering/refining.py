"""The refined method for arrays: the refiner's ONNX file, or torch for weights that have none and for a GPU."""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from .._util.arrays import Array, floats
from .._util.files import read_bytes
from ..errors import LipshadeError, import_extra
from ..face.face import Face, once_per_face
from ..face.mouth_crop import ArrayCrop
from ..networks import runner
from ..networks.onnx_file import input_shapes

FEATURES = [f"features{n}" for n in range(4)]
"""The ONNX file's outputs after "residual": the encoder's levels for the picture "first"."""
PHOTO_FEATURES = [f"photo_{name}" for name in FEATURES]
"""Its inputs after "photo", "first" and "matte": those levels for the photo, which no shade changes."""


def in_torch(purpose: str) -> ModuleType:
    return import_extra("lipshade.learned.refiner", "torch", purpose)


def graph_path() -> Path | None:
    """The refiner's ONNX file. None if the user's own weights, which win over the shipped ones, have none."""
    graph, tensors = runner.weights_path("refiner.onnx"), runner.weights_path("refiner.safetensors")
    if graph.parent != tensors.parent == runner.users_folder():
        in_torch(f"{str(tensors)!r} has no refiner.onnx beside it, so the refined method")
        return None
    return graph


def refine(face: Face, lips: Array, opacities: list[float], backend: str) -> Array:
    """3 x shades x N lip pixels from the first stage, refined. `backend` has shaded them."""
    path, on_gpu = graph_path(), _on_gpu(backend)
    if path is None or (on_gpu and path.parent == runner.weights_path("refiner.safetensors").parent):
        return in_torch("the refined method").refine_array(face, lips, opacities, "cuda" if on_gpu else "cpu")
    crop, known = _crop(face), _photo_features(face)
    if path not in known:
        levels = _run(path, crop, crop.photo[0], [], FEATURES)
        # Channels last in memory, as LiteRT takes them.
        known[path] = [np.ascontiguousarray(x.transpose(1, 2, 0)).transpose(2, 0, 1) for x in levels]
    residuals = [_run(path, crop, first, known[path], ["residual"])[0] for first in crop.showing(lips)]
    return crop.refined(lips, np.stack(residuals), floats(opacities))


def _on_gpu(backend: str) -> bool:
    """A job that was too small for Dr.Jit's GPU back end does not start torch's."""
    if backend != "cuda" and not ((torch := sys.modules.get("torch")) and torch.cuda.is_initialized()):
        return False
    try:
        in_torch("a GPU")
    except LipshadeError:
        return False
    return sys.modules["torch"].cuda.is_available()


_crop = once_per_face(ArrayCrop)


@once_per_face
def _photo_features(face: Face) -> dict[Path, list[Array]]:
    """By ONNX file, since LIPSHADE_WEIGHTS may change while a face lives."""
    return {}


_graph = cache(read_bytes)


def _run(path: Path, crop: ArrayCrop, first: Array, photo_features: list[Array], outputs: Sequence[str]) -> list[Array]:
    """With no `photo_features`, the graph gets zeros for them."""
    inputs = {"photo": crop.photo[0], "first": first, "matte": crop.matte[0]}
    try:
        levels = photo_features or [np.zeros(input_shapes(_graph(path))[name], np.float32) for name in PHOTO_FEATURES]
        return runner.run_fastest(_graph(path), inputs | dict(zip(PHOTO_FEATURES, levels)), outputs)
    except (*runner.FAILURES, LookupError) as error:
        raise LipshadeError(f"cannot run the network {str(path)!r}; reinstall it or train it again") from error
