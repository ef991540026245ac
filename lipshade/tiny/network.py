"""A look's ONNX file. Format 1 holds a face pass, and format 2 a mouth pass."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .._util.arrays import Array
from .._util.files import read_bytes
from .._util.tensors import tensors_in
from ..errors import LipshadeError, SettingError
from ..lipstick import Lipstick
from ..networks import runner

FORMAT_KEY, NEWEST_FORMAT = "lipshade_look", 2
ANY_SHADE_KEY = "lipshade_lipstick"
LARGEST_FILE = 64_000_000
TAIL = 4096
"""Bytes at the end of the file that hold its metadata, which neither OpenCV nor onnxruntime-web reads."""
_VERSION = re.compile(FORMAT_KEY.encode() + rb"\x12[\x01-\x09](\d+)")


class LookFile(NamedTuple):
    path: Path
    graph: bytes
    format: int
    takes_lipstick: bool

    @classmethod
    def read(cls, path: Path) -> "LookFile":
        graph = b"" if path.is_file() and path.stat().st_size > LARGEST_FILE else read_bytes(path)
        if not (version := _VERSION.search(graph, max(len(graph) - TAIL, 0))) or not int(version[1]):
            raise LipshadeError(f"{str(path)!r} is no look, or is cut short; `lipshade distill` writes one")
        if int(version[1]) > NEWEST_FORMAT:
            raise LipshadeError(f"{str(path)!r} is a look of format {int(version[1])}; upgrade lipshade")
        return cls(path, graph, int(version[1]), ANY_SHADE_KEY.encode() in graph[-TAIL:])

    def run(self, inputs: Mapping[str, Array], outputs: Sequence[str]) -> list[Array]:
        """Without a batch axis, in or out."""
        try:
            # The face pass has operators that only OpenCV runs.
            return (runner.run_graph if self.format == 1 else runner.run_fastest)(self.graph, inputs, outputs)
        except runner.FAILURES as error:
            raise LipshadeError(f"{str(self.path)!r} is damaged; distill the look again") from error


_read_once = cache(LookFile.read)


def shipped(name: str) -> LookFile:
    return _read_once(runner.weights_path(f"{name}.onnx"))


def checked_shade(lipstick: Lipstick) -> Lipstick:
    if tensors_in([lipstick]):
        raise SettingError("the tiny method has no gradients; give plain numbers, or use the default method")
    return lipstick
