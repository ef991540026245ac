"""The layers that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    """Convolution, batch norm and ReLU. Export folds the first two into one."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def halving(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(conv(inputs, outputs, 2, kernel), conv(outputs, outputs))


def half_precision(device: torch.device) -> torch.autocast:
    """bfloat16 about halves a network's time, where the processor has it. Others would emulate it."""
    has_it = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device.type, torch.bfloat16, has_it)


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2, mode="bilinear")


def leaky_conv(inputs: int, outputs: int, stride: int = 1, bias: bool = False) -> nn.Sequential:
    """With no normalisation, which would take away the colour that is to be transferred."""
    layer = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=bias)
    nn.init.kaiming_normal_(layer.weight, 0.2)
    return nn.Sequential(layer, nn.LeakyReLU(0.2, inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(leaky_conv(width, width), nn.Conv2d(width, width, 3, padding=1, bias=False))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.change(x)


class Rising(nn.Module):
    """Doubles the size of `x`, and joins it with the encoder's features of that size."""

    def __init__(self, inputs: int, skipped: int, outputs: int) -> None:
        super().__init__()
        self.coarse, self.fine = nn.Conv2d(inputs, outputs, 1), nn.Conv2d(skipped, outputs, 1)
        self.join = leaky_conv(outputs, outputs)

    def forward(self, x: Tensor, skipped: Tensor) -> Tensor:
        return self.join(functional.leaky_relu(doubled(self.coarse(x)) + self.fine(skipped), 0.2))


class AdaInBlock(nn.Module):
    """A residual convolution whose normalised output is scaled and shifted by a style (Huang and Belongie 2017)."""

    def __init__(self, width: int, style: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.modulation = nn.Linear(style, 2 * width)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        """`style` is one vector for the batch, or one for each of its items."""
        scale, shift = self.modulation(style).chunk(2, -1)
        if style.ndim == 1:
            return (x + functional.instance_norm(self.conv(x), weight=1 + scale, bias=shift)).relu()
        return (
            x + functional.instance_norm(self.conv(x)) * (1 + scale[..., None, None]) + shift[..., None, None]
        ).relu()


def _standardised(x: Tensor) -> Tensor:
    """Each item to a mean of 0 and a variance of 1."""
    if not torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return functional.group_norm(x, 1)
    # For export. Its own form has reshapes that LiteRT is slow at.
    channels = int(x.shape[1])

    def mean(values: Tensor) -> Tensor:
        return functional.conv2d(functional.adaptive_avg_pool2d(values, 1), torch.ones(1, channels, 1, 1) / channels)

    centred = x - mean(x)
    return centred / (mean(centred * centred) + 1e-5).sqrt()


class SpadeBlock(nn.Module):
    """Park et al. 2019: a residual block whose normalisations are scaled and shifted, per pixel, by a condition.

    The condition goes through 1 x 1 convolutions, not 3 x 3, since features of an encoder have their context already.
    """

    def __init__(self, inputs: int, outputs: int, condition: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Conv2d(condition, 2 * outputs, 1), nn.ReLU())
        self.modulations = nn.ModuleList(nn.Conv2d(2 * outputs, 2 * width, 1) for width in (inputs, outputs))
        self.convs = nn.ModuleList(nn.Conv2d(width, outputs, 3, padding=1, bias=False) for width in (inputs, outputs))
        self.shortcut = nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        embedded, y = self.embed(condition), x
        for modulation, layer in zip(self.modulations, self.convs):
            scale, shift = modulation(embedded).chunk(2, 1)
            y = layer(functional.leaky_relu(torch.addcmul(shift, _standardised(y), 1 + scale), 0.2))
        return self.shortcut(x) + y


def zeroed(layer: nn.Conv2d) -> nn.Conv2d:
    """For a last layer, so that a residual network starts by changing nothing."""
    for weight in layer.parameters():
        nn.init.zeros_(weight)
    return layer
