"""Say which back ends and extras work here, and how to get the rest."""

import argparse
import importlib
import platform
from importlib import metadata

import lipshade
from lipshade_kernels import backends

from ..errors import LipshadeError, extra_remedy, require_opencv

_EXTRAS = {
    "heic": ("HEIC photos", ["pillow_heif"]),
    "torch": ("gradients and training", ["torch", "huggingface_hub", "onnx", "safetensors"]),
    "eval": ("comparisons and studies", ["skimage", "statsmodels", "timm"]),
    "video": ("video files", ["av"]),
    "cluster": ("Dask, and paths on other file systems", ["distributed", "upath"]),
    "studio": ("the studio", ["flask"]),
    "scenes": ("path tracing and PyVista", ["mitsuba", "pyvista"]),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """There are none."""


def run(arguments: argparse.Namespace) -> int:
    print(f"lipshade {metadata.version('lipshade')}, Python {platform.python_version()}, {platform.platform()}")
    for name in backends.NAMES:
        _report(f"back end {name}", backends.problem(name))
    for extra, (purpose, modules) in _EXTRAS.items():
        _report(f"extra {extra}", None if all(map(_imports, modules)) else f"for {purpose}, {extra_remedy(extra)}")
    try:
        require_opencv()
        from ..networks.lite import litert
        from ..photos.folders import portrait

        _report(
            "LiteRT",
            None if litert() else "has no wheel for this Python or machine; OpenCV runs the networks, more slowly",
        )
        lipshade.render(portrait(), {"color": "#b0172a"})
    except LipshadeError as error:
        _report("rendering", str(error))
        return 1
    small, large = backends.for_job(lipshade.get_backend(), 1, 1), lipshade.get_backend()
    _report(f"rendering, on {small}" + f"; large jobs go to {large}" * (small != large), None)
    return 0


def _imports(module: str) -> bool:
    try:
        importlib.import_module(module)
    except (ImportError, OSError):
        return False
    return True


def _report(name: str, problem: str | None) -> None:
    print(f"no   {name}: {problem}" if problem else f"ok   {name}")
