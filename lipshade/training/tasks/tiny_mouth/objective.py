"""The mouth pass's losses."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ...._util.difference import _TO_SHARES_OF_WHITE
from ....networks.runner import weights_path
from ...task import Objective
from ...warm_start import warm_start
from .export import export_mouth_pass
from .formula import decoded, mixed
from .network import POSE_GAINS, Cells, HeadNet, HeadReading, Painter, cells_of, matte_input, pixels_of

_SAMPLED = 320  # cells of each mouth that are painted; about 900 change


class MouthObjective(Objective):
    def __init__(self) -> None:
        super().__init__()
        self.head, self.painter = HeadNet(), Painter()

    def start_from_teacher(self, *batch: Tensor) -> "MouthObjective":
        """Takes over the default renderer's matte, shadow and exposure networks."""
        warm_start(self.painter.matte, weights_path("matte.onnx"), matte_input(_planes(batch[4])))
        for name in "shadow", "exposure":
            warm_start(self.head.get_submodule(name), weights_path(f"{name}.onnx"), torch.rand(64, 5, 80, 80))
        return self

    def forward(self, *batch: Tensor) -> dict[str, Tensor]:
        heads, poses, is_face, masks, photo, change, matte, lipstick, log_light = batch
        count, light = len(photo), log_light[..., None, None]
        head = self.head(crops := _planes(heads.transpose(0, 1).flatten(0, 1)))
        misread = self.head.log_light(crops[:count], HeadReading(*(x[:count] for x in head))) - light
        is_face = torch.cat([torch.ones_like(is_face), is_face])
        misplaced = (head.pose.flatten(1) - poses.transpose(0, 1).flatten(0, 1)) / poses.new_tensor(POSE_GAINS)

        # The painter is told the teacher's light, so that it does not learn to hedge against errors in its own.
        cells = self.painter.cells(_planes(photo), head.traits[:count], light)
        change, matte = cells_of(change.permute(0, 3, 1, 2)), cells_of(matte[:, None] / 255)
        changed = (matte.amax(1, keepdim=True) > 0.004) | (change.abs().amax(1, keepdim=True) > 0.012)
        odds = ((changed | (cells.near > -1)) + 0.001) * torch.rand(changed.shape, device=photo.device)
        chosen = odds.flatten(1).topk(_SAMPLED, sorted=False).indices
        chosen = (chosen + odds[0].numel() * torch.arange(count, device=photo.device)[:, None]).flatten()

        def picked(x: Tensor) -> Tensor:
            return (
                x.permute(0, 2, 3, 1)
                .flatten(0, 2)
                .index_select(0, chosen)
                .view(count, _SAMPLED, 1, -1)
                .permute(0, 3, 1, 2)
            )

        few = Cells(*map(picked, cells))
        made = _cielab(self.painter.painted(few, lipstick[..., None, None], light))
        wanted, lips = _cielab(pixels_of(few.photo + picked(change))), pixels_of(picked(matte))
        # Alone, a distance takes the median of where a glint may be, and so makes gloss satin. So the brightest
        # pixels must also be as bright as the teacher's, wherever they are.
        brightest = [(x[:, :, :1] * (lips > 0.9)).topk(32).values for x in (made, wanted)]
        entropy = functional.binary_cross_entropy_with_logits
        return {
            "colour": (_distance(made, wanted) * (0.7 + 0.6 * lips)).mean(),
            "glints": 0.3 * (brightest[0] - brightest[1]).abs().mean(),
            "matte": 12 * entropy(cells.matte, matte),
            "near": 2 * entropy(cells.near, changed.float(), pos_weight=matte.new_tensor(3)),
            "light": 6 * (misread.square() + 1e-4).sqrt().mean(),
            "face": 4 * entropy(head.face.flatten(), is_face),
            "pose": 5 * ((misplaced.square() + 0.001).sqrt().mean(1) * is_face).mean(),
            "masks": 6
            * (entropy(head.masks[:count], masks, reduction="none").mean((0, 2, 3)) @ masks.new_tensor([1, 4])),
        }

    def pictures(self, *batch: Tensor) -> list[Tensor]:
        heads, *_, photo, change, _, lipstick, _ = batch
        head, photo = self.head(crop := _planes(heads[:, 0])), _planes(photo)
        light = self.head.log_light(crop, head)
        cells = self.painter.cells(photo, head.traits, light)
        made = self.painter.painted(cells, lipstick[..., None, None], light).reshape(cells.photo.shape)
        return [photo, functional.pixel_shuffle(made, 2), photo + change.permute(0, 3, 1, 2)]

    def export(self, stem: Path, *batch: Tensor) -> Path:
        return export_mouth_pass(self.head, self.painter, stem.with_suffix(".onnx"))


def _planes(pictures: Tensor) -> Tensor:
    return pictures.permute(0, 3, 1, 2).contiguous() / 255


def _cielab(srgb: Tensor) -> Tensor:
    """B x 1 x 3 x N. The offset stands in for the straight foot of CIE's curve."""
    roots = (mixed(_TO_SHARES_OF_WHITE.T.tolist(), decoded(srgb.clamp(-0.03, 1.1))) + 0.003) ** (1 / 3)
    return mixed([[0, 116, 0], [500, -500, 0], [0, 200, -200]], roots)


def _distance(made: Tensor, wanted: Tensor) -> Tensor:
    """CIE94, to first order. It is close to CIEDE2000, and far cheaper."""
    (lightness, a, b), (_, own_a, own_b) = (made - wanted).split(1, 2), wanted.split(1, 2)
    chroma = (own_a.square() + own_b.square() + 1e-6).sqrt()
    along, across = (a * own_a + b * own_b) / chroma, (b * own_a - a * own_b) / chroma
    parts = 0.87 * lightness, along / (1 + 0.045 * chroma), across / (1 + 0.015 * chroma)
    return (torch.cat(parts, 2).square().sum(2, keepdim=True) + 0.05).sqrt()
