"""Inverse rendering: the lipstick with which the shader best repaints a picture."""

from dataclasses import replace

import numpy as np

from lipshade_kernels.program import Program
from lipshade_kernels.records import Surface, flatten, viewed

from .._util.arrays import Array, floats, to_unit
from ..errors import LipsHiddenError, NoFaceError, SettingError, unknown_name
from ..face.correction import analytic_program, from_box
from ..face.face import Face, as_face
from ..face.lips.matte import SIZE, mouth_affine
from ..face.topology import LIP_CURVES
from ..light import Light
from ..lipstick import Lipstick
from ..photos.photo import Photo, transform, warp
from ..photos.read import Source, read_photo
from ..photos.spaces import RgbSpace
from ..rendering.backend import get_backend
from ..rendering.uniforms import features_of, lighting_values, material_of
from .finish import read_finish
from .kmeans import fit_kmeans
from .swatch import fit_swatch

METHODS = ("inverse", "kmeans")
_PIXELS = 3000  # enough to average the noise away, however large the photo


def fit(image: Face | Source, bare: Face | Source | None = None, *, method: str = "inverse") -> Lipstick:
    """The lipstick that someone wears, without the photo's light; or the one in a swatch picture.

    Its opacity is 1 unless `bare`, the same lips without it, is given. `method="kmeans"` is LipAT's baseline, which
    finds only a colour.
    """
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    if not isinstance(image, Face) and bare is None and method == "inverse":
        return fit_photo(read_photo(image))
    image = as_face(image)
    if method == "kmeans":
        if bare is not None:
            raise SettingError("the kmeans method makes no use of a bare photo; leave it out")
        return fit_kmeans(image)
    return _fit_face(image, None if bare is None else as_face(bare))


def fit_photo(photo: Photo) -> Lipstick:
    """Of a face, or else of a swatch or a pack shot."""
    try:
        return _fit_face(Face.from_image(photo), None)
    except LipsHiddenError:  # a case can pass for a face
        if found := fit_swatch(photo, surely_a_bullet=True):
            return found
        raise
    except NoFaceError as error:
        if found := fit_swatch(photo):
            return found
        raise NoFaceError(f"{error}, or a swatch or an open lipstick on a plain or transparent background") from None


def _fit_face(worn: Face, bare: Face | None) -> Lipstick:
    affine, size = mouth_affine(worn.landmarks) * 2, (2 * SIZE[0], 2 * SIZE[1])
    finish = read_finish(
        worn._photo.view(affine, size), warp(worn._in_box(worn.surface.matte), from_box(worn, affine), size)
    )
    return fit_color(worn, finish, bare)


def fit_color(worn: Face, finish: Lipstick, bare: Face | None = None) -> Lipstick:
    """`finish` in the colour that is worn; and at its opacity, if `bare` is given."""
    base = bare or worn
    rows = analytic_program(base).surface
    cover = viewed(Surface, rows).cover
    chosen = np.flatnonzero(cover > 0.95 * cover.max())
    chosen = chosen[:: 1 + len(chosen) // _PIXELS]
    points = np.column_stack([base.pixels[1][chosen], base.pixels[0][chosen]]) + base.box[:2]
    if bare:
        points = transform(points, _alignment(bare, worn))
    x, y = np.rint(points).astype(int).clip(0, np.subtract(worn._photo.size, 1)).T
    target = to_unit(worn._photo.pixels[y, x, :3]).T
    light = replace(base.light, exposure=worn.light.exposure, cast=worn.light.cast)
    # Analytic, since the corrector has seen only bare lips, and misreads a gloss that is already on them.
    surface = np.ascontiguousarray(rows[:, chosen])
    return _solve(Program(surface), light, worn._photo.space, target, finish, with_opacity=bare is not None)


def _alignment(bare: Face, worn: Face) -> Array:
    """From the bare lips to the worn."""
    if bare._shares_frame_with(worn):
        return np.eye(2, 3)
    source, wanted = (face.landmarks[LIP_CURVES.ravel(), :2] for face in (bare, worn))
    return np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), wanted)[0].T


def _solve(
    program: Program, light: Light, space: RgbSpace, target: Array, start: Lipstick, with_opacity: bool
) -> Lipstick:
    """Robust least squares, so that highlights in the wrong place do not tint the colour."""
    from scipy.optimize import least_squares

    backend, features, material = get_backend(), features_of([start], space), material_of(start)
    lighting = floats(lighting_values(light, space))

    def residuals(values: Array) -> Array:
        opacity = values[3] if with_opacity else 1.0
        row = floats([flatten(material._replace(color=values[:3], opacity=opacity))])
        # Colour and opacity trade off, so a weak pull to the usual opacity settles what the picture leaves open.
        return np.append(program(backend, row, lighting, features)[:, 0] - target, [0.1 * (opacity - 0.8)])

    guess = np.append(np.median(target, axis=1).clip(0.05, 0.95), [0.8] * with_opacity)
    found = least_squares(
        residuals, guess, bounds=(0.001, 1), diff_step=2e-3, loss="soft_l1", f_scale=0.02, ftol=1e-4, max_nfev=30
    ).x
    return replace(start, color=found[:3], opacity=round(float(found[3]), 2) if with_opacity else 1.0)
