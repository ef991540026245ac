"""The mouth pass. One part reads the head, for its place and its light. The other reads the mouth, and paints it."""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipshade_kernels.material import COAT_ROUGHNESS
from lipshade_kernels.records import Material

from ....learned.blocks import conv, doubled, half_precision, halving, zeroed
from ..exposure import ExposureNet
from ..matte import MatteNet
from ..shadow import ShadowNet
from .formula import MATERIAL_ROWS, ROWS, Fields, decoded, made_up

POSE_GAINS = (0.1, 0.1, 0.2, 0.3, 0.1, 0.1, 0.2)
"""The usual sizes of the numbers in `HeadReading.pose`."""
_OPPONENT = [[0.33, 0.34, 0.33], [3, -3, 0], [1, 1, -2]]  # as `lipshade.face.lips.matte` has it
_LEARNED, _GIVEN = 16, 5  # features of a pixel
_TRAITS = 8


def mean_of(x: Tensor) -> Tensor:
    return functional.adaptive_avg_pool2d(x, 1)


def _standardised(crop: Tensor) -> Tensor:
    """`lipshade.face.lips.matte.network_input`, without the outline."""
    red, green, blue = (mean := mean_of(crop)).split(1, 1)
    relative = crop / (mean + 0.1 * torch.maximum(torch.maximum(red, green), blue) + 0.01)
    opponent = functional.conv2d(relative, crop.new_tensor(_OPPONENT)[..., None, None])
    opponent = opponent - mean_of(opponent)
    spread = functional.conv2d((mean_of(opponent * opponent) + 1e-9).sqrt(), crop.new_full((1, 3, 1, 1), 1 / 3))
    return opponent / (spread + 0.08)


def matte_input(mouth: Tensor) -> Tensor:
    """With an empty outline, since there are no landmarks."""
    standard = _standardised(mouth)
    return torch.cat([standard, 0 * standard[:, :1]], 1).contiguous(memory_format=torch.channels_last)


def _precision(module: nn.Module, device: torch.device) -> torch.autocast:
    """An export must be in float32."""
    return half_precision(device) if module.training else torch.autocast(device.type, enabled=False)


def cells_of(picture: Tensor) -> Tensor:
    """`pixel_unshuffle` by 2, as a convolution, which every runtime has."""
    count = int(picture.shape[1])
    return functional.conv2d(picture, torch.eye(4 * count).view(-1, count, 2, 2).to(picture), stride=2)


class HeadReading(NamedTuple):
    face: Tensor
    """B x 1 x 1 x 1: a logit, positive if the crop holds a roughly upright face."""
    pose: Tensor
    """B x 7 x 1 x 1, in widths of the crop: the way to the head's centre, the log of its right width, and its roll;
    the way to the mouth from a quarter below the crop's centre, and the log of twice its window's width."""
    masks: Tensor
    """B x 2 x 80 x 80: logits of the face and of the eyes."""
    offset: Tensor
    """B x 3 x 1 x 1: makes up for what the log of the light is off by, since it is read without landmarks."""
    traits: Tensor
    """B x `_TRAITS` + 3 x 1 x 1: what else the painter needs of the face, such as where its light comes from."""


class HeadNet(nn.Module):
    """For B x 3 x 96 x 96 sRGB. It stands in for the landmarks, and so lets the teacher's networks read the light."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = conv(3, 16, 2, 4)
        self.down = nn.ModuleList(halving(a, b) for a, b in pairwise((16, 24, 32, 48)))
        self.whole = nn.Sequential(conv(48, 48, 2), nn.Conv2d(48, 80, 3, bias=False), nn.BatchNorm2d(80), nn.ReLU())
        self.numbers = zeroed(nn.Conv2d(80, 1 + len(POSE_GAINS) + 3 + _TRAITS, 1))
        self.narrow = nn.ModuleList([nn.Conv2d(48, 32, 1), nn.Conv2d(32, 24, 1)])
        self.up = nn.ModuleList([conv(32, 32), conv(24, 16)])
        self.masks = nn.Conv2d(16, 8, 1)
        self.shadow, self.exposure = ShadowNet().requires_grad_(False), ExposureNet().requires_grad_(False)
        nn.init.normal_(self.numbers.weight[-_TRAITS:], std=0.05)
        nn.init.constant_(self.masks.get_parameter("bias")[4:], -2)

    def forward(self, head: Tensor) -> HeadReading:
        x, skips = _standardised(head), []
        with _precision(self, head.device):
            x = self.stem(x.contiguous(memory_format=torch.channels_last))
            for stage in self.down:
                skips.append(x := stage(x))
            whole = self.whole(x)
            for narrow, up, skip in zip(self.narrow, self.up, skips[1::-1]):
                x = up(doubled(narrow(x)) + skip)
            masks = functional.pixel_shuffle(self.masks(x), 2)
        face, pose, offset, traits = self.numbers(whole.float()).split([1, len(POSE_GAINS), 3, _TRAITS], 1)
        masks = 2 * doubled(masks.float()[..., 4:44, 4:44])
        inside = masks[:, :1].detach().sigmoid()
        skin = (mean_of(head[..., 8:88, 8:88] * inside) / (mean_of(inside) + 1e-4) + 0.05).log()
        pose = pose * head.new_tensor(POSE_GAINS)[:, None, None]
        return HeadReading(face, pose, masks, 0.05 * offset, torch.cat([traits, skin], 1))

    def log_light(self, head: Tensor, reading: HeadReading) -> Tensor:
        """B x 3 x 1 x 1."""
        masks = (2 * reading.masks).sigmoid()
        # Not log(x + 0.001): OpenCV takes exp, add and log for a softplus, whatever is added.
        logs = (1000 * decoded(head[..., 8:88, 8:88]) + 1).log() - math.log(1000)
        inside = masks[:, :1]
        with torch.no_grad():
            shadow = self.shadow.eval()(torch.cat([logs * inside, masks], 1))
        evened = torch.cat([(logs - doubled(shadow[:, :3])) * inside, masks], 1)
        return self.exposure.eval()(evened)[:, :3] + mean_of(shadow[:, 3:]) + reading.offset


class Cells(NamedTuple):
    """What the painter knows of the mouth before it is told the lipstick. B x C x H x W, a cell for 2 x 2 pixels."""

    hidden: Tensor
    photo: Tensor
    relative: Tensor
    """The photo's log, less its mean over the lips."""
    matte: Tensor
    """Logits."""
    near: Tensor
    """A logit, positive where any lipstick may change the cell."""


class Painter(nn.Module):
    """For B x 3 x 96 x 128 sRGB. Its convolutions never see the lipstick, which only weighs their features."""

    def __init__(self) -> None:
        super().__init__()
        self.matte = MatteNet()
        # Its encoder learned from far more occluders, teeth and tongues than the pairs hold, so that is kept as it is.
        self._kept = [part.requires_grad_(False) for part in (self.matte.down, self.matte.context, self.matte.middle)]
        self.stem = conv(16, 32)
        self.down = nn.ModuleList([conv(32, 32, 2), halving(32, 40)])
        self.borrowed = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in ((16, 32), (32, 32), (56, 40)))
        self.context = nn.Sequential(nn.Conv2d(_TRAITS + 9 + 40, 48, 1), nn.ReLU(), nn.Conv2d(48, 40 + 32, 1))
        self.middle, self.narrow = conv(40, 40), nn.Conv2d(40, 32, 1)
        self.up = nn.ModuleList([conv(32, 32), conv(32, 32)])
        self.near, self.features = nn.Conv2d(32, 1, 1), nn.Conv2d(32, 4 * _LEARNED, 1)
        self.weights = nn.Sequential(
            nn.Conv2d(sum(MATERIAL_ROWS) + 2, 48, 1),
            nn.ReLU(),
            nn.Conv2d(48, 32, 1),
            nn.ReLU(),
            last := zeroed(nn.Conv2d(32, sum(ROWS) * (_LEARNED + _GIVEN), 1)),
        )
        # It starts as the analytic method roughly is: cover follows the matte, and shading the photo's brightness.
        start = 0.03 * torch.randn(sum(ROWS), _LEARNED + _GIVEN)
        start[:, _LEARNED:] = 0
        start[:2, _LEARNED + 3], start[2:4, _LEARNED : _LEARNED + 3] = 3, torch.tensor([0.6, 0.35, 0.05])
        start[2:4, -1] = -0.2
        with torch.no_grad():
            last.get_parameter("bias").copy_(start.flatten() / 0.3)

    def cells(self, mouth: Tensor, traits: Tensor, log_light: Tensor) -> Cells:
        photo, precision, taken = cells_of(mouth), _precision(self, mouth.device), []
        for part in self._kept:
            part.eval()
        layers = self.matte.head, *self.matte.up
        hooks = [layer.register_forward_hook(lambda _, __, output: taken.append(output)) for layer in layers]
        with precision:
            self.matte(matte_input(mouth))
        for hook in hooks:
            hook.remove()
        eighth, quarter, half, matte = taken
        matte = matte[:, :4].float()

        lips, logs = matte.detach().sigmoid(), (photo + 0.055).log()
        by_channel = torch.eye(3).repeat_interleave(4, 1)[..., None, None].to(mouth)
        weight = functional.conv2d(lips * lips, mouth.new_full((1, 4, 1, 1), 0.25)) + 1e-4
        tone = functional.conv2d(mean_of(logs * weight) / mean_of(weight), by_channel / 4)
        relative = 2.4 * (logs - functional.conv2d(tone, by_channel.transpose(0, 1)))
        colours = torch.kron(torch.tensor(_OPPONENT) * torch.tensor([[1], [0.7], [0.7]]), torch.eye(4))
        with precision:
            x = torch.cat([functional.conv2d(relative, colours[..., None, None].to(mouth)), lips], 1)
            x = self.stem(x.contiguous(memory_format=torch.channels_last))
            half = x + self.borrowed[0](half)
            quarter = self.down[0](half) + self.borrowed[1](quarter)
            eighth = self.down[1](quarter) + self.borrowed[2](eighth)
        skin = traits[:, _TRAITS:]
        known = [traits[:, :_TRAITS], log_light, 4 * (tone - skin), 2.4 * skin - log_light + 1.4]
        context = self.context(torch.cat([*known, mean_of(eighth).float()], 1)).to(eighth.dtype)
        with precision:
            x = self.narrow(self.middle(eighth + context[:, :40]))
            x = self.up[0](doubled(x) + quarter) + context[:, 40:]
            hidden = self.up[1](doubled(x) + half)
            near = self.near(hidden)
        return Cells(hidden, photo, relative, matte, 3 * near.float())

    def painted(self, cells: Cells, lipstick: Tensor, log_light: Tensor) -> Tensor:
        """B x 1 x 3 x N, in the order of `pixels_of`. `lipstick` is B x 18 x 1 x 1, a flattened `Material`."""
        matte = pixels_of(cells.matte).clamp(-8, 8) / 4
        given = [pixels_of(cells.relative), matte, 0 * matte + 1]
        features = torch.cat([pixels_of(self.features(cells.hidden.float())), *given], 2)
        weights = self.weights(4 * _with_top_surface(lipstick) - 1)
        weights = 0.3 * weights.reshape(-1, 1, sum(ROWS), _LEARNED + _GIVEN)
        material = Material(*lipstick.reshape(-1, 1, sum(MATERIAL_ROWS), 1).split(MATERIAL_ROWS, 2))
        fields = Fields(*(weights @ features).split(ROWS, 2))
        return made_up(pixels_of(cells.photo), fields, material, log_light.exp().reshape(-1, 1, 3, 1))


def _with_top_surface(lipstick: Tensor) -> Tensor:
    """Adds the roughness of what lies on top, and its root. A coat then shares what is learned of a gloss."""
    material = Material(*lipstick.split(MATERIAL_ROWS, 1))
    top = material.roughness + (COAT_ROUGHNESS - material.roughness) * material.coat
    return torch.cat([lipstick, top, (top + 0.01).sqrt()], 1)


def pixels_of(cells: Tensor) -> Tensor:
    """From B x 4C x H x W to B x 1 x C x 4HW."""
    batch, channels, height, width = map(int, cells.shape)
    return cells.reshape(batch, 1, channels // 4, 4 * height * width)
