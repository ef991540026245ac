"""The few operations that formulas need beyond arithmetic.

Each is NumPy's by default; another array library joins by calling `register` on each. A scalar field has shape
(N,), and a colour or vector field (3, N), which is how Dr.Jit's `Float` and `Array3f` broadcast too.
"""

import math
from functools import singledispatch
from typing import Any

import numpy as np

type Array = Any
"""A NumPy or Dr.Jit array. The two share no type that a checker can follow."""


@singledispatch
def sqrt(x: Array) -> Array:
    return np.sqrt(x)


sqrt.register(float, math.sqrt)  # NumPy's own scalar would take over any array that it met


@singledispatch
def exp(x: Array) -> Array:
    return np.exp(x)


@singledispatch
def log(x: Array) -> Array:
    return np.log(x)


@singledispatch
def maximum(x: Array, y: Array) -> Array:
    return np.maximum(x, y)


@singledispatch
def minimum(x: Array, y: Array) -> Array:
    return np.minimum(x, y)


@singledispatch
def select(condition: Array, x: Array, y: Array) -> Array:
    return np.where(condition, x, y)


@singledispatch
def vector(x: Array, y: Array, z: Array) -> Array:
    return np.stack(np.broadcast_arrays(x, y, z))


@singledispatch
def multiply_add(x: Array, y: Array, z: Array) -> Array:
    """One instruction in Dr.Jit, which on a CPU does not fuse the two by itself."""
    return x * y + z


@singledispatch
def clip(x: Array, low: float = 0.0, high: float = 1.0) -> Array:
    return minimum(maximum(x, low), high)


# NumPy's maximum with a number is several times slower than its clip, and its scalar would widen float32 arrays.
clip.register(np.ndarray, lambda x, low=0.0, high=1.0: x.clip(low, high))
clip.register(float, lambda x, low=0.0, high=1.0: float(min(max(x, low), high)))


def lerp(a: Array, b: Array, t: Array) -> Array:
    return multiply_add(t, b - a, a)


def smoothstep(low: Array, high: Array, x: Array) -> Array:
    t = clip((x - low) / (high - low))
    return t * t * multiply_add(t, -2.0, 3.0)


def smootherstep(low: Array, high: Array, x: Array) -> Array:
    """Its slope has no corner at either end (Perlin 2002)."""
    t = clip((x - low) / (high - low))
    return t * t * t * (10 + t * (6 * t - 15))


def dot(a: Array, b: Array) -> Array:
    return multiply_add(a[2], b[2], multiply_add(a[1], b[1], a[0] * b[0]))


def cross(a: Array, b: Array) -> Array:
    """For NumPy alone, whose own is several times slower on small arrays."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def normalize(v: Array) -> Array:
    return v * (1 / sqrt(dot(v, v) + 1e-12))
