"""A path-traced picture of a face and a lipstick, to hold the fast renderer to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lipshade_kernels.records import Lamp
from lipshade_scenes.model import PointLight, View
from lipshade_scenes.rigs import envmap_from_lamps

from .._util.arrays import Array, from_unit
from .._util.files import PathLike
from .._util.tensors import tensors_in
from ..errors import SettingError
from ..face.face import Box, Face, as_face
from ..light import Light, read_envmap
from ..lipstick import Attrs, as_lipstick
from ..photos.read import Source
from .engines import develop, trace
from .face_model import face_geometry, face_maps, texture_box


def sky_of(light: Light) -> Array:
    return (
        envmap_from_lamps(list(map(Lamp, light.directions, light.colors, light.radii)), light.ambient)
        * light.illuminant
    )


def reference(
    face: Face | Source,
    attrs: Attrs | None,
    *,
    light: Light | PathLike | Array | Sequence[PointLight] | None = None,
    crop: bool = False,
    samples: int = 64,
    seed: int = 0,
) -> Array:
    """The face's mesh, path-traced in line with the photo, as 8-bit sRGB with alpha. `attrs` None leaves it bare.

    `light` is a `Light` (by default the face's own), an environment map as `Light.from_envmap` takes it, or a list
    of `PointLight`s in the coordinates of `face.mesh`.
    """
    lipstick = None if attrs is None else as_lipstick(attrs)
    face = as_face(face)
    lights: Any = face.light if light is None else light
    if isinstance(lights, Light):
        if tensors_in([lights]):
            raise SettingError("a reference has no gradients and takes one light; give plain numbers, not tensors")
        lights = sky_of(lights)
    elif not isinstance(lights, list | tuple):
        lights = read_envmap(lights, 512)
    elif not lights or not all(isinstance(item, PointLight) for item in lights):
        raise SettingError("a list of lights must hold one or more PointLight(position, color)")
    box = texture_box(face, 0)
    frame = face.box if crop else box
    traced = trace(
        face_geometry(face, box, surround=False),
        face_maps(face, lipstick, box),
        lights,
        view_of(face, frame),
        samples,
        seed,
    )
    picture = from_unit(np.dstack([develop(traced[..., :3]), traced[..., 3]]))
    (width, height) = face._photo.size
    return picture if crop else np.pad(picture, ((box.top, height - box.bottom), (box.left, width - box.right), (0, 0)))


def view_of(face: Face, frame: Box) -> View:
    """One pixel of the picture to one of the photo, focused on the lips."""
    centre = np.array([frame.left + frame.right - 1, 1 - frame.top - frame.bottom, -2 * face.landmarks[13, 2]]) / 2
    return View(centre, frame.right - frame.left, (frame.right - frame.left, frame.bottom - frame.top))
