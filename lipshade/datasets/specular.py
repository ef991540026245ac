"""LipAT's synthetic specular set (supplement, section 4.1): highlights of face meshes, in linear floats."""

import threading
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from lipshade_kernels.brdf import DIELECTRIC_F0
from lipshade_kernels.highlights import highlights
from lipshade_kernels.records import Lamp
from lipshade_scenes.model import Mesh, View
from lipshade_scenes.raster import rasterize

from .._util.arrays import Array
from .._util.files import PathLike, as_path
from .._util.shader_threads import shader_on_half_the_cores
from .._util.workers import cores
from ..errors import unknown_name, whole_number
from ..face.face import Face
from ..meshes.engines import open_canvas
from ..meshes.face_model import face_geometry, texture_box
from ..photos.folders import files_in
from ..rendering.backend import get_backend
from .folder import Dataset, build
from .items import Record

ENGINES = ("kernel", "pyvista")
INTENSITIES = (1.0, 2.0, 5.0, 7.5, 10.0)
ROUGHNESSES = (0.1, 0.3, 0.5, 0.7, 0.9)
# The paper shows its five only in a figure. These are from the front, left, right, above and below.
DIRECTIONS = ((0.0, 0.0, 1.0), (-0.6, 0.0, 0.8), (0.6, 0.0, 0.8), (0.0, 0.6, 0.8), (0.0, -0.6, 0.8))
_MOST_THREADS = 4  # each holds a photo and its maps
_thread = threading.local()


def framed(face: Face, size: int) -> tuple[Mesh, View]:
    mesh = face_geometry(face, texture_box(face, 0), surround=False)
    low, high = mesh.vertices.min(0), mesh.vertices.max(0)
    return mesh, View((low + high) / 2, 1.05 * (high - low)[:2].max(), (size, size))


def kernel_maps(mesh: Mesh, view: View) -> list[Array]:
    """An H x W map for each direction and, within it, each roughness, at intensity 1."""
    pixels, normals = rasterize(mesh.vertices, mesh.faces, mesh.normals, view)
    # Shading the background too, as facing away, costs less than scattering 25 results.
    everywhere = np.full((3, view.size[0] * view.size[1]), [[0], [0], [-1]], np.float32)
    everywhere[:, pixels] = normals
    return [lobe.reshape(view.size[::-1]) for lobe in highlights(get_backend(), everywhere, DIRECTIONS, ROUGHNESSES)]


def pyvista_maps(canvas: Any, mesh: Mesh, view: View) -> list[Array]:
    """The same. Each frame is exposed for its own peak, since PyVista returns 8 bits."""
    canvas.show(mesh, view)
    maps = []
    for direction, roughness in product(DIRECTIONS, ROUGHNESSES):
        peak = max(1.3 * DIELECTRIC_F0 / (4 * roughness**4), 0.15)
        maps.append(canvas.draw([Lamp(direction, 1.0, 0.0)], roughness, 0.0, 0.0, peak)[..., 0])
    return maps


def _drawn(mesh: Mesh, view: View) -> list[Array]:
    # A canvas takes a second to open, and belongs to the thread that opened it.
    if getattr(_thread, "size", None) != view.size:
        _thread.canvas, _thread.size = open_canvas(view.size), view.size
    return pyvista_maps(_thread.canvas, mesh, view)


def make_specular(
    photos: PathLike,
    output: PathLike,
    count: int = 80,
    *,
    engine: str = "kernel",
    size: int = 256,
    seed: int = 0,
    scheduler: str | None = None,
) -> Dataset:
    """125 maps of each of `count` faces: 5 light directions, 5 roughnesses and 5 intensities.

    Light adds up, so each of the 25 lobes is drawn once and scaled to the five intensities.
    """
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)
    settings = {"kind": "specular", "seed": seed, "engine": engine, "size": whole_number("size", size, 16, 2048)}
    files = files_in(photos)

    def make(number: int, face: Face) -> Iterator[Record]:
        mesh, view = framed(face, size)
        maps = kernel_maps(mesh, view) if engine == "kernel" else _drawn(mesh, view)
        for ((direction, roughness), lobe), intensity in product(
            zip(product(DIRECTIONS, ROUGHNESSES), maps), INTENSITIES
        ):
            yield {"specular": lobe * intensity, "direction": direction, "roughness": roughness, "intensity": intensity}

    if engine != "kernel" or scheduler:
        return build(as_path(output), settings, files, count, make, False, scheduler)
    # The kernel is a small part of the work, which is mostly finding faces and writing files.
    get_backend()  # loads Dr.Jit
    with shader_on_half_the_cores():
        return build(as_path(output), settings, files, count, make, False, None, min(cores(), _MOST_THREADS))
