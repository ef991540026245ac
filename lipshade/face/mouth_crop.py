"""Between a face's lip pixels and the upright sRGB crop that the refiner works on."""

import cv2
import numpy as np
from PIL import Image

from lipshade_kernels import color, ops
from lipshade_scenes.heightfield import grid

from .._util.arrays import Array, floats, to_unit
from ..photos.photo import transform
from .correction import from_box, lips_affine, places_in_crop
from .face import Face

SIZE = (96, 48)
_OVERSAMPLING = 1.3  # a large mouth is first shrunk to this many pixels for each of the crop's
_REMAP_WIDTH = 1024  # cv2.remap takes no side over 32,767


def strength(opacity: ops.Array) -> ops.Array:
    """The refiner has learned from lipsticks that show, and there is nothing to refine in one that does not."""
    return ops.smoothstep(0.0, 0.6, opacity)


class ArrayCrop:
    """Lip pixels are 3 x shades x N in the photo's own space, as the shader gives them.

    Pictures are B x C x H x W. For another array library, a subclass replaces the last five methods.
    """

    def __init__(self, face: Face) -> None:
        self._slices, self._pixels = face.box.slices, face.pixels  # not the face, which this must not keep alive
        self._space, affine = face._photo.space, from_box(face, lips_affine(face, SIZE))
        self._to_srgb, self._from_srgb = (self._own(floats(x)) for x in (self._space.to_srgb, self._space.from_srgb))
        box = np.ascontiguousarray(to_unit(face._photo.pixels[face.box.slices][..., :3]).transpose(2, 0, 1))
        self._box, self._places = self._srgb(self._own(box)), self._own(face._places_in(face.box))
        size = np.flip(box.shape[1:])
        shrunk = np.ceil(size * min(_OVERSAMPLING * np.hypot(*affine[0, :2]), 1))
        self._shrunk_size = int(shrunk[0]), int(shrunk[1])
        in_box = transform(grid((0, 0, *SIZE), SIZE), cv2.invertAffineTransform(affine))
        self._in_shrunk = self._own(floats((in_box + 0.5) * shrunk / size - 0.5).reshape(-1, 2))
        self._in_crop, self._weight = self._own(places_in_crop(face, SIZE)), self._own(floats(face.surface.matte))
        self.photo = self._cropped(self._box[None])
        self.matte = self._cropped(self._own(floats(face._in_box(face.surface.matte)))[None, None])

    def lips_in(self, picture: Array) -> ops.Array:
        """The lip pixels of a picture such as `render` returns."""
        return self._own(to_unit(picture[self._slices][self._pixels][:, :3])).T[:, None]

    def showing(self, lips: ops.Array) -> ops.Array:
        """Shades x 3 x H x W: the crop, with these lip pixels in it."""
        boxes = self._replaced(self._box.reshape(3, -1), self._places, self._srgb(lips).swapaxes(0, 1))
        return self._cropped(boxes.reshape(-1, *self._box.shape))

    def added(self, lips: ops.Array, residual: ops.Array) -> ops.Array:
        """The lip pixels, with a residual over the crop added at the photo's own resolution."""
        changed = self._srgb(lips) + self._sampled(residual, self._in_crop).swapaxes(0, 1) * self._weight
        if self._space.icc:
            changed = color.encode(self._mixed(self._from_srgb, color.decode(changed)), self._space.curve)
        return changed.clip(0, 1)

    def refined(self, lips: ops.Array, residual: ops.Array, opacities: ops.Array) -> ops.Array:
        """Like `added`, but by as much as each shade's opacity calls for."""
        return ops.lerp(lips, self.added(lips, residual), strength(opacities)[:, None])

    def _srgb(self, values: ops.Array) -> ops.Array:
        if not self._space.icc:
            return values
        return color.encode(self._mixed(self._to_srgb, color.decode(values, self._space.curve)))

    def _cropped(self, boxes: ops.Array) -> ops.Array:
        crops = self._sampled(self._shrunk(boxes, self._shrunk_size), self._in_shrunk)
        return crops.reshape(*crops.shape[:2], *SIZE[::-1])

    def _own(self, values: Array) -> ops.Array:
        """As this library's array."""
        return values

    def _mixed(self, matrix: ops.Array, colors: ops.Array) -> ops.Array:
        """A 3 x 3 matrix, applied along the first axis."""
        return np.einsum("ij,j...->i...", matrix, colors)

    def _replaced(self, rows: ops.Array, places: ops.Array, values: ops.Array) -> ops.Array:
        """B copies of C x M `rows`, with the B x C x N `values` at those N places."""
        copies = np.repeat(rows[None], len(values), 0)
        for item, channel in np.ndindex(values.shape[:2]):
            copies[item, channel][places] = values[item, channel]
        return copies

    def _shrunk(self, pictures: ops.Array, size: tuple[int, int]) -> ops.Array:
        """By a tent filter as wide as the new pixels are, which OpenCV lacks."""
        planes = [[Image.fromarray(x).resize(size, Image.Resampling.BILINEAR) for x in item] for item in pictures]
        return np.array([[np.asarray(plane) for plane in item] for item in planes])

    def _sampled(self, pictures: ops.Array, places: ops.Array) -> ops.Array:
        """B x C x N: the values at N x 2 places, in pixels. The border is repeated."""
        padded = np.pad(places, ((0, -len(places) % _REMAP_WIDTH), (0, 0))).reshape(-1, _REMAP_WIDTH, 2)
        values = np.empty((*pictures.shape[:2], *padded.shape[:2]), np.float32)
        for index in np.ndindex(pictures.shape[:2]):
            cv2.remap(pictures[index], padded, None, cv2.INTER_LINEAR, values[index], cv2.BORDER_REPLICATE)
        return values.reshape(*pictures.shape[:2], -1)[..., : len(places)]
