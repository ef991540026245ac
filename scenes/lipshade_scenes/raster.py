"""Which point of a mesh each pixel sees."""

import numpy as np

from lipshade_kernels.ops import Array

from .model import View


def project(vertices: Array, view: View) -> Array:
    """3 x N: the column and row in the picture, from its first pixel's centre, and a depth that grows away."""
    x, y, z = (vertices - view.centre).T
    scale = view.size[0] / view.width / (1 - z / view.distance)
    return np.array([(view.size[0] - 1) / 2 + x * scale, (view.size[1] - 1) / 2 - y * scale, -z], np.float32)


def rasterize(vertices: Array, faces: Array, attribute: Array, view: View) -> tuple[Array, Array]:
    """The flat indices of the pixels that see a front face, and the vertex `attribute` (N x C) there, as C rows.

    Interpolation is linear in the picture, which is exact for an orthographic view.
    """
    width, height = view.size
    x, y, depth = project(vertices, view)[:, faces.T]
    area = (x[2] - x[0]) * (y[1] - y[0]) - (x[1] - x[0]) * (y[2] - y[0])
    left, top = np.ceil(x.min(0)).clip(0, width), np.ceil(y.min(0)).clip(0, height)
    columns, rows = np.floor(x.max(0)).clip(-1, width - 1) - left + 1, np.floor(y.max(0)).clip(-1, height - 1) - top + 1
    counts = (columns.clip(0) * rows.clip(0) * (area > 1e-9)).astype(np.intp)
    # Every pixel in the bounds of every triangle, with its two barycentric coordinates as planes over those bounds.
    planes = np.array([y[0] - y[2], x[2] - x[0], y[1] - y[0], x[0] - x[1]]) / np.maximum(area, 1e-9)
    per_triangle = np.vstack([planes, left - x[0], top - y[0], columns, top * width + left, counts.cumsum() - counts])
    *planes, from_x, from_y, columns, first, start = per_triangle.astype(
        float if counts.sum() + width * height > 1 << 23 else np.float32
    ).repeat(counts, axis=1)
    place = np.arange(len(start), dtype=start.dtype) - start
    row = np.floor((place + 0.5) / columns)
    column = place - row * columns
    b, c = (planes[n] * (from_x + column) + planes[n + 1] * (from_y + row) for n in (0, 2))
    inside = np.flatnonzero((b > -1e-5) & (c > -1e-5) & (b + c < 1 + 1e-5))
    triangle, b, c = np.arange(len(counts)).repeat(counts)[inside], b[inside], c[inside]
    pixel = (first + row * width + column)[inside].astype(np.intp)

    def interpolated(corners: Array) -> Array:
        origin, to_b, to_c = (
            x.take(triangle, axis=-1) for x in (corners[0], corners[1] - corners[0], corners[2] - corners[0])
        )
        return origin + to_b * b + to_c * c

    distance, nearest = interpolated(depth), np.full(width * height, np.inf, b.dtype)
    np.minimum.at(nearest, pixel, distance)
    seen = np.flatnonzero(distance == nearest[pixel])
    triangle, b, c = triangle[seen], b[seen], c[seen]
    return pixel[seen], interpolated(attribute.astype(np.float32)[faces.T].transpose(0, 2, 1))
