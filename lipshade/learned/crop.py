"""Between a face's lip pixels and the upright sRGB crop that the refiner works on, with gradients both ways."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lipshade_kernels import autograd, color  # noqa: F401  (autograd lets the formulas take tensors)
from lipshade_scenes.heightfield import grid

from .._util.arrays import Array, floats, to_unit
from ..face.correction import from_box, lips_affine
from ..face.face import Face
from ..face.kept import kept_with
from ..photos.photo import transform

SIZE = (96, 48)
CPU = torch.device("cpu")


class MouthCrop:
    """Lip pixels are 3 x shades x N in the photo's own space, as the shader gives them."""

    def __init__(self, face: Face, device: torch.device = CPU) -> None:
        def tensor(values: Array) -> Tensor:
            return torch.tensor(floats(values), device=device)

        self._slices, self._pixels = face.box.slices, face.pixels  # not the face, which this must not keep alive
        self._space, affine = face._photo.space, from_box(face, lips_affine(face, SIZE))
        self._to_srgb, self._from_srgb = tensor(self._space.to_srgb), tensor(self._space.from_srgb)
        self._box = self._srgb(tensor(to_unit(face._photo.pixels[face.box.slices][..., :3])).permute(2, 0, 1))
        self._places, size = torch.from_numpy(face._places_in(face.box)).to(device), np.flip(self._box.shape[1:])
        self._shrunk = np.ceil(size[::-1] * min(1.3 * np.hypot(*affine[0, :2]), 1)).astype(int).tolist()
        # grid_sample's coordinates run from -1 to 1 over the picture that it reads.
        self._in_box = tensor(
            (transform(grid((0, 0, *SIZE), SIZE), cv2.invertAffineTransform(affine)) + 0.5) / size * 2 - 1
        )
        self._in_crop = tensor((transform(np.column_stack(face.pixels[::-1]), affine) + 0.5) / SIZE * 2 - 1)[None]
        self._weight = tensor(face.surface.matte)
        self.photo = self._cropped(self._box[None])
        self.matte = self._cropped(tensor(face._in_box(face.surface.matte))[None, None])

    def lips_in(self, picture: Array) -> Tensor:
        """The lip pixels of a picture such as `render` returns."""
        values = to_unit(picture[self._slices][self._pixels][:, :3])
        return torch.from_numpy(values).T[:, None].to(self.photo.device)

    def showing(self, lips: Tensor) -> Tensor:
        """Shades x 3 x H x W: the crop, with these lip pixels in it."""
        boxes = (
            self._box.flatten(1)
            .expand(lips.shape[1], -1, -1)
            .index_copy(2, self._places, self._srgb(lips).transpose(0, 1))
        )
        return self._cropped(boxes.unflatten(2, self._box.shape[1:]))

    def added(self, lips: Tensor, residual: Tensor) -> Tensor:
        """The lip pixels, with a residual over the crop added at the photo's own resolution."""
        change = _sampled(residual, self._in_crop)[:, :, 0].transpose(0, 1) * self._weight
        changed = self._srgb(lips) + change
        if self._space.icc:
            changed = color.encode(torch.tensordot(self._from_srgb, color.decode(changed), 1), self._space.curve)
        return changed.clamp(0, 1)

    def _srgb(self, values: Tensor) -> Tensor:
        if not self._space.icc:
            return values
        return color.encode(torch.tensordot(self._to_srgb, color.decode(values, self._space.curve), 1))

    def _cropped(self, boxes: Tensor) -> Tensor:
        return _sampled(functional.interpolate(boxes, self._shrunk, mode="bilinear", antialias=True), self._in_box)


def crop_of(face: Face, device: torch.device) -> MouthCrop:
    """Made once for each face and device."""
    return kept_with(face, ("crop", device), lambda: MouthCrop(face, device))


def _sampled(pictures: Tensor, places: Tensor) -> Tensor:
    return functional.grid_sample(
        pictures, places.expand(len(pictures), -1, -1, -1), padding_mode="border", align_corners=False
    )
