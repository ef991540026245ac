"""Laying what a tiny network paints over a photo of any size."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from lipshade_kernels import color
from lipshade_kernels.records import Material, unflatten

from .._util.arrays import Array, floats, from_unit, to_unit
from .._util.files import PathLike
from ..errors import LipshadeError, NoFaceError
from ..face.face import Box, Face
from ..face.finding.detect import Window
from ..photos.origins import remember_origin
from ..photos.photo import Photo, footprint, rebased, similarity, transform
from ..photos.read import Source, read_photo
from . import face_pass
from .mouth_pass import Place, painting_at
from .network import LookFile, shipped
from .search import mouths_in

_ROWS = 256  # at a time, so that a large photo's floats stay small


def apply_look(photo: Source, look: PathLike) -> Array:
    """The photo with every face in it made up by `look`, an ONNX file from `distill`. It needs no extra."""
    file, picture = read_look(Path(look)), read_photo(photo)
    whole_face = file.format == face_pass.FORMAT
    if not (found := list(mouths_in(picture, shipped("tiny_mouth") if whole_face else file, None))):
        raise _no_lips(picture)
    result, frame = picture.pixels.copy(), Box(0, 0, *picture.size)
    for place, painting in found:
        window, layer = place.mouth, painting.layer
        if whole_face:
            layer = face_pass.residual_in(window := face_pass.close_up(place), picture, file)
            layer = layer * _nearest_to(place, [other.place for other in found], window) if found[1:] else layer
        _add(result, frame, frame, picture, window, layer)
    remember_origin(result, picture)
    return result


def read_look(path: Path) -> LookFile:
    if (file := LookFile.read(path)).takes_lipstick:
        raise LipshadeError(f"{str(path)!r} needs a lipstick; render with method='tiny', or distill one shade")
    return file


def paint_shades(stack: Array, frame: Box, photo: Photo, faces: Sequence[Face], materials: Array) -> None:
    """Puts each lipstick on its copy of `frame` in the N x H x W x C `stack`: on `faces`, or else the largest mouth.

    `materials` has a flattened `Material` in each row.
    """
    file, lipsticks = shipped("tiny_mouth"), floats(materials)[..., None, None]
    places, first = [(Place.of(face.landmarks), face.box) for face in faces], None
    if not places:
        if (found := next(mouths_in(photo, file, lipsticks[0]), None)) is None:
            raise _no_lips(photo)
        places, first = [(found.place, frame)], found.painting
    for n, lipstick in enumerate(lipsticks):
        for place, box in places if unflatten(Material, iter(materials[n])).opacity else ():
            painting = first if first and n == 0 else painting_at(place, photo, file, lipstick)
            _add(stack[n], frame, box, photo, place.mouth, painting.layer)


def _no_lips(photo: Photo) -> NoFaceError:
    name = repr(photo.path.name) if photo.path else "the photo"
    return NoFaceError(f"the tiny network finds no lips in {name}; use an upright photo in which they show")


def _nearest_to(place: Place, places: Sequence[Place], window: Window) -> Array:
    """256 x 256 x 1: whether each pixel of a close-up is nearer to its own face than to any other."""
    (y, x), places = np.ogrid[: face_pass.SIZE, : face_pass.SIZE], [place, *places]
    middles = transform(np.array([other.head.centre for other in places]), window.affine(face_pass.SIZE))
    own, *others = (np.hypot(x - at[0], y - at[1]) / other.face_height for at, other in zip(middles, places))
    return (own <= np.min(others, axis=0))[..., None]


def _add(picture: Array, frame: Box, within: Box, photo: Photo, window: Window, layer: Array) -> None:
    """Adds `layer`, which covers `window`, to `picture`, which shows `frame` of the photo, inside the box `within`.

    `layer` is a residual of H x W x 3, or a `Painting`'s.
    """
    faint = (0.002,) * layer.shape[2]
    left, top, width, height = cv2.boundingRect(~cv2.inRange(layer, tuple(-x for x in faint), faint))
    affine = similarity(*window, (layer.shape[1], layer.shape[0]))
    to_change = affine - [[0, 0, left - 2], [0, 0, top - 2]]
    rows, columns = footprint(to_change, (width + 4, height + 4), photo.size)
    left, right = max(columns.start, within.left), min(columns.stop, within.right)
    first, last = max(rows.start, within.top), min(rows.stop, within.bottom)
    if (shrink := layer.shape[1] / window.side) > 1.5 and layer.shape[2] == 3:
        layer = cv2.GaussianBlur(layer, (0, 0), 0.3 * shrink)
    for top in range(first, last, _ROWS) if right > left else ():
        size = right - left, min(_ROWS, last - top)
        part = picture[top - frame.top :, left - frame.left :][: size[1], : size[0], :3]
        from_part = rebased(affine, left, top)
        laid = cv2.warpAffine(layer, from_part, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC)
        change = (
            _in_own_space(photo, np.ascontiguousarray(part), laid) if photo.space.icc else _change(to_unit(part), laid)
        )
        np.copyto(part, from_unit(to_unit(part) + change, part.dtype), where=change != 0)


def _change(srgb: Array, layer: Array) -> Array:
    return layer if layer.shape[2] == 3 else layer[..., :3] + layer[..., 3:] * srgb


def _in_own_space(photo: Photo, pixels: Array, layer: Array) -> Array:
    """The H x W x 3 change to the photo's own `pixels` that looks as `layer` does in sRGB."""
    before = color.encode(photo.space.linear_srgb(pixels).clip(0, 1))
    change = _change(before, layer)
    own = [photo.space.encoded(color.decode(x.clip(0, 1)).reshape(-1, 3).T) for x in (before, before + change)]
    return (own[1] - own[0]).T.reshape(change.shape).astype(np.float32)
