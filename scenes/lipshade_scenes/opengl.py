"""VTK's metallic-roughness shading through PyVista, off screen, as LipAT draws its swatches and specular maps."""

import ctypes.util
import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyvista as pv

from lipshade_kernels.ops import Array
from lipshade_kernels.records import Lamp

from .model import Mesh, View

_GAMMA = 2.2  # VTK encodes with a pure power, in 8 bits


class NoOpenGLError(Exception):
    """There is nothing to draw with."""


def _choose_window() -> None:
    """Without a display VTK tries each kind in turn, and crashes on one whose library is missing."""
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("VTK_DEFAULT_OPENGL_WINDOW"):
        return
    for library, window in ("EGL", "vtkEGLRenderWindow"), ("OSMesa", "vtkOSOpenGLRenderWindow"):
        if ctypes.util.find_library(library):
            os.environ["VTK_DEFAULT_OPENGL_WINDOW"] = window
            return
    raise NoOpenGLError("PyVista needs EGL or OSMesa; on Debian, apt install libegl1 libegl-mesa0 libgl1-mesa-dri")


class Canvas:
    """One window, reused from mesh to mesh and from frame to frame. The view is orthographic."""

    def __init__(self, size: tuple[int, int]) -> None:
        _choose_window()
        self._plotter: Any = pv.Plotter(off_screen=True, lighting="none", window_size=list(size))
        self._plotter.set_background("black")
        self._plotter.disable_anti_aliasing()
        self._plotter.enable_parallel_projection()
        self._actor: Any = None

    def show(self, mesh: Mesh, view: View, colors: Array | None = None) -> None:
        """`colors` are the vertices' linear RGB; without them the mesh is black, and shows only its highlights."""
        surface = pv.PolyData.from_regular_faces(mesh.vertices.astype(np.float32), mesh.faces)
        surface.point_data.active_normals = mesh.normals.astype(np.float32)
        paint = (
            {"color": "black"}
            if colors is None
            else {"scalars": np.rint(colors.clip(0, 1) ** (1 / _GAMMA) * 255).astype(np.uint8), "rgb": True}
        )
        self._actor = self._plotter.add_mesh(
            surface, name="mesh", pbr=True, culling="back", reset_camera=False, **paint
        )
        camera, reach = self._plotter.camera, 4 * float(np.abs(mesh.vertices - view.centre).max())
        # VTK takes the view direction from the camera's position even in a parallel projection, so it stands far off.
        camera.position, camera.focal_point, camera.up = (
            view.centre + np.array([0, 0, 100 * reach]),
            view.centre,
            (0, 1, 0),
        )
        camera.parallel_scale, camera.clipping_range = (
            view.width * view.size[1] / view.size[0] / 2,
            (99 * reach, 101 * reach),
        )
        camera.is_set = True

    def draw(self, lamps: Sequence[Lamp], roughness: float, metallic: float, coat: float, peak: float) -> Array:
        """Linear H x W x 3, clipped at `peak`. The lamps are points at infinity, whatever their radius."""
        look = self._actor.prop
        look.roughness, look.metallic = roughness, metallic
        look.SetCoatStrength(coat)
        look.SetCoatRoughness(0.2)
        look.SetCoatIOR(1.5)
        renderer = self._plotter.renderer
        if len(renderer.lights) != len(lamps):
            renderer.remove_all_lights()
            for _ in lamps:
                renderer.add_light(pv.Light(light_type="scene light"))
        for light, lamp in zip(renderer.lights, lamps):
            light.position = lamp.direction
            light.SetDiffuseColor(*np.broadcast_to(lamp.color, 3) * np.pi / peak)
        self._plotter.render()  # or the screenshot is of the frame before
        return (peak * np.linspace(0, 1, 256, dtype=np.float32) ** _GAMMA)[self._plotter.screenshot()]

    def close(self) -> None:
        self._plotter.close()
