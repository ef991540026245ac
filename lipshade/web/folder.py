"""Writes the element, its networks, its runtime and a sample page into one folder."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from lipshade_kernels.records import Material

from .._util.files import atomic_write, read_bytes
from ..errors import LipshadeError
from ..face.finding import tiles
from ..lipstick import COLORS, FINISHES, SCALARS, Lipstick
from ..tiny import face_pass, mouth_pass, network, search
from .runtime import runtime_files

_STATIC = Path(__file__).parent / "static"
_WRITTEN = "lipshade-files.json"
"""The SHA-256 of each file as it was written, by which a later run tells its own files from the user's."""
_SHARED = {
    face_pass: "FACE_HEIGHT LIPS_STRIDE POSSIBLE SIZE",
    mouth_pass: "HEAD_SPAN INPUTS MOUTH_DROP MOUTH_SPAN",
    network: "ANY_SHADE_KEY FORMAT_KEY LARGEST_FILE NEWEST_FORMAT TAIL",
    search: "CLEAR_LIPS LEAST_AREA LEAST_LIPS MOST_GUESSES NO_FACE SAME_MOUTH SETTLED STEPS SURE_FACE TILES_ACROSS",
}


def write_folder(folder: Path, runtime: Path | None = None) -> int:
    """Returns its size in bytes. A file of the user's, or one that they have edited, is never replaced."""
    files = {path.name: read_bytes(path) for path in sorted(_STATIC.iterdir())} | {"settings.js": _settings()}
    files |= {f"{name}.onnx": network.shipped(name).graph for name in ("tiny", "tiny_mouth")}
    files |= runtime_files(folder, runtime)
    digests, earlier = {name: _digest(content) for name, content in files.items()}, {}
    with suppress(OSError, ValueError, TypeError):
        earlier = dict(json.loads((folder / _WRITTEN).read_bytes()))
    for name, digest in digests.items():
        if (path := folder / name).exists() and _digest(read_bytes(path)) not in (digest, earlier.get(name)):
            raise LipshadeError(f"{str(path)!r} is your own or has been edited; move it, or choose another folder")
    for name, content in (files | {_WRITTEN: json.dumps(digests, indent=1).encode()}).items():
        with atomic_write(folder / name) as file:
            file.write(content)
    return sum(map(len, files.values()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _settings() -> bytes:
    """The numbers that Python and JavaScript share, outside the networks."""
    finishes = {name: {key: getattr(Lipstick("#000000", name), key) for key in SCALARS} for name in FINISHES}
    values = {name: getattr(module, name) for module, names in _SHARED.items() for name in names.split()}
    values |= {"COLORS": COLORS, "SCALARS": SCALARS, "MATERIAL": Material._fields, "FINISHES": finishes}
    lines = (f"export const {name} = {json.dumps(x)};\n" for name, x in (values | {"TILE_STEP": tiles._STEP}).items())
    return "".join(["// Written by `lipshade web`.\n", *lines]).encode()
