"""Lipsticks and lights, as the rows of numbers that the shader reads."""

from collections.abc import Sequence
from typing import Any

from lipshade_kernels.material import Features
from lipshade_kernels.records import Lamp, Material, Space, Stage, flatten

from .._util.arrays import Array, floats, frozen
from .._util.colors import unit_rgb
from .._util.tensors import is_tensor
from ..face.face import Face, once_per_face
from ..light import Light
from ..lipstick import COLORS, SCALARS, Lipstick
from ..photos.spaces import RgbSpace

_HAS = {name: f"has_{name}" for name in COLORS}


def material_of(lipstick: Lipstick) -> Material:
    values = {name: getattr(lipstick, name) for name in SCALARS}
    for name in COLORS:
        color = getattr(lipstick, name)
        values[_HAS[name]] = float(color is not None)
        values[name] = (0, 0, 0) if color is None else unit_rgb(color) if isinstance(color, str) else color.unbind(-1)
    return Material(**values)


def material_values(lipstick: Lipstick) -> list[Any]:
    return flatten(material_of(lipstick))


def lighting_values(light: Light, space: RgbSpace, own: Light | None = None) -> list[Any]:
    """Numbers, or tensors of one value or one for each item. `own` is the light that a correction was made for."""
    key = own.directions[0] if own else (0, 0, 0)
    gain = [light.exposure * channel for channel in _split(light.cast, 1)]
    red, green, blue = space.from_srgb.tolist()
    values = flatten(Stage(_split(light.ambient, 1), gain, key)) + flatten(Space(red, green, blue, *space.curve))
    lamps = zip(_split(light.directions, 2), _split(light.colors, 2), _split(light.radii, 1))
    return values + [x for lamp in lamps for x in flatten(Lamp(*lamp))]


def _split(field: Any, axes: int) -> Any:
    """A tensor as nested lists over its last `axes`, so that only a batch axis is left in each."""
    return [_split(part, axes - 1) for part in field.unbind(-axes)] if axes and is_tensor(field) else field


@once_per_face
def own_lighting(face: Face) -> Array:
    """The shader's row for the face's own light."""
    return frozen(floats(lighting_values(face.light, face._photo.space, face.light)))


def features_of(lipsticks: Sequence[Lipstick], space: RgbSpace) -> Features:
    # A tensor at zero still has a gradient.
    coat, shimmer, tint = (
        any(is_tensor(x := getattr(item, name)) or x for item in lipsticks) for name in ("coat", "shimmer", "tint")
    )
    return Features(coat, shimmer, tint, space.icc is not None)
