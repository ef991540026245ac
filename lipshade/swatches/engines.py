"""A swatch's shape as a mesh, drawn by Mitsuba or PyVista."""

from contextlib import closing

import cv2
import numpy as np

from lipshade_kernels.ops import normalize
from lipshade_kernels.records import Surface, unflatten
from lipshade_scenes.model import Maps, Mesh, View

from .._util.arrays import Array, floats
from ..light import Light
from ..lipstick import Lipstick
from ..meshes.engines import develop, open_canvas, trace
from ..meshes.face_model import material_rows
from ..meshes.reference import sky_of
from .shading import axis
from .shapes import MARGIN, relief_of, surface_of


def draw_mesh(shape: str, size: int, lipstick: Lipstick, light: Light, engine: str, samples: int) -> Array:
    """`size` x `size` x 3, as encoded sRGB in 0..1."""
    side = int(np.clip(size, 256, 768))
    relief = relief_of(shape, side, 0, side)
    surface = unflatten(Surface, iter(surface_of(relief, side, 0, np.ones((side, side), bool))))
    rows = material_rows(surface, lipstick)
    x, y = (grid.ravel() for grid in np.meshgrid(axis(side, 0, side), -axis(side, 0, side)))
    corner = np.flatnonzero(relief.inside[:-1] > -MARGIN)
    corner = corner[corner % side < side - 1, None]
    faces = np.vstack([corner + np.array([0, side, 1]), corner + np.array([1, side, side + 1])])
    mesh = Mesh(
        np.column_stack([x, y, relief.height.ravel()]), faces, surface.normal.T, np.column_stack([x + 1, 1 - y]) / 2
    )
    view, albedo = View(np.zeros(3), 2.0, (size, size)), rows.color * surface.shading
    if engine == "mitsuba":
        maps = Maps(*(np.atleast_2d(field).T.reshape(side, side, -1) for field in rows._replace(color=albedo)))
        return develop(trace(mesh, maps, sky_of(light), view, samples)[..., :3])
    # VTK's lights are points, in which a smooth surface would show next to nothing, and it has no even ambient light.
    lamps = [lamp._replace(direction=lamp.direction[:, 0], color=lamp.color[:, 0]) for lamp in light.lamps()]
    with closing(open_canvas(view.size)) as canvas:
        canvas.show(mesh._replace(normals=normalize(surface.normal + surface.crease * 0.7).T), view, albedo.T)
        inside = relief.inside.ravel() > 0
        roughness, metallic, coat = (float(np.median(field[inside])) for field in rows[1:4])
        direct = canvas.draw(lamps, max(roughness, 0.2), metallic, coat, peak=1.5)
    ambient = cv2.resize(floats(albedo.T + 0.04).reshape(side, side, 3), view.size) * light.ambient
    return develop((direct + ambient) * light.illuminant)
