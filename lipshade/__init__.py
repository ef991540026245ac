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
    from .face.face import Face
    from .fitting.inverse import fit
    from .light import Light
    from .lipstick import FINISHES, Lipstick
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
    "baselines",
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


def __getattr__(name: str) -> Any:
    if name == "baselines":
        return importlib.import_module(".baselines", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    errors.require_opencv()
    if name == "render_video":
        errors.import_extra("av", "video", "video")
    globals()[name] = value = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
