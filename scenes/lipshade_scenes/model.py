"""What every engine draws: a textured mesh, seen by a camera that looks down -z."""

from typing import NamedTuple

import numpy as np

from lipshade_kernels.ops import Array


class Mesh(NamedTuple):
    vertices: Array
    faces: Array
    normals: Array
    uv: Array
    """From the textures' top left corner, in 0..1."""


class Maps(NamedTuple):
    """Metallic-roughness textures, all of one size."""

    color: Array
    """H x W x 3, linear."""
    roughness: Array
    metallic: Array
    coat: Array
    normal: Array
    """H x W x 3 unit vectors in tangent space, x to the right and y up."""


class View(NamedTuple):
    """A window, `width` across, on the plane through `centre`."""

    centre: Array
    width: float
    size: tuple[int, int]
    """The picture's width and height in pixels."""
    distance: float = np.inf
    """Of the camera from `centre`. Infinity is orthographic."""
    window: tuple[int, int, int, int] | None = None
    """For the path tracer: the left, top, width and height of the only part to draw."""


class PointLight(NamedTuple):
    """`color` is the linear RGB that a white surface at the view's centre shows, facing it."""

    position: Array
    color: Array
