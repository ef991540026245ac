"""A face in a photo, analysed once."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lipshade_kernels.program import Program
from lipshade_kernels.records import Surface, viewed
from lipshade_kernels.shader import irradiance

from ..arrays import Array, floats, frozen
from ..light import Light
from ..photos.photo import Photo, shrunk
from ..photos.read import Source, read_photo
from ..uniforms import scene_values
from . import search
from .correction import corrected_rows
from .landmarks import pixel_landmarks
from .region import mouth_region
from .surface import Steady, analyse_lips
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

    photo: Photo
    landmarks: Array
    """MediaPipe's points as x, y and depth, in pixels from the centre of the photo's first one."""
    light: Light
    box: Box
    """Where the crop that `render(..., crop=True)` returns sits in the photo."""
    pixels: tuple[Array, Array]
    """The rows and columns, within `box`, that a lipstick may change."""
    program: Program
    changes: Array | None = None
    """The corrector's output, if it is not to be computed from this photo alone."""

    @classmethod
    def from_image(cls, source: Source) -> "Face":
        """The largest face in a file, a PIL image or an RGB array."""
        return cls.from_photo(read_photo(source))

    @classmethod
    def from_photo(cls, photo: Photo) -> "Face":
        return cls.from_sighting(photo, search.largest_face(photo))

    @classmethod
    def all(cls, source: Source) -> "list[Face]":
        """Every face whose lips show, largest first. Refuses a photo that has none."""
        photo = read_photo(source)
        return [cls.from_sighting(photo, found) for found in search.every_face(photo)]

    @classmethod
    def from_landmarks(cls, image: Source, points: Any) -> "Face":
        """From MediaPipe's 468 or 478 landmarks on the upright photo: in pixels, or as MediaPipe returns them."""
        photo = read_photo(image)
        return cls.from_sighting(photo, search.sight(photo, pixel_landmarks(points, photo.size)))

    @classmethod
    def from_sighting(cls, photo: Photo, found: search.Sighting, steady: Steady | None = None) -> "Face":
        if not found.mouth or not (region := mouth_region(photo, found.landmarks, found.mouth)):
            raise search.refusal(photo, saw_face=True)
        lips = analyse_lips(photo, found.landmarks, found.head, region, steady)
        box = Box(region.columns.start, region.rows.start, region.columns.stop, region.rows.stop)
        return cls(
            photo, found.landmarks, lips.light, box, np.divmod(lips.pixels, box.right - box.left), Program(lips.surface)
        )

    @classmethod
    def shrunk(cls, photo: Photo, found: search.Sighting, longest: int) -> "Face":
        """In a smaller copy of the photo, but with the matte and light that its full detail gave."""
        small = replace(photo, pixels=shrunk(photo.pixels, longest))
        return cls.from_sighting(small, found.resized(np.divide(small.size, photo.size)))

    def with_changes(self, changes: Array) -> "Face":
        return replace(self, changes=changes)

    def __post_init__(self) -> None:
        for array in (self.photo.pixels, self.landmarks, *self.pixels, self.program.surface):
            frozen(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Face, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        return f"<Face with lips in {self.box} of a {self.photo.size[0]} x {self.photo.size[1]} photo>"

    @cached_property
    def surface(self) -> Surface:
        """Each of `pixels`, split into albedo, shading, highlight, normal and the rest of what the shader reads."""
        return viewed(Surface, self.program.surface)

    def shares_frame_with(self, other: "Face") -> bool:
        """Whether the two photos line up. Landmarks shift a little under makeup, so a near match counts."""
        own, others = (face.landmarks[LIP_CURVES.ravel(), :2] for face in (self, other))
        near = np.abs(own - others).mean() < 0.03 * np.ptp(own, axis=0).max()
        return self.photo.size == other.photo.size and bool(near)

    def lit_shading(self) -> Array:
        """For each of `pixels`, the light that the photo shows it to get: about 1 on the lit part of the lips."""
        ambient = floats(self.light.ambient)[:, None]
        return self.surface.shading * irradiance(self.surface.normal, self.light.lamps(), ambient)[1]

    def in_box(self, values: Array) -> Array:
        """One value for each of `pixels`, laid out over `box` on zeros."""
        field = np.zeros((self.box.bottom - self.box.top, self.box.right - self.box.left), np.float32)
        field[self.pixels] = values
        return field

    def places_in(self, frame: Box) -> Array:
        """`pixels` as flat indices into a picture of `frame`."""
        (rows, columns), width = self.pixels, frame.right - frame.left
        return rows * width + columns + ((self.box.top - frame.top) * width + self.box.left - frame.left)

    @cached_property
    def values_mask(self) -> Array:
        """Over `box` and the photo's channels: the colours of `pixels`. NumPy writes through a mask in whole runs."""
        mask = np.zeros(self.photo.pixels[self.box.slices].shape, bool)
        mask[(*self.pixels, slice(3))] = True
        return frozen(mask)

    @cached_property
    def corrected(self) -> Program:
        """`program`, with the corrector's changes."""
        return Program(corrected_rows(self))

    @cached_property
    def scene(self) -> Array:
        """The shader's row for the face's own light."""
        return frozen(floats(scene_values(self.light, self.photo.space, self.light)))

    @cached_property
    def matte(self) -> Array:
        """H x W float32: how much of each pixel is visible lip."""
        matte = np.zeros(self.photo.pixels.shape[:2], np.float32)
        matte[self.box.slices][self.pixels] = self.surface.matte
        return frozen(matte)

    @cached_property
    def mesh(self) -> "trimesh.Trimesh":
        """The face in camera axes and pixels, refined and rounded at the lips, with UVs into the photo."""
        from .mesh import face_mesh

        return face_mesh(self.landmarks, self.photo.size)


def as_face(source: Face | Source) -> Face:
    return source if isinstance(source, Face) else Face.from_image(source)
