"""Physically based lipstick try-on from colour, finish and opacity alone."""

import importlib
from typing import TYPE_CHECKING, Any

from . import errors
from .errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError, SettingError

if TYPE_CHECKING:
    from lipshade_scenes.model import PointLight

    from . import baselines
    from .backend import get_backend, set_backend
    from .catalog import nearest, read_catalog
    from .distillation.distill import distill
    from .face.face import Face
    from .fitting.inverse import fit
    from .light import Light
    from .lipstick import FINISHES, Lipstick
    from .looks.painting import apply_look
    from .rendering import render, render_each
    from .saving import save
    from .scene.export import export_mesh
    from .scene.reference import reference
    from .scene.swatches import swatch, swatch_sheet
    from .shop.job import render_catalog
    from .video.files import render_video
    from .video.tracker import Tracker

__all__ = [
    "FINISHES",
    "Face",
    "Light",
    "LipsHiddenError",
    "LipshadeError",
    "Lipstick",
    "NoFaceError",
    "PhotoError",
    "PointLight",
    "SettingError",
    "Tracker",
    "apply_look",
    "baselines",
    "distill",
    "export_mesh",
    "fit",
    "get_backend",
    "nearest",
    "read_catalog",
    "reference",
    "render",
    "render_catalog",
    "render_each",
    "render_video",
    "save",
    "set_backend",
    "swatch",
    "swatch_sheet",
]

# Loaded on first use, so that importing lipshade costs nothing.
_HOMES = {
    "apply_look": "looks.painting",
    "distill": "distillation.distill",
    "fit": "fitting.inverse",
    "nearest": "catalog",
    "read_catalog": "catalog",
    "swatch": "scene.swatches",
    "swatch_sheet": "scene.swatches",
    "export_mesh": "scene.export",
    "reference": "scene.reference",
    "PointLight": "scene.reference",
    "FINISHES": "lipstick",
    "Face": "face.face",
    "Light": "light",
    "Lipstick": "lipstick",
    "get_backend": "backend",
    "render": "rendering",
    "render_each": "rendering",
    "render_catalog": "shop.job",
    "render_video": "video.files",
    "Tracker": "video.tracker",
    "save": "saving",
    "set_backend": "backend",
}
_EXTRAS = {"render_video": "video", "distill": "torch"}


def __getattr__(name: str) -> Any:
    if name in ("baselines", "datasets"):
        return importlib.import_module(f".{name}", __name__)
    if name == "evaluation":
        return errors.import_extra(f"{__name__}.{name}", "eval", name)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    errors.require_opencv()
    home = f"{__name__}.{_HOMES[name]}"
    try:
        globals()[name] = value = getattr(importlib.import_module(home), name)
    except ModuleNotFoundError:
        if name not in _EXTRAS:
            raise
        # Refused when it is called, so that `help` and `import *` work without the extra.
        return lambda *given, **named: getattr(errors.import_extra(home, _EXTRAS[name], name), name)(*given, **named)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
