"""Putting lipstick on faces."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array, floats, from_unit
from .backend import get_backend
from .errors import LipshadeError, SettingError, import_extra, unknown_name
from .face.face import Box, Face, as_face
from .light import Light
from .lipstick import Attrs, Lipstick, as_lipstick
from .photos.photo import Photo
from .photos.read import Source, checked_pixels
from .saving import remember_origin
from .tensors import tensors_in
from .uniforms import features_of, material_values, scene_values

METHODS = ("analytic", "corrected", "refined")
DEFAULT_METHOD = "corrected"
# Pixels times shades in one kernel launch: enough to fill a GPU, or few enough to stay in a CPU's cache.
_LANES = {"cuda": 1 << 22, "llvm": 1 << 16, "numpy": 1 << 16}

Faces: TypeAlias = Face | Sequence[Face] | Source


def render(
    face: Faces,
    attrs: Attrs | Iterable[Attrs],
    *,
    method: str | None = None,
    crop: bool = False,
    light: Light | Mapping[str, Any] | None = None,
) -> Any:
    """The photo with lipstick on, as an upright RGB(A) array of the photo's size, depth and RGB space.

    `face` is a `Face`, several from one photo, or anything that `Face.from_image` takes. A list of `attrs` gives a
    stack. With `crop`, only the box around the mouths is returned. `light` replaces the estimate from the photo.
    `method` is "analytic", "corrected" (the default) or "refined", which needs the torch extra.
    If an attribute or the light holds a torch tensor, the result is a float tensor in 0..1, with gradients.
    """
    single = isinstance(attrs, Lipstick | Mapping)
    lipsticks = [as_lipstick(item) for item in _several(attrs)]
    if not lipsticks:
        raise SettingError("the list of lipsticks is empty; give at least one")
    if isinstance(face, np.ndarray):  # this face does not outlive the call, so it need not own its pixels
        face = Face.from_photo(Photo(checked_pixels(face).view()))
    faces, method, light = _checked(face, method, light)
    frame = Box.around(item.box for item in faces) if crop else Box(0, 0, *faces[0].photo.size)
    if tensors := tensors_in([*lipsticks, light] if light else lipsticks):
        from .differentiable import paint

        stack = paint(faces, lipsticks, frame, method, light, tensors[0].device)
        return stack[0] if single and not lipsticks[0].batched else stack
    return _paint(faces, lipsticks, frame, method, light)[0 if single else ...]


def render_each(
    face: Faces,
    attrs: Iterable[Attrs],
    *,
    method: str | None = None,
    crop: bool = False,
    light: Light | Mapping[str, Any] | None = None,
) -> Iterator[Any]:
    """Like `render` for a list, but yields the pictures one by one, so that memory does not grow with the list."""
    items = _several(attrs)
    faces, method, light = _checked(face, method, light)
    return (render(faces, as_lipstick(item), method=method, crop=crop, light=light) for item in items)


def _several(attrs: Any) -> Iterable[Attrs]:
    if isinstance(attrs, Lipstick | Mapping):
        return [attrs]
    if isinstance(attrs, str | bytes) or not isinstance(attrs, Iterable):
        raise SettingError(f"give a Lipstick or a dict such as {{'color': '#b0172a'}}, not {attrs!r}")
    return attrs


def checked_method(method: str | None) -> str:
    method = DEFAULT_METHOD if method is None else method
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    if method == "refined":
        import_extra("lipshade.learned.refiner", "torch", "the refined method")
    return method


def _checked(face: Faces, method: str | None, light: Any) -> tuple[list[Face], str, Light | None]:
    method = checked_method(method)
    if light is not None and not isinstance(light, Light):
        light = Light.from_dict(light)
    if not isinstance(face, list | tuple):
        return [as_face(face)], method, light  # type: ignore[arg-type]
    if not face or not all(isinstance(item, Face) for item in face):
        raise SettingError("a list of faces must hold one or more Faces of one photo, as Face.all gives")
    photo = face[0].photo
    if not all(item.photo is photo or np.array_equal(item.photo.pixels, photo.pixels) for item in face):
        raise SettingError("these faces come from different photos; render each photo by itself")
    return list(face), method, light


def _paint(faces: list[Face], lipsticks: list[Lipstick], frame: Box, method: str, light: Light | None) -> Array:
    photo, backend = faces[0].photo, get_backend()
    stack = _copies(photo.pixels[frame.slices], len(lipsticks))
    channels = stack.reshape(len(stack), -1, stack.shape[-1])
    worn = [n for n, lipstick in enumerate(lipsticks) if lipstick.opacity]
    for face in faces:
        program = face.program if method == "analytic" else face.corrected
        scene = floats(scene_values(light, photo.space, face.light)) if light else face.scene
        places, step = face.places_in(frame), max(1, _LANES[backend] // face.program.size)
        for start in range(0, len(worn), step):
            batch = [lipsticks[n] for n in worn[start : start + step]]
            materials = np.array([material_values(lipstick) for lipstick in batch], np.float32)
            shaded = program(backend, materials, scene, features_of(batch))
            if method == "refined":
                from .learned.refiner import refine_array

                shaded = refine_array(face, shaded, [lipstick.opacity for lipstick in batch])
            for channel, values in enumerate(from_unit(shaded, stack.dtype)):
                for n, row in zip(worn[start : start + step], values):
                    channels[n, :, channel][places] = row
    remember_origin(stack, photo)
    return stack


def _copies(pixels: Array, count: int) -> Array:
    size = count * pixels.nbytes
    if count > 1 and size > 1 << 28:
        import psutil

        if size > 0.75 * psutil.virtual_memory().available:
            raise LipshadeError(
                f"{count} pictures need {size / 1e9:.1f} GB, more than is free; use render_each, or crop=True"
            )
    stack = np.empty((count, *pixels.shape), pixels.dtype)
    stack[:] = pixels
    return stack
