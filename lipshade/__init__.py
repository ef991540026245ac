"""Physically based lipstick try-on from colour, finish and opacity alone."""

import importlib
from typing import TYPE_CHECKING, Any

from . import errors
from .errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError, SettingError

if TYPE_CHECKING:
    from .backend import get_backend, set_backend
    from .face.face import Face
    from .light import Light
    from .lipstick import FINISHES, Lipstick
    from .rendering import render, render_each
    from .saving import save

__all__ = [
    "FINISHES",
    "Face",
    "Light",
    "LipsHiddenError",
    "LipshadeError",
    "Lipstick",
    "NoFaceError",
    "PhotoError",
    "SettingError",
    "get_backend",
    "render",
    "render_each",
    "save",
    "set_backend",
]

# Loaded on first use, so that importing lipshade costs nothing.
_HOMES = {
    "FINISHES": "lipstick",
    "Face": "face.face",
    "Light": "light",
    "Lipstick": "lipstick",
    "get_backend": "backend",
    "render": "rendering",
    "render_each": "rendering",
    "save": "saving",
    "set_backend": "backend",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    errors.require_opencv()
    globals()[name] = value = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
