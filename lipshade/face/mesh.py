"""The face's triangles and normals, and a mesh of it that is refined at the lips."""

import re
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from lipshade_kernels.ops import cross, normalize

from .._util.arrays import Array
from .finding.models import files
from .lips.relief import camera_points, head_axes
from .topology import LANDMARKS, LIP_CURVES, lip_curves

if TYPE_CHECKING:
    import trimesh

_LIP_SUBDIVISIONS = 3
_ROUNDNESS = 0.14  # how far a lip bulges from the landmarks' surface, as a share of its height


@cache
def triangles() -> Array:
    """852 x 3, anticlockwise from the front, with the eyes and mouth open. MediaPipe lists each one's edges in turn."""
    listing = files.read(files.CONNECTIONS).partition(b"FACEMESH_TESSELATION")[2]
    return np.array([int(start) for start in re.findall(rb"\((\d+),", listing)]).reshape(-1, 3)


def vertex_normals(landmarks: Array) -> Array:
    """468 x 3, in camera axes, weighted by area."""
    a, b, c = camera_points(landmarks).T.take(triangles().T, axis=1).swapaxes(0, 1)
    faces = cross(b - a, c - a).repeat(3, axis=1)
    return normalize(np.array([np.bincount(triangles().ravel(), axis, LANDMARKS) for axis in faces])).T


def face_mesh(landmarks: Array, size: tuple[int, int]) -> "trimesh.Trimesh":
    """Its vertex attribute "lips" is 1 on the lips and 0 elsewhere."""
    import trimesh

    vertices, (halved, faces, on_lips) = camera_points(landmarks[:LANDMARKS]), _topology()
    for edges in halved:
        vertices = np.vstack([vertices, vertices[edges].mean(1)])
    # Only depth changes, so every vertex stays on its own pixel of the photo.
    vertices[on_lips, 2] += (
        _bulge(vertices[on_lips], camera_points(lip_curves(landmarks, 8))) * head_axes(landmarks)[2, 2]
    )
    uv = (vertices[:, :2] + [0.5, -0.5]) / size + [0, 1]
    visual, attributes = trimesh.visual.TextureVisuals(uv), {"lips": on_lips.astype(np.float32)}
    return trimesh.Trimesh(vertices, faces.copy(), visual=visual, vertex_attributes=attributes, process=False)


@cache
def _topology() -> tuple[list[Array], Array, Array]:
    """What all faces share: the edges that each subdivision halves, the triangles, and which vertices are lip."""
    halved, faces, on_lips = [], triangles(), _lip_vertices(triangles())
    for _ in range(_LIP_SUBDIVISIONS):
        edges, faces = _refine(faces, on_lips)
        halved.append(edges)
        on_lips = np.append(on_lips, np.ones(len(edges), bool))
    return halved, faces, on_lips


def _lip_vertices(faces: Array) -> Array:
    """468 booleans: the lips' outer edge, and all that is reached from the mouth's opening without crossing it."""
    found, edge = np.zeros((2, LANDMARKS), bool)
    found[LIP_CURVES[1:3]] = edge[LIP_CURVES[::3]] = True
    for _ in range(4):  # rings of vertices between the two
        found[faces[(found & ~edge)[faces].any(1)]] = True
    return found


def _refine(faces: Array, on_lips: Array) -> tuple[Array, Array]:
    """Halves every edge on the lips, and gives those edges, N x 2, and the new triangles.

    A neighbouring triangle is cut in two, since trimesh's own subdivision would leave a crack.
    """
    middles: dict[tuple[int, int], int] = {}

    def middle(a: int, b: int) -> int:
        return middles.setdefault((min(a, b), max(a, b)), len(on_lips) + len(middles))

    refined = []
    for face, flags in zip(faces.tolist(), on_lips[faces].tolist()):
        if sum(flags) == 3:
            a, b, c = face
            ab, bc, ca = middle(a, b), middle(b, c), middle(c, a)
            refined += [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]
        elif sum(flags) == 2:
            a, b, c = (face * 2)[flags.index(False) :][:3]
            refined += [(a, b, middle(b, c)), (a, middle(b, c), c)]
        else:
            refined.append(face)
    return np.array(list(middles)), np.array(refined)


def _bulge(points: Array, curves: Array) -> Array:
    """A parabola across each lip, zero on its two edges."""
    from scipy.spatial.distance import cdist

    top, upper, lower, bottom = (cdist(curve, points).min(0) for curve in curves)
    outer, inner = np.minimum(top, bottom), np.where(top < bottom, upper, lower)
    return 4 * _ROUNDNESS * outer * inner / (outer + inner + 1e-6)
