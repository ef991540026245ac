"""The corrector: a network's changes to the lips' highlights, shading, cover and colour, made once per face."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from lipshade_kernels import ops
from lipshade_kernels.program import Program
from lipshade_kernels.records import Correction, Surface, flatten

from .._util.arrays import Array, floats
from .._util.layout import channels_first, channels_last
from .._util.overlap import overlapped
from ..networks import runner
from ..photos.photo import rebased, similarity
from .face import Draft, Face, once_per_face
from .lips.exposure import LOG_LIGHT
from .lips.wear import Cues, Wear, as_worn
from .topology import LIP_CURVES, face_roll, upright_bounds

SIZE = (128, 64)
INPUTS = 8
# Weights of format 1 give no `Wear`, and were always run with these gains and offsets. Rows are the roughnesses;
# columns are the boost, the sheen and the echo.
_FORMAT_1_SCALES = floats([[1, 0.3, 1], [1, 0.4, 1], [1, 0.4, 0]]).reshape(9, 1, 1)
_FORMAT_1_SHIFTS = floats([[-0.22, 0, 0.35], [-0.1, 0, 0], [0, 0, -0.15]]).reshape(9, 1, 1)
_REMAP_WIDTH = 512  # cv2.remap takes no side over 32,767


class Changes(NamedTuple):
    """The network's outputs that hold for any roughness, each in -1..1. Tilts are in the crop's axes."""

    shading: ops.Array
    contrast: ops.Array
    crease: ops.Array
    tilt_x: ops.Array
    tilt_y: ops.Array
    reach: ops.Array
    deepening: ops.Array


SHARED = len(Changes._fields) + len(Wear._fields)
"""How many channels hold for any roughness. Three more follow for each roughness."""


def lips_affine(face: Face | Draft, size: tuple[int, int]) -> Array:
    """From the photo to an upright crop of `size` that the lips just fit."""
    roll = face_roll(face.landmarks)
    centre, (width, height) = upright_bounds(face.landmarks[LIP_CURVES], roll)
    return similarity(centre, 1.14 * max(width, height * size[0] / size[1], 4), roll, size)


def from_box(face: Face | Draft, affine: Array) -> Array:
    """`affine`, for coordinates within `face.box`."""
    return rebased(affine, face.box.left, face.box.top)


def network_input(face: Face | Draft) -> Array:
    """The photo's log light over that of the lips, the matte, and what the analytic renderer made of them."""
    surface, affine, roll = face.surface, lips_affine(face, SIZE), face_roll(face.landmarks)
    numbers = np.full((face.box.bottom - face.box.top, face.box.right - face.box.left), -1, np.float32)
    numbers[face.pixels] = np.arange(count := len(surface.matte))
    nearest = cv2.warpAffine(numbers, from_box(face, affine), SIZE, flags=cv2.INTER_NEAREST, borderValue=-2)
    lobe = floats(ops.normalize(np.add(face.light.directions[0], (0, 0, 1)))) @ surface.normal
    rows = np.zeros((5, count + 1), np.float32)  # the last column is for what is not lip
    rows[:4, :-1] = (
        1 + 0 * lobe,
        *turned(surface.normal[0], surface.normal[1], math.cos(roll), -math.sin(roll)),
        np.square(np.square(np.square(lobe))),
    )
    rows[4, :-1] = np.log(surface.shading + 0.05)
    rows[:, :-1] *= surface.matte
    fields = rows.take(np.maximum(nearest, -1).astype(np.intp), axis=1)
    log_light = cv2.LUT(face._photo.view(affine, SIZE), LOG_LIGHT)
    mean = cv2.mean(log_light, (fields[0] > 0.5).view(np.uint8))[:3]
    # Some of the lips' own colour is left in, since the same light makes a highlight stand out more on a dark lip.
    level = floats(ops.lerp(np.array(mean), np.log(face.light.illuminant) - 1.6, 0.3))
    return np.concatenate([(channels_first(log_light) - level[:, None, None]) * (nearest > -2), fields])


def turned(x: ops.Array, y: ops.Array, cos: ops.Array, sin: ops.Array) -> tuple[ops.Array, ops.Array]:
    """Clockwise, with y up."""
    return x * cos + y * sin, y * cos - x * sin


def corrected(
    surface: Surface, cues: Cues, shared: ops.Array, levels: ops.Array, cos: ops.Array, sin: ops.Array
) -> tuple[Surface, Correction]:
    """The surface as the network has changed it, and its changes to the highlights.

    `shared` is the rows of `Changes` and of `Wear`. `levels` is the boost, the sheen and the echo, each at three
    roughnesses. `cos` and `sin` are of the face's roll. The numbers here bound what the network can do to a picture.
    """
    changes, wear = Changes(*shared[: len(Changes._fields)]), Wear(*shared[len(Changes._fields) :])
    shading = surface.shading * ops.exp(
        0.5 * changes.shading + 0.4 * changes.contrast * ops.log(surface.shading + 0.01)
    )
    surface = surface._replace(
        shading=shading, crease=surface.crease * ops.exp(0.7 * changes.crease), deepening=0.35 * changes.deepening
    )
    tilt = turned(0.45 * changes.tilt_x, 0.45 * changes.tilt_y, cos, sin)
    boost, sheen, echo = ops.exp(1.8 * levels[0]) - 1, 0.1 * levels[1], ops.exp(2 * levels[2]) - 1
    fix = Correction(boost, sheen, echo, *tilt, ops.exp(1.2 * changes.reach) - 1)
    return as_worn(surface, cues, wear), fix


def network_output(face: Face | Draft) -> Array:
    """Channels x 32 x 64: the `SHARED` ones, then three for each of the shader's roughnesses."""
    output = runner.run("corrector", network_input(face))
    if len(output) > len(Changes._fields) + 9:
        return output
    wear = np.zeros((len(Wear._fields), *output.shape[1:]), np.float32)
    return np.concatenate([output[:-9], wear, output[-9:] * _FORMAT_1_SCALES + _FORMAT_1_SHIFTS])


def finished_with_output(draft: Draft) -> tuple[Face, Array]:
    """The face and its `network_output`. The network runs while the rest of the face is analysed."""
    output, face = overlapped(lambda: network_output(draft), draft.finished)
    return face, output


@once_per_face
def analytic_program(face: Face) -> Program:
    return Program(flatten(as_worn(face.surface, Cues(*face._cues), Wear())))


@once_per_face
def corrected_program(face: Face) -> Program:
    output = network_output(face) if face._changes is None else face._changes
    rows, roll = _at_pixels(output, face), face_roll(face.landmarks)
    levels = rows[SHARED:].reshape(3, 3, -1).swapaxes(0, 1)
    cues = Cues(*face._cues)
    cues = cues._replace(blur=cues.blur[0], given=cues.given[0])  # the same at every pixel, which spares arithmetic
    surface, fix = corrected(face.surface, cues, rows[:SHARED], levels, math.cos(roll), math.sin(roll))
    return Program(flatten(surface) + flatten(fix))


def program_of(face: Face, method: str) -> Program:
    return analytic_program(face) if method == "analytic" else corrected_program(face)


def places_in_crop(face: Face, size: tuple[int, int]) -> Array:
    """N x 2: where each of `face.pixels` lies in the network's crop, if that is of `size`."""
    y, x = map(floats, face.pixels)
    return np.array([a * x + b * y + c for a, b, c in from_box(face, lips_affine(face, size)).tolist()]).T


def _at_pixels(output: Array, face: Face) -> Array:
    """Channels x the face's pixels, from channels x H x W. OpenCV samples four channels in the time of one."""
    count = face._rows.shape[1]
    places = np.zeros((2, -(-count // _REMAP_WIDTH), _REMAP_WIDTH), np.float32)
    places.reshape(2, -1)[:, :count] = places_in_crop(face, output.shape[:0:-1]).T
    rows = np.empty((len(output), places[0].size), np.float32)
    for first in range(0, len(output), 4):
        sampled = cv2.remap(
            channels_last(output[first : first + 4]), *places, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        cv2.transpose(sampled.reshape(rows.shape[1], -1), rows[first : first + 4])
    return rows[:, :count]
