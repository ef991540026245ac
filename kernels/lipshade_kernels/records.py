"""What the shader reads, and how each record is laid out as a row of floats."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Annotated, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from . import ops
from .ops import Array

Floats = NDArray[np.float32]
Triple = Annotated[Array, 3]
"""A colour or a vector."""


class Surface(NamedTuple):
    """One pixel of the lips. Colours are linear sRGB under white light, unless said otherwise."""

    photo: Triple
    """As stored, in 0..1 in the picture's own space."""
    bare: Triple
    """The same, with any lipstick already worn taken off."""
    grain: Triple
    """The photo's colour noise, in the same units."""
    albedo: Triple
    normal: Triple
    crease: Triple
    """What the creases add to `normal`."""
    matte: Array
    """How much of the pixel is visible lip."""
    shading: Array
    """What the lights and `normal` leave unexplained: shadows, creases and the line between the lips."""
    highlight: Array
    """The bare lip's own shine, per unit of `shading`."""
    spread: Array
    """The variance of the normals that blur into this pixel."""
    rim: Array
    """1 where a liner goes."""
    middle: Array
    """1 where an ombré has its second colour."""
    flake_x: Array
    """The tilt of the shimmer flake here, and next the share of the pixel that it covers."""
    flake_y: Array
    flake: Array
    cover: Array
    """How much of the lipstick's brightness shows: less where it thins out, at the edge and in the corners."""
    bleed: Array
    """Likewise, of its colour, which a camera spreads further."""
    border: Array
    """1 at the outer edge and in the corners, where a lipstick is spread thinnest."""
    deepening: Array
    """How far the colour moves towards that of light which has met the film twice. Below 0 it pales."""
    saturation: Array
    """A gain on the lipstick's chroma."""
    turn: Array
    """Of its hue, in radians from red towards yellow."""
    coarseness: Array
    """The share of the shine that is too fine for the photo's colour to follow."""
    black: Array
    """The darkest value that the photo can hold, which is above 0 if it is faded."""


class Correction(NamedTuple):
    """What the corrector changes at one pixel, under the photo's own light. All zeros change nothing."""

    boost: Triple
    """The share by which the lamps' highlights grow, at each of `CORRECTED_ROUGHNESSES`."""
    sheen: Triple
    """Likewise, the reflection to add, per unit of light."""
    echo: Triple
    """Likewise, the share by which the photo's own highlight grows."""
    tilt_x: Array
    """What the mirroring normal gains."""
    tilt_y: Array
    reach: Array
    """The share by which the lamps widen."""


CORRECTED_ROUGHNESSES = (0.1, 0.3, 0.7)


class Material(NamedTuple):
    """Colours are encoded sRGB in 0..1. Each `has_` is 1 if that colour was given, else 0."""

    color: Triple
    liner: Triple
    center: Triple
    has_color: Array
    has_liner: Array
    has_center: Array
    roughness: Array
    opacity: Array
    metallic: Array
    coat: Array
    shimmer: Array
    tint: Array


class Lamp(NamedTuple):
    """A distant disc of light. A white surface that faces it shows `color`."""

    direction: Triple
    color: Triple
    radius: Array


class Stage(NamedTuple):
    """The even light, and the gain on all light."""

    ambient: Triple
    gain: Triple
    key: Triple
    """Towards the first lamp of the light that a `Correction` was made for."""


class Space(NamedTuple):
    """The picture's RGB space."""

    red: Triple
    """The rows of the matrix from linear sRGB to the picture's linear RGB."""
    green: Triple
    blue: Triple
    gamma: Array
    offset: Array
    slope: Array
    knee: Array


type AnyRecord = Surface | Correction | Material | Lamp | Stage | Space

_IS_TRIPLE: dict[type, list[bool]] = {
    kind: [3 in get_args(hint) for hint in kind.__annotations__.values()]
    for kind in (Surface, Correction, Material, Lamp, Stage, Space)
}
_WIDTHS = {kind: sum(3 if triple else 1 for triple in triples) for kind, triples in _IS_TRIPLE.items()}


def width(kind: type[AnyRecord]) -> int:
    return _WIDTHS[kind]


def widths[Record: AnyRecord](kind: type[Record]) -> dict[str, int]:
    return {name: 3 if triple else 1 for name, triple in zip(kind._fields, _IS_TRIPLE[kind])}


def flatten(record: AnyRecord) -> list[Array]:
    return [x for field, triple in zip(record, _IS_TRIPLE[type(record)]) for x in (field if triple else (field,))]


def plain_surface(normal: Array, **fields: Array) -> Floats:
    """Rows for smooth, fully lit and fully covered pixels with these normals (3 x N), but for the `fields` given."""
    ones = dict.fromkeys(("matte", "shading", "cover", "bleed", "saturation"), 1.0)
    values = dict.fromkeys(Surface._fields, 0.0) | ones | {"normal": normal} | fields
    shapes = [(count, normal.shape[1]) for count in widths(Surface).values()]
    return np.concatenate(
        [np.broadcast_to(value, shape) for value, shape in zip(values.values(), shapes)], dtype=np.float32
    )


def unflatten[Record: AnyRecord](kind: type[Record], values: Iterator[Array]) -> Record:
    """Takes the next `width(kind)` of `values`."""
    fields = [
        ops.vector(next(values), next(values), next(values)) if triple else next(values) for triple in _IS_TRIPLE[kind]
    ]
    return kind(*fields)


def viewed[Record: AnyRecord](kind: type[Record], rows: Floats) -> Record:
    """Like `unflatten`, but its fields share the memory of `rows`."""
    ends = accumulate(widths(kind).values())
    return kind(*(rows[end - 3 : end] if triple else rows[end - 1] for end, triple in zip(ends, _IS_TRIPLE[kind])))
