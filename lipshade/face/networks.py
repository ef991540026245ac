"""Runs the shipped ONNX networks with OpenCV. ONNX Runtime is avoided because it sends telemetry by default."""

import hashlib
import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..arrays import Array
from ..errors import LipshadeError

_SHIPPED = Path(__file__).parent.parent / "weights"
_lock = threading.Lock()  # a network keeps its input and layers' outputs in itself


def weights_path(name: str) -> Path:
    """A file in the folder that LIPSHADE_WEIGHTS names takes the place of the shipped one."""
    if folder := os.environ.get("LIPSHADE_WEIGHTS"):
        if not Path(folder).is_dir():
            raise LipshadeError(f"LIPSHADE_WEIGHTS names {folder!r}, which is not a folder")
        if (own := Path(folder, name)).exists():
            return own
    return _SHIPPED / name


def weights_digest() -> str:
    """Changes whenever a network that renders does."""
    paths = [weights_path(name) for name in ("matte.onnx", "exposure.onnx", "corrector.onnx", "refiner.safetensors")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.exists())).hexdigest()


@cache
def _load(path: Path) -> Any:
    try:
        return cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
    except (OSError, cv2.error) as error:
        raise LipshadeError(f"cannot load the network {str(path)!r}; reinstall it or train it again") from error


def run(name: str, channels: Array) -> Array:
    """The network's output for one C x H x W input."""
    with _lock:
        network = _load(weights_path(f"{name}.onnx"))
        network.setInput(np.ascontiguousarray(channels[None]))
        return network.forward()[0].copy()
