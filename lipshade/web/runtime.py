"""The two files of onnxruntime-web that the element needs: its plain WebAssembly build, a tenth of the package."""

import hashlib
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from ..errors import LipshadeError

PACKAGE, VERSION = "onnxruntime-web", "1.31.1"
# Its name in the folder, which every server gives the right type; its name in the package; and its SHA-256.
_FILES = {
    "runtime.js": ("ort.wasm.bundle.min.mjs", "51bd7168175767324ab0acfcfc4ca94a096a3826e3ebac9ccc4f195eb865f8dd"),
    "runtime.wasm": ("ort-wasm-simd-threaded.wasm", "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d"),
}
_PATIENCE = 600  # seconds


def runtime_files(folder: Path, package: Path | None) -> dict[str, bytes]:
    """From `package` if that is given; else from an earlier `folder`, an installed package, or npm."""
    installed = [Path(x, PACKAGE) for x in ("node_modules", *os.environ.get("NODE_PATH", "").split(os.pathsep)) if x]
    places = [
        {name: x / "dist" / own for name, (own, _) in _FILES.items()} for x in ([package] if package else installed)
    ]
    for paths in places if package else [{name: folder / name for name in _FILES}, *places]:
        files = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
        if _is_known(files):
            return files
    if package:
        raise LipshadeError(f"{str(package)!r} is not the package {PACKAGE} {VERSION}; name that package's folder")
    if not _is_known(files := _from_npm()):
        raise LipshadeError(f"npm gave other files than those of {PACKAGE} {VERSION}; check its registry")
    return files


def _is_known(files: dict[str, bytes]) -> bool:
    return all(hashlib.sha256(files.get(name, b"")).hexdigest() == digest for name, (_, digest) in _FILES.items())


def _from_npm() -> dict[str, bytes]:
    advice = f"unpack {PACKAGE} {VERSION} somewhere, and name its folder with --runtime"
    if not (npm := shutil.which("npm")):
        raise LipshadeError(f"the browser's runtime is fetched with npm, which is missing; install it, or {advice}")
    with tempfile.TemporaryDirectory() as scratch:
        command = [npm, "pack", "--ignore-scripts", f"{PACKAGE}@{VERSION}"]
        try:
            subprocess.run(command, cwd=scratch, capture_output=True, check=True, timeout=_PATIENCE)
            with tarfile.open(Path(scratch, f"{PACKAGE}-{VERSION}.tgz")) as archive:
                members = {name: archive.extractfile(f"package/dist/{own}") for name, (own, _) in _FILES.items()}
                return {name: member.read() for name, member in members.items() if member}
        except (subprocess.SubprocessError, tarfile.TarError, OSError, KeyError) as error:
            raise LipshadeError(f"npm could not fetch the browser's runtime; go online, or {advice}") from error
