"""From a face's pixels to fields on an upright crop of its mouth, and from such a crop back into the photo."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from lipshade_kernels import color, ops
from lipshade_kernels.fields import PIXEL_FIELDS, REMOVED_AT
from lipshade_kernels.records import Correction, Surface, viewed, width

from .._util.arrays import Array, floats, from_unit, to_unit
from ..face.correction import from_box, lips_affine, program_of, turned
from ..face.face import Face
from ..face.topology import face_roll
from ..light import Light
from ..photos.origins import remember_origin
from ..photos.photo import Photo, footprint, rebased, transform, warp
from ..photos.spaces import SRGB, RgbSpace

PLAIN: dict[str, tuple[float, ...]] = {name: (0.0,) * count for name, count in PIXEL_FIELDS.items()}
PLAIN |= dict.fromkeys(("matte", "shading", "cover", "bleed", "saturation"), (1.0,)) | {"normal": (0.0, 0.0, 1.0)}
"""Each field's channels on a smooth, fully lit and fully covered surface that faces the camera."""
_VISIBLE = 0.002  # a matte below this changes no 8-bit value
_CUBIC_UP_TO = 1.9  # crop pixels to a pixel of the photo; linear would blur an edge twice, and past this cubic aliases
_FAINT = 1e-6  # the weight of `PLAIN`, against that of the matte


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a crop came from."""

    photo: Photo
    affine: Array
    """From the photo to the crop."""


def cropped(face: Face, size: tuple[int, int], method: str) -> tuple[dict[str, Array], Light, Placement]:
    """Each of `PIXEL_FIELDS` as h x w x channels, and the face's light. Vectors are in the crop's axes."""
    roll = face_roll(face.landmarks)
    back = math.cos(roll), -math.sin(roll)
    rows = _rows(face, method, back)
    affine = _framing(face, rows["matte"][0] > _VISIBLE, size)
    fields = {"photo": _photo_crop(face._photo, affine, size)}
    # Weighted by the matte, so that nothing from beside the lips is mixed into them.
    weighted = [name for name in rows if name not in ("matte", "removal")]
    planes = _resampled(
        face, [rows["matte"], rows["removal"], *(rows[x] * rows["matte"] for x in weighted)], affine, size
    )
    matte, removal = planes[0].clip(0, 1), planes[1]
    plain = PLAIN | {"albedo": color.decode(fields["photo"]) / (floats(face.light.illuminant) + 1e-4)}
    share = 1 / (matte + _FAINT)
    fields |= {name: (x + _FAINT * floats(plain[name]).clip(0, 1)) * share for name, x in zip(weighted, planes[2:])}
    # A mean of normals is shorter the more they differ (Toksvig 2005). Ignoring that puts glints between the lips.
    length = np.linalg.norm(fields["normal"], axis=2, keepdims=True).clip(0.1, 1)
    fields["normal"], fields["spread"] = fields["normal"] / length, fields["spread"] + (1 - length) / length
    fields |= {"matte": np.maximum(matte, floats(2 * REMOVED_AT) * removal.any(2, keepdims=True)), "removal": removal}
    x, y, z = np.transpose(face.light.directions)
    light = replace(face.light, directions=np.column_stack([*turned(x, y, *back), z]))
    return fields, light, Placement(replace(face._photo), affine)  # a `Photo` without its caches


def _rows(face: Face, method: str, back: tuple[float, float]) -> dict[str, Array]:
    """All of `PIXEL_FIELDS` but the photo, as channels x pixels. `back` is the cosine and sine to turn vectors by."""
    shaded, space = program_of(face, method).surface, face._photo.space
    values = viewed(Surface, shaded)._asdict()
    fix = shaded[width(Surface) :] if len(shaded) > width(Surface) else np.zeros((width(Correction), shaded.shape[1]))
    values |= viewed(Correction, floats(fix))._asdict()
    values["removal"] = (_as_srgb(values.pop("bare").T[None], space) - _as_srgb(values.pop("photo").T[None], space))[
        0
    ].T
    # A lipstick's colour bleeds a little past the lips, and the matte has to hold all that is painted.
    values["matte"] = matte = np.maximum.reduce([values[name] for name in ("matte", "cover", "bleed")])
    for name in "cover", "bleed":
        values[name] = values[name] / np.maximum(matte, 1e-12)
    for name in "normal", "crease":
        values[name] = np.stack([*turned(values[name][0], values[name][1], *back), values[name][2]])
    for x, y in ("flake_x", "flake_y"), ("tilt_x", "tilt_y"):
        values[x], values[y] = turned(values[x], values[y], *back)
    return {name: np.atleast_2d(rows) for name, rows in values.items()}


def _framing(face: Face, visible: Array, size: tuple[int, int]) -> Array:
    """The networks' crop of the lips, widened about its centre if the `visible` of the face's pixels need that."""
    affine, centre = lips_affine(face, size), np.subtract(size, 1) / 2
    places = transform(np.column_stack(face.pixels[::-1])[visible], from_box(face, affine))
    excess = np.max(np.abs(places - centre) / np.maximum(centre, 0.5), initial=1)
    return np.column_stack([affine[:, :2] / excess, (affine[:, 2] - centre) / excess + centre])


def _resampled(face: Face, fields: list[Array], affine: Array, size: tuple[int, int]) -> list[Array]:
    """From channels x the face's pixels, to h x w x channels with 0 elsewhere."""
    shape, places = (face.box.bottom - face.box.top, face.box.right - face.box.left), face._places_in(face.box)
    affine, box, crops = from_box(face, affine), np.zeros(shape, np.float32), []
    for field in fields:
        planes = np.empty((len(field), *size[::-1]), np.float32)
        for row, plane in zip(field, planes):
            box.ravel()[places] = row
            plane[:] = warp(box, affine, size)
        crops.append(planes.transpose(1, 2, 0))
    return crops


def _as_srgb(pixels: Array, space: RgbSpace) -> Array:
    """H x W x 3 pixels as sRGB in 0..1."""
    values = to_unit(pixels)
    return values if space.icc is None else floats(color.encode(space.linear_srgb(values).clip(0, 1)))


def _photo_crop(photo: Photo, affine: Array, size: tuple[int, int]) -> Array:
    return _as_srgb(warp(photo.pixels, affine, size)[..., :3], photo.space)


def pasted(result: Array, placement: Placement) -> Array:
    """The whole photo, changed as `result`, h x w x 3, differs from the crop that was taken from it.

    Only the change is resampled, so the photo keeps its detail, and stays exactly as it was where there is none.
    """
    photo, affine, size = placement.photo, placement.affine, result.shape[1::-1]
    picture, (rows, columns) = photo.pixels.copy(), footprint(affine, size, photo.size, 1)
    part = picture[rows, columns, :3]
    back = cv2.invertAffineTransform(rebased(affine, columns.start, rows.start))
    change = result - _photo_crop(photo, affine, size)
    if np.hypot(*affine[0, :2]) < _CUBIC_UP_TO:
        change = cv2.warpAffine(change, back, part.shape[1::-1], flags=cv2.INTER_CUBIC)
    else:
        change = warp(change, back, part.shape[1::-1])
    if photo.space.icc is not None:
        before = _as_srgb(part, photo.space)
        ends = (SRGB.linear_srgb(ops.clip(x)).reshape(-1, 3).T for x in (before, before + change))
        change = np.diff([photo.space.encoded(x) for x in ends], axis=0)[0].T.reshape(part.shape)
    part[:] = from_unit(to_unit(part) + change, part.dtype)
    remember_origin(picture, photo)
    return picture
