"""`render` for `Mouths`."""

from typing import Any

import torch
from torch import Tensor

from lipshade_kernels import autograd
from lipshade_kernels.records import Material, widths

from .._util.arrays import floats
from ..errors import SettingError
from ..light import AXES, Light
from ..lipstick import COLORS, SCALARS, Lipstick
from ..photos.spaces import SRGB
from .mouths import Mouths
from .on_device import light_tensors, on_device
from .refining import in_torch
from .tensors import stacked
from .uniforms import features_of, material_of, material_values

_MOST_PIXELS = 1 << 29  # three values for each must have a signed 32-bit index
_USUALLY_ZERO = ("metallic", "coat", "shimmer", "tint")


def paint_mouths(mouths: Mouths, attrs: Lipstick | list[Lipstick], method: str | None, light: Light | None) -> Tensor:
    """B x h x w x 3 in 0..1. A list has a lipstick for each item."""
    if mouths.photo.ndim == 3:  # one item, under vmap
        return paint_mouths(mouths._each(lambda x: x[None]), attrs, method, light)[0]
    _check_method(mouths, method)
    if mouths.matte.numel() > _MOST_PIXELS:
        raise SettingError(f"one call shades at most {_MOST_PIXELS:,} pixels; split the batch")
    fields, constants, features = shader_inputs(mouths, attrs, light)
    shaded = autograd.shade_batch(fields, constants, features, SettingError).view(mouths.photo.shape)
    if method == "refined":
        refine_crops = in_torch("the refined method, with tensors,").refine_crops
        opacity = fields["opacity"].expand(len(mouths), mouths.matte[0].numel(), 1).reshape(mouths.matte.shape)
        return refine_crops(mouths.photo, shaded, mouths.matte, opacity)
    return shaded


def shader_inputs(mouths: Mouths, attrs: Lipstick | list[Lipstick], light: Light | None) -> tuple[Any, Any, Any]:
    """The fields, constants and features that `autograd.shade_batch` takes."""
    fields = {name: x.flatten(1, 2) for name, x in mouths.fields.items()}
    lights = mouths._tensors if light is None else light_tensors(light, len(mouths), mouths.device)
    for name, x in ({name: lights[name] for name in AXES} | {"key": mouths._tensors["key"]}).items():
        if x.numel():
            fields[name] = x.reshape(len(x), 1, -1)
    if isinstance(attrs, Lipstick):
        attributes, constants = _attributes(attrs, mouths)
        return fields | attributes, constants, features_of([attrs], SRGB)
    return fields | _listed(attrs, mouths), {}, features_of(attrs, SRGB)


def _check_method(mouths: Mouths, method: str | None) -> None:
    if method == "tiny":
        raise SettingError("the tiny method works on whole photos, not on Mouths")
    if (first := "corrected" if method == "refined" else method) and mouths._method not in (first, None):
        raise SettingError(f"these mouths are {mouths._method}; for {method}, give from_faces method={first!r}")
    if method == "refined" and mouths.size[0] != 2 * mouths.size[1]:
        raise SettingError(f"the refined method needs mouths twice as wide as they are high, not {mouths.size}")


def _attributes(lipstick: Lipstick, mouths: Mouths) -> tuple[dict[str, Tensor], dict[str, tuple[float, ...]]]:
    """The fields of a `Material`: those that are data, and the switches, which are compiled in."""
    material, fields, constants = material_of(lipstick)._asdict(), {}, {}
    for name, channels in widths(Material).items():
        given = getattr(lipstick, name, None)
        if isinstance(given, Tensor):
            fields[name] = _laid_out(name, given, channels, mouths)
        elif given is None or (name in _USUALLY_ZERO and not given):
            constants[name] = tuple(floats(material[name]).reshape(-1).tolist())
        else:
            fields[name] = on_device(name, material[name], mouths.device).view(1, 1, channels)
    return fields, constants


def _laid_out(name: str, value: Tensor, channels: int, mouths: Mouths) -> Tensor:
    """B x pixels x channels, where either of the first two may be 1."""
    value, (count, height, width, _) = on_device(name, value, mouths.device), mouths.photo.shape
    laid = value if value.ndim == 4 else value.reshape(-1, 1, 1, channels)
    if len(laid) not in (1, count):
        raise SettingError(f"{name} is a batch of {len(laid)}, and the mouths are a batch of {count}")
    if laid.shape[1] not in (1, height) or laid.shape[2] not in (1, width):
        raise SettingError(
            f"a map of {name} must have shape {(count, height, width, channels)}, not {tuple(laid.shape)}"
        )
    return (laid if laid.shape[1:3] == (1, 1) else laid.expand(-1, height, width, -1)).flatten(1, 2)


def _listed(lipsticks: list[Lipstick], mouths: Mouths) -> dict[str, Tensor]:
    if len(lipsticks) != len(mouths) or any(lipstick.batched for lipstick in lipsticks):
        raise SettingError(f"a list must hold one single lipstick for each of the {len(mouths)} mouths")
    for lipstick in lipsticks:
        for name in *COLORS, *SCALARS:
            if isinstance(value := getattr(lipstick, name), Tensor):
                on_device(name, value, mouths.device)
    rows = torch.stack([stacked(material_values(lipstick), mouths.device) for lipstick in lipsticks])
    return dict(zip(Material._fields, rows[:, None].split(list(widths(Material).values()), 2)))
