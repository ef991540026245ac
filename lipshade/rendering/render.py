"""Putting lipstick on faces."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np

from lipshade_kernels.backends import for_job

from .._util.arrays import Array, floats, from_unit
from .._util.memory import check_memory
from .._util.overlap import aside
from .._util.tensors import tensors_in, untraced
from ..errors import SettingError, unknown_name
from ..face.correction import finished_with_output, program_of
from ..face.face import Box, Face, draft_at
from ..face.finding.search import largest_face
from ..light import Light, as_light
from ..lipstick import Attrs, Lipstick, as_lipstick
from ..photos.origins import origin_of
from ..photos.photo import Photo
from ..photos.read import Source, checked_pixels, read_photo
from ..photos.saving import remember_origin
from ..tiny.network import checked_shade
from ..tiny.painting import paint_shades
from .backend import get_backend
from .layer import layer_of
from .mouths import Mouths
from .uniforms import features_of, lighting_values, material_values, own_lighting

METHODS = ("analytic", "corrected", "refined", "tiny")
DEFAULT_METHOD = "corrected"
# Pixels times shades in one kernel launch: enough to fill a GPU, or few enough to stay in a CPU's cache.
_LANES = {"cuda": 1 << 22, "llvm": 1 << 20, "numpy": 1 << 16}
_SLOW_TO_COPY = 1 << 23  # bytes; a larger photo is copied while its face is looked for

type Faces = Face | Sequence[Face] | Photo | Source


@untraced
def render(
    face: Faces | Mouths,
    attrs: Attrs | Iterable[Attrs],
    *,
    method: str | None = None,
    crop: bool = False,
    light: Light | Mapping[str, Any] | None = None,
    layer: bool = False,
) -> Any:
    """The photo with lipstick on, as an upright RGB(A) array of the photo's size, depth and RGB space.

    `face` is a `Face`, several from one photo, or anything that `Face.from_image` takes. A list of `attrs` gives a
    stack. With `crop`, only the box around the mouths is returned. `light` replaces the estimate from the photo.
    `method` is "analytic", "corrected" (the default), "refined" or "tiny", which looks for no landmarks.
    With `layer`, the result is the lipstick alone, as straight RGBA: laid over the photo, it gives the picture.
    If an attribute or the light holds a torch tensor, the result is a float tensor in 0..1, with gradients.
    For `Mouths` it is such a tensor of B x h x w x 3. Each attribute is then one value, one for each item, or a map.
    """
    single = isinstance(attrs, Lipstick | Mapping)
    lipsticks = [as_lipstick(item) for item in _several(attrs)]
    if not lipsticks:
        raise SettingError("the list of lipsticks is empty; give at least one")
    if isinstance(face, Mouths):
        if layer:
            raise SettingError("Mouths give no layer; render a Face, or leave layer out")
        from .batch import paint_mouths

        method, light = method and checked_method(method), None if light is None else as_light(light)
        return paint_mouths(face, lipsticks[0] if single else lipsticks, method, light)
    if isinstance(face, np.ndarray):  # this face does not outlive the call, so it need not own its pixels
        face = Photo(checked_pixels(face).view(), *origin_of(face))
    photo, faces, method, light = _checked(face, method, crop, light)
    tensors, frame = tensors_in([*lipsticks, light] if light else lipsticks), Box(0, 0, *photo.size)
    copies: Callable[[], Array] = partial(_copies, photo, frame, len(lipsticks))
    if not (faces or crop or layer or tensors) and photo.pixels.nbytes > _SLOW_TO_COPY:
        copies = aside(copies)
    faces = faces or _faces_in(photo, method)
    whole = frame
    if crop or (layer and method != "tiny"):  # beyond the faces' boxes a layer is empty
        copies = partial(_copies, photo, frame := Box.around(item.box for item in faces), len(lipsticks))
    if method == "tiny":
        materials = floats([material_values(checked_shade(lipstick)) for lipstick in lipsticks])
        paint_shades(stack := copies(), frame, photo, faces, materials)
    elif tensors:
        if layer:
            raise SettingError("a layer has no gradients; give plain numbers, or leave layer out")
        from .tensors import paint

        batch = paint(faces, lipsticks, frame, method, light, tensors[0].device)
        return batch[0] if single and not lipsticks[0].batched and not (light and light.batched) else batch
    else:
        _paint(stack := copies(), frame, faces, lipsticks, method, light)
    return (_layers(stack, photo, frame, frame if crop else whole) if layer else stack)[0 if single else ...]


def render_each(
    face: Faces | Mouths,
    attrs: Iterable[Attrs],
    *,
    method: str | None = None,
    crop: bool = False,
    light: Light | Mapping[str, Any] | None = None,
    layer: bool = False,
) -> Iterator[Any]:
    """Like `render` for a list, but yields the pictures one by one, so that memory does not grow with the list."""
    items = _several(attrs)
    if not isinstance(face, Mouths):
        photo, faces, method, light = _checked(face, method, crop, light)
        face = faces or _faces_in(photo, method) or photo
    return (render(face, as_lipstick(item), method=method, crop=crop, light=light, layer=layer) for item in items)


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
        from .refining import graph_path

        graph_path()  # refuses weights that cannot run here, before any work is done
    return method


def _checked(face: Faces, method: str | None, crop: bool, light: Any) -> tuple[Photo, list[Face], str, Light | None]:
    """There are no faces if a picture was given."""
    method = checked_method(method)
    if method == "tiny" and light is not None:
        raise SettingError("the tiny method takes no light; leave it out, or use the default method")
    light = None if light is None else as_light(light)
    if isinstance(face, Face):
        return face._photo, [face], method, light
    if not isinstance(face, list | tuple):
        if method == "tiny" and crop:
            raise SettingError("the tiny method finds no face to crop to; give it a Face, or leave crop out")
        return read_photo(face), [], method, light  # type: ignore[arg-type]
    if not face or not all(isinstance(item, Face) for item in face):
        raise SettingError("a list of faces must hold one or more Faces of one photo, as Face.all gives")
    photo = face[0]._photo
    if not all(item._photo is photo or np.array_equal(item._photo.pixels, photo.pixels) for item in face):
        raise SettingError("these faces come from different photos; render each photo by itself")
    return photo, list(face), method, light


def _faces_in(photo: Photo, method: str) -> list[Face]:
    """The largest; or none for the tiny method, which looks for no face."""
    if method == "tiny":
        return []
    if method == "analytic":
        return [Face.from_image(photo)]
    face, output = finished_with_output(draft_at(photo, largest_face(photo)))
    return [face._with_changes(output)]


def _paint(
    stack: Array, frame: Box, faces: list[Face], lipsticks: list[Lipstick], method: str, light: Light | None
) -> None:
    """`stack` holds a copy of the photo's `frame` for each lipstick."""
    photo, preferred = faces[0]._photo, get_backend()
    worn = [n for n, lipstick in enumerate(lipsticks) if lipstick.opacity]
    for face in faces:
        program = program_of(face, method)
        backend = for_job(preferred, len(worn), program.size)
        lighting = floats(lighting_values(light, photo.space, face.light)) if light else own_lighting(face)
        mouths, step = (
            stack[(slice(None), *face.box.within(frame).slices)],
            max(1, _LANES[backend] // program.size),
        )
        for start in range(0, len(worn), step):
            batch = [lipsticks[n] for n in worn[start : start + step]]
            materials = np.array([material_values(lipstick) for lipstick in batch], np.float32)
            uniforms = backend, materials, lighting, features_of(batch, photo.space)
            if method != "refined" and stack.dtype == np.uint8:
                rounded = cv2.cvtColor(program.in_8_bits(*uniforms), cv2.COLOR_RGBA2RGB)
            else:
                shaded = program(*uniforms)
                if method == "refined":
                    from .refining import refine

                    shaded = refine(face, shaded, [lipstick.opacity for lipstick in batch], backend)
                rounded = cv2.merge([from_unit(plane, stack.dtype) for plane in shaded])
            for n, values in zip(worn[start : start + step], rounded.reshape(len(batch), -1)):
                mouths[n][face._values_mask] = values


def _layers(stack: Array, photo: Photo, painted: Box, frame: Box) -> Array:
    """Over `frame`, from pictures of the part of it that was `painted`."""
    shape = len(stack), frame.bottom - frame.top, frame.right - frame.left, 4
    _check_room(shape, stack.dtype)
    layers = np.zeros(shape, stack.dtype)
    for picture, layer in zip(stack, layers):
        layer_of(photo.pixels[painted.slices], picture, layer[painted.within(frame).slices])
    remember_origin(layers, photo)
    return layers


def _check_room(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if shape[0] > 1:
        check_memory(math.prod(shape) * dtype.itemsize, f"{shape[0]} pictures", "use render_each, or crop=True")


def _copies(photo: Photo, frame: Box, count: int) -> Array:
    pixels = photo.pixels[frame.slices]
    _check_room(shape := (count, *pixels.shape), pixels.dtype)
    stack = np.empty(shape, pixels.dtype)
    stack[:] = pixels
    remember_origin(stack, photo)
    return stack
