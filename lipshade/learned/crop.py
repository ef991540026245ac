"""The refiner's crop of a mouth for torch tensors, with gradients both ways."""

import torch
from torch import Tensor
from torch.nn import functional

from lipshade_kernels import autograd  # noqa: F401  (lets the formulas take tensors)

from .._util.arrays import Array
from ..face.face import Face
from ..face.kept import kept_with
from ..face.mouth_crop import SIZE, ArrayCrop

__all__ = ["CPU", "SIZE", "MouthCrop", "crop_of"]
CPU = torch.device("cpu")


class MouthCrop(ArrayCrop):
    def __init__(self, face: Face, device: torch.device = CPU) -> None:
        self._device = device
        super().__init__(face)

    def _own(self, values: Array) -> Tensor:
        return torch.tensor(values, device=self._device)

    def _mixed(self, matrix: Tensor, colors: Tensor) -> Tensor:
        return torch.tensordot(matrix, colors, 1)

    def _replaced(self, rows: Tensor, places: Tensor, values: Tensor) -> Tensor:
        return rows.expand(len(values), -1, -1).index_copy(2, places, values)

    def _shrunk(self, pictures: Tensor, size: tuple[int, int]) -> Tensor:
        return functional.interpolate(pictures, size[::-1], mode="bilinear", antialias=True)

    def _sampled(self, pictures: Tensor, places: Tensor) -> Tensor:
        # grid_sample's coordinates run from -1 to 1 over the picture that it reads.
        grid = (places + 0.5) / places.new_tensor(pictures.shape[:1:-1]) * 2 - 1
        grids = grid.expand(len(pictures), 1, -1, -1)
        return functional.grid_sample(pictures, grids, padding_mode="border", align_corners=False)[:, :, 0]


def crop_of(face: Face, device: torch.device) -> MouthCrop:
    """Made once for each face and device."""
    return kept_with(face, ("crop", device), lambda: MouthCrop(face, device))
