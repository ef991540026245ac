"""Runs ONNX networks, with LiteRT or OpenCV. ONNX Runtime is avoided because it sends telemetry by default."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .._util.arrays import Array, floats
from .._util.files import read_bytes
from .._util.layout import channels_first, channels_last
from ..errors import LipshadeError
from . import lite, opencv
from .onnx_file import input_shapes

_Shapes = tuple[tuple[str, tuple[int, ...]], ...]
FAILURES = (cv2.error, RuntimeError, ValueError)
"""What a damaged network raises."""


def users_folder() -> Path | None:
    """The one that LIPSHADE_WEIGHTS names."""
    if not (folder := os.environ.get("LIPSHADE_WEIGHTS")):
        return None
    if not Path(folder).is_dir():
        raise LipshadeError(f"LIPSHADE_WEIGHTS names {folder!r}, which is not a folder")
    return Path(folder)


@cache
def _shipped(name: str) -> Path:
    return Path(__file__).parent.parent / "weights" / name


def weights_path(name: str) -> Path:
    """A file in the user's folder takes the place of the shipped one."""
    folder = users_folder()
    return folder / name if folder and (folder / name).exists() else _shipped(name)


def weights_digest() -> str:
    """Changes whenever a network that renders does."""
    stages = "finder", "matte", "shadow", "exposure", "corrector", "refiner", "tiny", "tiny_mouth"
    paths = map(weights_path, ["refiner.safetensors", *(f"{name}.onnx" for name in stages)])
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.exists())).hexdigest()


@lru_cache(maxsize=16)
def _loaded(graph: bytes) -> Any:
    return cv2.dnn.readNetFromONNX(np.frombuffer(graph, np.uint8))


_read_once = cache(read_bytes)


def run_graph(graph: bytes, inputs: Mapping[str, Array], outputs: Sequence[str] = ()) -> list[Array]:
    """Without a batch axis, in or out. A graph with one input and one output needs no names."""
    with opencv.lock:
        return opencv.forward(_loaded(graph), inputs, outputs)


@lru_cache(maxsize=16)
def _on_litert(graph: bytes, shapes: _Shapes, outputs: tuple[str, ...] = ()) -> lite.LiteNetwork | None:
    if not lite.litert():
        return None
    from .translate import translated

    model = translated(graph, dict(shapes), outputs)
    return lite.LiteNetwork(model) if model else None


def run_fastest(graph: bytes, inputs: Mapping[str, Array], outputs: Sequence[str] = ()) -> list[Array]:
    """Like `run_graph`, but with LiteRT where that can. Arrays are C x H x W. A model is built for each shape."""
    if network := _on_litert(graph, tuple((name, x.shape) for name, x in inputs.items()), tuple(outputs)):
        results = network(*(channels_last(floats(x)) for x in inputs.values()))
        return [channels_first(result) for result in results]
    return run_graph(graph, inputs, outputs)


def run(name: str, channels: Array) -> Array:
    """The network's output for one C x H x W input."""
    path = weights_path(f"{name}.onnx")
    try:
        return run_fastest(_read_once(path), {"": channels})[0]
    except FAILURES as error:
        raise LipshadeError(f"cannot run the network {str(path)!r}; reinstall it or train it again") from error


@cache
def load(name: str) -> None:
    """Does the slow part of the network's first `run` ahead of time. A damaged one is left for `run` to report."""
    with suppress(LipshadeError, LookupError, TypeError, *FAILURES):
        (shape,) = input_shapes(_read_once(weights_path(f"{name}.onnx"))).values()
        run(name, np.zeros(shape, np.float32))
