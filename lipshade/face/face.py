"""A face in a photo, analysed once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lipshade_kernels.material import irradiance
from lipshade_kernels.records import Surface, viewed

from .._util.arrays import Array, floats, frozen
from ..light import Light
from ..photos.photo import Photo, shrunk
from ..photos.read import Source, read_photo
from .finding import search
from .finding.landmarks import pixel_landmarks
from .lips.form import Form, Steady, read_form
from .lips.own_matte import own_region, read_matte
from .lips.region import mouth_region
from .lips.surface import surface_and_cues
from .topology import LIP_CURVES

if TYPE_CHECKING:
    import trimesh


class Box(NamedTuple):
    """Pixel bounds as Pillow's `crop` takes them: `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, boxes: "Iterable[Box]") -> "Box":
        left, top, right, bottom = zip(*boxes)
        return cls(min(left), min(top), max(right), max(bottom))

    def within(self, frame: "Box") -> "Box":
        """In the coordinates of a picture of `frame`."""
        return Box(self.left - frame.left, self.top - frame.top, self.right - frame.left, self.bottom - frame.top)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


@dataclass(frozen=True, eq=False, repr=False)
class Face:
    """Immutable, picklable, and safe to share between threads. Made with `from_image`, `all` or `from_landmarks`."""

    _photo: Photo
    landmarks: Array
    """MediaPipe's points as x, y and depth, in pixels from the centre of the photo's first one."""
    light: Light
    box: Box
    """Where the crop that `render(..., crop=True)` returns sits in the photo."""
    pixels: tuple[Array, Array]
    """The rows and columns, within `box`, that a lipstick may change."""
    _rows: Array
    """A flattened `Surface`, before any method has said how the lipstick sits on it."""
    _cues: Array
    _found: search.Sighting
    _changes: Array | None = None
    """The corrector's output, if that is known already or is not to come from this photo alone."""

    @classmethod
    def from_image(cls, source: Source | Photo) -> "Face":
        """The largest face in a file, a PIL image or an RGB array."""
        photo = read_photo(source)
        return face_at(photo, search.largest_face(photo))

    @classmethod
    def all(cls, source: Source | Photo) -> "list[Face]":
        """Every face whose lips show, largest first. Refuses a photo that has none."""
        photo = read_photo(source)
        return [face_at(photo, found) for found in search.every_face(photo)]

    @classmethod
    def from_landmarks(cls, image: Source, points: Any) -> "Face":
        """From MediaPipe's 468 or 478 landmarks on the upright photo: in pixels, or as MediaPipe returns them."""
        photo = read_photo(image)
        return face_at(photo, search.sight(photo, pixel_landmarks(points, photo.size)))

    def with_matte(self, matte: Any) -> "Face":
        """A new face that is painted where `matte` says, past the lips too.

        `matte` is an H x W array in 0..1, or a picture of the photo's size that is white where the lipstick goes.
        """
        return face_at(self._photo, self._found, lambda _: self.light, read_matte(matte, self._photo.size))

    def _with_changes(self, changes: Array) -> "Face":
        return replace(self, _changes=changes)

    def __post_init__(self) -> None:
        for array in (self._photo.pixels, self.landmarks, *self.pixels, self._rows, self._cues):
            frozen(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Face, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        return f"<Face with lips in {self.box} of a {self._photo.size[0]} x {self._photo.size[1]} photo>"

    @cached_property
    def surface(self) -> Surface:
        """Each of `pixels`, split into albedo, shading, highlight, normal and the rest of what the shader reads."""
        return viewed(Surface, self._rows)

    def _shares_frame_with(self, other: "Face") -> bool:
        """Whether the two photos line up. Landmarks shift a little under makeup, so a near match counts."""
        own, others = (face.landmarks[LIP_CURVES.ravel(), :2] for face in (self, other))
        near = np.abs(own - others).mean() < 0.03 * np.ptp(own, axis=0).max()
        return self._photo.size == other._photo.size and bool(near)

    def _lit_shading(self) -> Array:
        """For each of `pixels`, the light that the photo shows it to get: about 1 on the lit part of the lips."""
        ambient = floats(self.light.ambient)[:, None]
        return self.surface.shading * irradiance(self.surface.normal, self.light.lamps(), ambient)[1]

    def _in_box(self, values: Array) -> Array:
        """One value for each of `pixels`, laid out over `box` on zeros."""
        field = np.zeros((self.box.bottom - self.box.top, self.box.right - self.box.left), np.float32)
        field[self.pixels] = values
        return field

    def _places_in(self, frame: Box) -> Array:
        """`pixels` as flat indices into a picture of `frame`."""
        (rows, columns), width = self.pixels, frame.right - frame.left
        return rows * width + columns + ((self.box.top - frame.top) * width + self.box.left - frame.left)

    @cached_property
    def _values_mask(self) -> Array:
        """Over `box` and the photo's channels: the colours of `pixels`. NumPy writes through a mask in whole runs."""
        mask = np.zeros(self._photo.pixels[self.box.slices].shape, bool)
        firsts = self._places_in(self.box) * self._photo.pixels.shape[2]
        for channel in range(3):
            mask.ravel()[channel:][firsts] = True
        return frozen(mask)

    @cached_property
    def matte(self) -> Array:
        """H x W float32: how much of each pixel is visible lip."""
        matte = np.zeros(self._photo.pixels.shape[:2], np.float32)
        matte[self.box.slices][self.pixels] = self.surface.matte
        return frozen(matte)

    @cached_property
    def mesh(self) -> "trimesh.Trimesh":
        """The face in camera axes and pixels, refined and rounded at the lips, with UVs into the photo."""
        from .mesh import face_mesh

        return face_mesh(self.landmarks, self._photo.size)


@dataclass(frozen=True, eq=False)
class Draft:
    """A `Face` whose analysis has come as far as the corrector needs."""

    _photo: Photo
    landmarks: Array
    light: Light
    box: Box
    pixels: tuple[Array, Array]
    surface: Form
    _found: search.Sighting

    def finished(self) -> Face:
        rows, cues = surface_and_cues(self._photo, self._found.head, self.surface)
        return Face(self._photo, self.landmarks, self.light, self.box, self.pixels, rows, cues, self._found)


def face_at(photo: Photo, found: search.Sighting, steady: Steady | None = None, matte: Array | None = None) -> Face:
    """Analyses the lips of a face that has been found. `matte` is the user's own, over the whole photo."""
    return draft_at(photo, found, steady, matte).finished()


def draft_at(photo: Photo, found: search.Sighting, steady: Steady | None = None, matte: Array | None = None) -> Draft:
    region_of = mouth_region if matte is None else partial(own_region, matte=matte)
    if not found.mouth or not (region := region_of(photo, found.landmarks, found.mouth)):
        raise search.refusal(photo, saw_face=True)
    form = read_form(found.landmarks, found.head, region, steady, given=matte is not None)
    box = Box(region.columns.start, region.rows.start, region.columns.stop, region.rows.stop)
    return Draft(photo, found.landmarks, form.light, box, np.divmod(form.pixels, box.right - box.left), form, found)


def shrunk_face_at(photo: Photo, found: search.Sighting, longest: int) -> Face:
    """In a smaller copy of the photo, but with the matte and light that its full detail gave."""
    small = replace(photo, pixels=shrunk(photo.pixels, longest))
    return face_at(small, found.resized(np.divide(small.size, photo.size)))


def once_per_face[Derived](derive: Callable[[Face], Derived]) -> Callable[[Face], Derived]:
    """Like `cached_property`, for what a later layer derives from a face. It lives as long as the face does."""
    made: WeakKeyDictionary[Face, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def cached(face: Face) -> Derived:
        return made[face] if face in made else made.setdefault(face, derive(face))

    return cached


def as_face(source: Face | Source) -> Face:
    return source if isinstance(source, Face) else Face.from_image(source)
