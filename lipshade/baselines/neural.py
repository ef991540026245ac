"""Baselines that need torch: LipAT, the three after SpMT, and LAM followed by CPM or SSAT."""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from .._util.arrays import Array, to_unit
from ..face.face import Face
from ..learned.cpm import Cpm
from ..learned.crop import CPU, SIZE, MouthCrop, crop_of
from ..learned.layout import LaidOut, layout_of
from ..learned.refiner import refine
from ..learned.spmt import AttSpmt, Spmt, SwatchSpmt
from ..learned.ssat import Ssat
from ..learned.weights import Stored
from ..lipstick import Lipstick
from ..networks.runner import weights_path
from ..swatches.swatch import swatch
from .classic import lam, shade_of, with_lips

NETWORKS: dict[str, type[Stored]] = {kind.name: kind for kind in (Spmt, SwatchSpmt, AttSpmt, Cpm, Ssat)}


def attributes_of(lipstick: Lipstick) -> Tensor:
    """1 x 5: red, green, blue, roughness and opacity."""
    return torch.tensor([[*shade_of(lipstick).tolist(), lipstick.roughness, lipstick.opacity]])


def lam_crop(face: Face, crop: MouthCrop, lipstick: Lipstick) -> Tensor:
    """1 x 3 x H x W: the crop of LAM's result."""
    return crop.showing(crop.lips_in(lam(face, lipstick)))


def sphere_of(attributes: Tensor) -> tuple[Tensor, Tensor]:
    """A 1 x 3 x H x H swatch on black, and its mask. It is opaque: a sheer one would show someone else's lip."""
    *shade, roughness, _ = attributes[0].tolist()
    ball = to_unit(swatch(Lipstick(shade, roughness=roughness, opacity=1), "sphere", SIZE[1]))
    picture, mask = torch.from_numpy(ball).permute(2, 0, 1)[None].split(3, 1)
    return picture * mask, mask


@cache
def _loaded(name: str, path: Path) -> Stored:
    return NETWORKS[name].load(path)


def _residual(network: Stored, face: Face, crop: MouthCrop, lipstick: Lipstick) -> Tensor:
    attributes = attributes_of(lipstick)
    plain = crop.photo, crop.photo, crop.matte
    if isinstance(network, AttSpmt):
        return network.decode(network.features(crop.photo), *plain, attributes)
    if isinstance(network, SwatchSpmt):
        conditions = network.conditions(crop.photo, crop.matte, *sphere_of(attributes))
        return network.decode(conditions, *plain) * lipstick.opacity
    reference = lam_crop(face, crop, lipstick)
    if isinstance(network, Spmt):
        return network.decode(network.conditions(crop.photo, crop.matte, reference, crop.matte), *plain)
    bare = LaidOut(crop.photo, crop.matte, torch.from_numpy(layout_of(face))[None])
    return network(bare, bare._replace(photo=reference))[0]


@torch.no_grad()
def run(name: str, face: Face, lipstick: Lipstick) -> Array:
    crop = crop_of(face, CPU)
    if name == "refiner":
        lips = refine(face, crop.lips_in(lam(face, lipstick)), torch.tensor([lipstick.opacity]))
    else:
        residual = _residual(_loaded(name, weights_path(f"{name}.safetensors")), face, crop, lipstick)
        lips = crop.added(crop.lips_in(face._photo.pixels), residual * (lipstick.opacity > 0))
    return with_lips(face, lips[:, 0].numpy())
