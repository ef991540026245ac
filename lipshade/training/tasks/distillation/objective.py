"""TinyBeauty's losses, and ours that teach where the makeup and the lips are, the face's size, and the light."""

from collections.abc import Container
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...._util.arrays import Array
from ....learned.blocks import half_precision
from ....learned.tiny import TinyNet
from ....learned.vgg import frozen_vgg
from ....learned.weights import save_weights
from ....tiny.face_pass import LIPS_STRIDE
from ...adversary import Adversary
from ...task import Objective, Recipe
from .export import export_look
from .framing import REGIONS

PERCEPTUAL_WEIGHT, ADVERSARIAL_WEIGHT = 0.005, 0.5  # the supplement's eq. 3
_SETTLED = 3000  # steps


class TinyObjective(Objective):
    """The supplement gives no units. Here L1 and Sobel are in 8-bit levels per made-up pixel.

    Only the paper's recipe has the perceptual and adversarial losses, which cost far more than the network does.
    Those in `without` are not computed at all.
    """

    def __init__(self, network: TinyNet, recipe: Recipe, without: Container[str], shade: Array | None = None) -> None:
        super().__init__()
        self.network, self.shade, self.encoder = network, shade, recipe.encoder
        self.dearer = [
            name for name in ("perceptual", "adversarial") if recipe.optimizer == "adam" and name not in without
        ]
        self.adversaries = nn.ModuleList(Adversary() for _ in ("global", *REGIONS))

    def forward(self, *batch: Tensor) -> dict[str, Tensor]:
        photo, lipstick, change, marks, regions, true_size, true_light = batch
        # A batch's statistics blur how bright each photo is, so they are used only until they have settled.
        self.network.train(self.training and int(self.network.get_buffer("stem.1.num_batches_tracked")) < _SETTLED)
        change, marks = change.contiguous(), marks.contiguous()
        with half_precision(photo.device):
            fields = self.network.fields(photo, lipstick)
        residual, gate, lips, size, light = (field.float() for field in fields)
        area = marks[:, 0].sum((1, 2)) + 200

        def per_pixel(error: Tensor) -> Tensor:
            return (error.sum((1, 2, 3)) / (error.shape[1] * area)).mean()

        def entropy(logits: Tensor, labels: Tensor) -> Tensor:
            return per_pixel(functional.binary_cross_entropy_with_logits(logits, labels, reduction="none"))

        def on_lips(error: Tensor) -> Tensor:
            stride = photo.shape[-1] // error.shape[-1]
            return stride**2 * per_pixel(error.abs() * functional.avg_pool2d(marks[:, 1:], stride))

        error = residual - change
        eyes, brows, _, mouth = regions[..., 1:-1, 1:-1].split(1, 1)
        return {
            "l1": 255 * per_pixel(error.abs()),
            "sobel": 255 * per_pixel(sobel(error.mean(1, keepdim=True)) * (eyes | brows | mouth)),
            "gate": 10 * entropy(gate, marks[:, :1]),
            "lips": 3 * LIPS_STRIDE**2 * entropy(lips, functional.avg_pool2d(marks[:, 1:], LIPS_STRIDE)),
            "size": 8 * on_lips(size - true_size[..., None, None]),
            "light": 60 * on_lips(light - true_light[..., None, None]),
        } | self._dearer(photo, residual, change, regions)

    def _dearer(self, photo: Tensor, residual: Tensor, change: Tensor, regions: Tensor) -> dict[str, Tensor]:
        losses = dict.fromkeys(("perceptual", "adversarial", "discriminator"), photo.new_zeros(()))
        made, real, weight = photo + residual, photo + change, 1 / len(photo)
        if "perceptual" in self.dearer:
            losses["perceptual"] = PERCEPTUAL_WEIGHT * self._distance(photo, made).mean()
        masks = torch.cat([regions.amax(1, keepdim=True), regions], 1).float().split(1, 1)
        for adversary, mask in zip(self.adversaries, masks) if "adversarial" in self.dearer else ():
            if (shown := mask.flatten(1).amax(1) > 0).any():
                fooling, telling = adversary(made[shown], mask[shown], real[shown], mask[shown])
                losses["adversarial"] = losses["adversarial"] + weight * ADVERSARIAL_WEIGHT * fooling.sum()
                losses["discriminator"] = losses["discriminator"] + weight * telling.sum()
        return losses

    def _distance(self, before: Tensor, made: Tensor) -> Tensor:
        """The supplement's eq. 1, from the photo and not from the truth, as each example's root mean square."""
        encoder = frozen_vgg(self.encoder, before.device)
        return ((encoder.conv4(made) - encoder.conv4(before)).square().mean((1, 2, 3)) + 1e-8).sqrt()

    def pictures(self, *batch: Tensor) -> list[Tensor]:
        photo, lipstick, change = batch[:3]
        return [photo, photo + self.network(photo, lipstick)[0], photo + change]

    def export(self, stem: Path, *batch: Tensor) -> Path:
        save_weights(self.network, stem.with_suffix(".safetensors"), "tiny")
        return export_look(self.network, stem.with_suffix(".onnx"), self.shade)


def sobel(x: Tensor) -> Tensor:
    """The size of the slope across plus that of the slope down, per pixel. Slices are faster than a convolution."""
    across, down = x[..., 2:] - x[..., :-2], x[..., 2:, :] - x[..., :-2, :]
    across = across[..., :-2, :] + 2 * across[..., 1:-1, :] + across[..., 2:, :]
    down = down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]
    return (across.abs() + down.abs()) / 8
