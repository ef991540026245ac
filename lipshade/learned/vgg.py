"""Frozen VGG features (Simonyan and Zisserman 2015)."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import LipshadeError, unknown_name
from .pretrained import pretrained

_WIDTHS = (64, 128, 256, 512)
_SCALES = (1.0, 0.4, 0.3, 0.3)
_CONVOLUTIONS = {"vgg16": (2, 2, 3, 1), "vgg19": (2, 2, 4, 1), "vgg16-light": (2, 2, 1)}  # that are used, in each stage
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def _convolutions(name: str) -> tuple[int, ...]:
    if name not in _CONVOLUTIONS:
        raise unknown_name("encoder", name, _CONVOLUTIONS)
    return _CONVOLUTIONS[name]


def levels_of(name: str) -> list[tuple[int, float]]:
    """For each level that the encoder gives, its channels, and the factor that brings its activations to about 1."""
    stages = range(len(_convolutions(name)) - len(_WIDTHS), len(_convolutions(name)))
    return [(_WIDTHS[max(stage, 0)], _SCALES[max(stage, 0)]) for stage in stages]


class Vgg(nn.Module):
    """From N x 3 x H x W sRGB in 0..1 to relu1_1, relu2_1, relu3_1 and relu4_1, each half the size of the last.

    "vgg16-light" gives levels of the same sizes for a seventh of the work: relu1_1, and then relu1_1 to relu3_1 of the
    picture at half its size.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.features, self.taps, inputs = nn.Sequential(), [], 3
        for width, count in zip(_WIDTHS, _convolutions(name)):
            self.taps.append(len(self.features) + 1)
            for _ in range(count):
                self.features.extend(nn.Sequential(nn.Conv2d(inputs, width, 3, padding=1), nn.ReLU()))
                inputs = width
            self.features.append(nn.MaxPool2d(2))

    def forward(self, x: Tensor) -> list[Tensor]:
        x, found = normalised(x), []
        if len(self.taps) < len(_WIDTHS):
            x, found = functional.avg_pool2d(x, 2), [self.features[:2](x)]
        for n, layer in enumerate(self.features[:-1]):
            x = layer(x)
            if n in self.taps:
                found.append(x)
        return found

    def conv4(self, x: Tensor) -> Tensor:
        """conv4_1, before its ReLU."""
        return self.features[: self.taps[-1]](normalised(x))


def normalised(x: Tensor) -> Tensor:
    x = (x - x.new_tensor(_MEAN)[:, None, None]) / x.new_tensor(_SPREAD)[:, None, None]
    return x.contiguous(memory_format=torch.channels_last)


@cache
def frozen_vgg(name: str, device: torch.device) -> Vgg:
    """Shared, and kept out of other modules' state, so that their files stay small."""
    encoder, tensors = Vgg(name), pretrained(model := name.removesuffix("-light"), "features")
    try:
        encoder.load_state_dict({key: tensors[key] for key in encoder.state_dict()})
    except (KeyError, RuntimeError) as error:
        raise LipshadeError(f"{model}.safetensors does not hold {model} in torchvision's layout") from error
    return encoder.requires_grad_(False).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
