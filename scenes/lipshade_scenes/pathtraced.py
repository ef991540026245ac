"""Path tracing with Mitsuba's principled BSDF."""

import math
from collections.abc import Sequence
from typing import Any

import mitsuba
import numpy as np

from lipshade_kernels import ops
from lipshade_kernels.material import COAT_ROUGHNESS
from lipshade_kernels.native import drjit_lock
from lipshade_kernels.ops import Array

from .model import Maps, Mesh, PointLight, View

mi: Any = mitsuba  # its classes exist only once a variant is set
VARIANTS = {"cuda": "cuda_ad_rgb", "llvm": "llvm_ad_rgb", "numpy": "scalar_rgb"}
_SAMPLES_PER_PASS = 1 << 26


def trace(
    mesh: Mesh, maps: Maps, lights: Array | Sequence[PointLight], view: View, samples: int, seed: int, backend: str
) -> Array:
    """H x W x 4: linear RGB times coverage, and coverage. `lights` is a latitude-longitude map, or point lights."""
    with drjit_lock, _variant(VARIANTS[backend]):  # the variant is the whole process's
        parts = {
            "integrator": {"type": "path", "max_depth": 3},
            "camera": _camera(mesh, view),
            "shape": _shape(mesh, maps),
        }
        scene = mi.load_dict({"type": "scene", **parts, **_emitters(lights, view)})
        passes = -(-samples * view.size[0] * view.size[1] // _SAMPLES_PER_PASS)
        side = math.ceil(math.sqrt(samples / passes))  # stratified on a square grid
        seeds = np.random.SeedSequence(seed).generate_state(passes) >> 1
        return sum(np.array(mi.render(scene, spp=side * side, seed=int(n))) for n in seeds) / passes


def _variant(name: str) -> Any:
    if mi.variant() is None:
        mi.set_variant(name)
    return mi.variant_context(name)


def _texture(values: Array) -> dict[str, Any]:
    bitmap = mi.Bitmap(np.ascontiguousarray(np.atleast_3d(values), np.float32))
    return {"type": "bitmap", "bitmap": bitmap, "raw": True, "wrap_mode": "clamp"}


def _shape(mesh: Mesh, maps: Maps) -> Any:
    # A specular level of 0.5 is a refractive index of 1.5. The clear coat is GTR1 at a quarter of its weight, far
    # fainter than a gloss, so a coat is a smooth copy of the film, blended in.
    film = {
        "type": "principled",
        "specular": 0.5,
        "base_color": _texture(maps.color),
        "metallic": _texture(maps.metallic),
    }
    bsdf = film | {"roughness": _texture(maps.roughness.clip(0.05))}
    if maps.coat.any():
        bsdf = {
            "type": "blendbsdf",
            "weight": _texture(maps.coat),
            "a": bsdf,
            "b": film | {"roughness": COAT_ROUGHNESS},
        }
    fields = (mi.TensorXf(np.array(values, np.float32, order="C")) for values in (mesh.vertices, mesh.normals, mesh.uv))
    shape = mi.Mesh("shape", mi.TensorXu(np.array(mesh.faces, np.uint32, order="C")), *fields)
    shape.set_bsdf(mi.load_dict({"type": "normalmap", "normalmap": _texture(maps.normal / 2 + 0.5), "bsdf": bsdf}))
    return shape


def _camera(mesh: Mesh, view: View) -> dict[str, Any]:
    film = {"type": "hdrfilm", "width": view.size[0], "height": view.size[1], "pixel_format": "rgba"}
    if view.window:
        film |= dict(zip(("crop_offset_x", "crop_offset_y", "crop_width", "crop_height"), view.window))
    reach = 4 * float(np.abs(mesh.vertices - view.centre).max())
    distance = min(view.distance, reach) if np.isinf(view.distance) else view.distance
    pose = mi.ScalarTransform4f().look_at(
        (view.centre + np.array([0, 0, distance])).tolist(), view.centre.tolist(), [0, 1, 0]
    )
    common = {
        # The filter reaches past the film's edge. Without samples there, a window would have a noisy, shifted outline.
        "film": film | {"rfilter": {"type": "tent"}, "sample_border": view.window is not None},
        "sampler": {"type": "multijitter"},
        "near_clip": distance / 100,
        "far_clip": distance + reach,
    }
    if np.isinf(view.distance):
        return common | {"type": "orthographic", "to_world": pose.scale([view.width / 2, view.width / 2, 1])}
    return common | {
        "type": "perspective",
        "to_world": pose,
        "fov": np.degrees(2 * np.arctan(view.width / 2 / distance)),
    }


def _emitters(lights: Array | Sequence[PointLight], view: View) -> dict[str, Any]:
    if isinstance(lights, np.ndarray):
        bitmap = mi.Bitmap(np.ascontiguousarray(lights.clip(1e-6), np.float32))
        return {"sky": {"type": "envmap", "bitmap": bitmap, "visibility": "secondary"}}
    emitters = {}
    for n, (position, color) in enumerate(lights):
        away = np.subtract(position, view.centre)
        intensity = {"type": "rgb", "value": (np.pi * ops.dot(away, away) * np.broadcast_to(color, 3)).tolist()}
        emitters[f"light{n}"] = {
            "type": "point",
            "position": np.asarray(position, float).tolist(),
            "intensity": intensity,
        }
    return emitters
