"""A dataset's records as tensors, of shapes that are the same for every item, so that a `DataLoader` stacks them."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .._util.arrays import Array, floats, to_unit
from .._util.colors import unit_rgb
from ..errors import import_extra
from ..light import Light
from ..lipstick import COLORS, Lipstick

Record = dict[str, Any]
"""Arrays are pictures, and everything else is JSON."""
LAMPS = 6
_UNLIT = {"directions": (0.0, 0.0, 1.0), "colors": (0.0, 0.0, 0.0), "radii": 0.15}


def lipstick_record(lipstick: Lipstick) -> Record:
    return {name: value for name, value in vars(lipstick).items() if value is not None}


def light_record(light: Light) -> Record:
    """The light's fields as lists, with black lamps added to make `LAMPS`."""
    fields = asdict(light)
    fields |= {name: [*fields[name], *[unlit] * (LAMPS - len(light.radii))] for name, unlit in _UNLIT.items()}
    return {name: np.asarray(value).tolist() for name, value in fields.items()}


def as_item(record: Record) -> Record:
    """Pictures become C x H x W, colours 3 sRGB values in 0..1, and other numbers tensors too; all are float32."""
    torch = import_extra("torch", "torch", "reading a dataset as tensors")

    def converted(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return as_item(value)
        if isinstance(value, np.ndarray):
            return torch.from_numpy(_planes(value))
        value = unit_rgb(value) if name in COLORS else value
        return value if isinstance(value, str) else torch.tensor(floats(value))

    return {name: converted(name, value) for name, value in record.items()}


def _planes(picture: Array) -> Array:
    return np.atleast_3d(to_unit(picture)).transpose(2, 0, 1)
