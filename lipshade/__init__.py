"""Physically based lipstick try-on from colour, finish and opacity alone."""

import importlib
from typing import TYPE_CHECKING, Any

import lipshade_kernels.drjit_forks  # noqa: F401  (it sets up the hooks for forks, before anything loads)

from . import errors
from .errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError, SettingError

if TYPE_CHECKING:
    from lipshade_scenes.model import PointLight

    from . import baselines
    from .catalogs.job import render_catalog
    from .catalogs.products import nearest, read_catalog
    from .face.face import Face
    from .fitting.inverse import fit
    from .light import Light
    from .lipstick import FINISHES, Lipstick
    from .meshes.export import export_mesh
    from .meshes.reference import reference
    from .photos.saving import save
    from .rendering.backend import get_backend, set_backend
    from .rendering.mouths import Mouths
    from .rendering.render import render, render_each
    from .swatches.sheets import swatch_sheet
    from .swatches.swatch import swatch
    from .tiny.painting import apply_look
    from .training.tasks.distillation.distill import distill
    from .video.files import render_video
    from .video.tracker import Tracker

__all__ = [
    "FINISHES",
    "Face",
    "Light",
    "LipsHiddenError",
    "LipshadeError",
    "Lipstick",
    "Mouths",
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
    "apply_look": "tiny.painting",
    "distill": "training.tasks.distillation.distill",
    "fit": "fitting.inverse",
    "nearest": "catalogs.products",
    "read_catalog": "catalogs.products",
    "swatch": "swatches.swatch",
    "swatch_sheet": "swatches.sheets",
    "export_mesh": "meshes.export",
    "reference": "meshes.reference",
    "PointLight": "meshes.reference",
    "FINISHES": "lipstick",
    "Face": "face.face",
    "Light": "light",
    "Lipstick": "lipstick",
    "Mouths": "rendering.mouths",
    "get_backend": "rendering.backend",
    "render": "rendering.render",
    "render_each": "rendering.render",
    "render_catalog": "catalogs.job",
    "render_video": "video.files",
    "Tracker": "video.tracker",
    "save": "photos.saving",
    "set_backend": "rendering.backend",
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
