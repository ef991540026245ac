"""`render` on a face, for attributes or lights that hold torch tensors."""

from typing import Any

import torch
from torch import Tensor

from lipshade_kernels import autograd
from lipshade_kernels.records import Material, unflatten

from .._util.arrays import floats, to_unit, white_of
from .._util.tensors import tensors_in
from ..errors import SettingError
from ..face.correction import program_of
from ..face.face import Box, Face
from ..face.kept import kept_with
from ..light import Light
from ..lipstick import Lipstick
from .refining import in_torch
from .uniforms import features_of, lighting_values, material_values


def paint(
    faces: list[Face], lipsticks: list[Lipstick], frame: Box, method: str, light: Light | None, device: Any
) -> Tensor:
    """Shades x H x W x channels in 0..1. A lipstick or a light whose tensors have a batch axis is that many shades."""
    if any(tensor.ndim > 2 for tensor in tensors_in(lipsticks)):
        raise SettingError("a map needs a grid to lie on; render it on Mouths.from_faces([face])")
    materials = torch.cat([torch.atleast_2d(stacked(material_values(item), device)) for item in lipsticks])
    if light and len(materials) > 1:
        light._check_for_batch(len(materials))
    picture, stack = _picture(faces[0], frame, device), None
    for face in faces:
        lighting = torch.atleast_2d(
            stacked(lighting_values(light or face.light, face._photo.space, face.light), device)
        )
        features = features_of(lipsticks, face._photo.space)
        shaded = autograd.shade(program_of(face, method), materials, lighting, features, SettingError)
        if method == "refined":
            refine = in_torch("the refined method, with tensors,").refine
            shaded = refine(face, shaded, unflatten(Material, iter(materials.T)).opacity)
        change = 1, _places(face, frame, device), shaded.transpose(0, 1).flatten(1)
        if stack is None:  # not in place, so that under vmap the stack is mapped as the values are
            stack = picture.flatten().expand(shaded.shape[1], -1).index_copy(*change)
        else:
            stack.index_copy_(*change)
    assert stack is not None
    return stack.view(-1, *picture.shape)


def stacked(values: list[Any], device: Any) -> Tensor:
    """A row, or a row for each item of a batch. The plain numbers go to the device together."""
    given = {n: value.to(device, torch.float32) for n, value in enumerate(values) if isinstance(value, Tensor)}
    numbers = floats([0 if n in given else value for n, value in enumerate(values)])
    row = torch.from_numpy(numbers).to(device, non_blocking=True)
    if not given:
        return row
    if len(sizes := {len(tensor) for tensor in given.values() if tensor.ndim} - {1}) > 1:
        raise SettingError(f"the attributes' batch sizes differ: {sorted(sizes)}; give one size, or single values")
    tensors = torch.stack(torch.broadcast_tensors(*given.values()), -1)
    places = torch.tensor(list(given)).to(device, non_blocking=True)
    return row.expand(*tensors.shape[:-1], -1).index_copy(-1, places, tensors)


def _picture(face: Face, frame: Box, device: Any) -> Tensor:
    """That part of the photo, in 0..1. A GPU keeps it as it is stored, which is smaller."""
    pixels = face._photo.pixels[frame.slices]
    if device.type == "cpu":
        return torch.from_numpy(to_unit(pixels))
    stored = kept_with(face, ("picture", frame, device), lambda: torch.from_numpy(pixels.copy()).to(device))
    return stored.float() * (1 / white_of(pixels.dtype))


def _places(face: Face, frame: Box, device: Any) -> Tensor:
    """Flat indices into a picture of `frame`: of the red of the face's pixels, then of their green and their blue."""

    def make() -> Tensor:
        places = face._places_in(frame) * face._photo.pixels.shape[2] + [[0], [1], [2]]
        return torch.from_numpy(places.ravel()).to(device)

    return kept_with(face, ("places", frame, device), make)
