"""Attributes and lights as tensors on the device of some `Mouths`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._util.arrays import floats
from .._util.tensors import is_tensor
from ..errors import SettingError
from ..light import AXES, Light, as_light

if TYPE_CHECKING:
    from torch import Tensor


def on_device(name: str, value: Any, device: Any) -> "Tensor":
    """As a float32 tensor. Plain numbers are sent to the device, but a tensor has to be there."""
    import torch

    if not is_tensor(value):
        return torch.from_numpy(floats(value)).to(device, non_blocking=True)
    if value.device != device:
        raise SettingError(f"{name} is on {value.device}, and the mouths are on {device}; move one of them with .to()")
    return value.float()


def light_tensors(light: Light | Mapping[str, Any], count: int, device: Any) -> dict[str, "Tensor"]:
    """Each field with a first axis of `count` items, or of 1."""
    (light := as_light(light))._check_for_batch(count)
    tensors = {name: on_device(f"the light's {name}", getattr(light, name), device) for name in AXES}
    if not tensors["radii"].numel():
        tensors |= {name: tensors["radii"].new_empty(0, 3) for name in ("directions", "colors")}
    return {name: x if x.ndim > AXES[name] else x[None] for name, x in tensors.items()}
