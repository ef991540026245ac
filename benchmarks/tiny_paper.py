"""TinyBeauty's own layout, for timing: widths of 8, 16 and 32 give it about the 80,000 parameters that it reports."""

import torch
from torch import nn


def stage(inputs, outputs, kernel=3, stride=1):
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2)
    return nn.Sequential(layer, nn.InstanceNorm2d(outputs), nn.ReLU())


class PaperLayout(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.ModuleList([stage(3, 8, 7), stage(8, 16, stride=2), stage(16, 32, stride=2)])
        self.blocks = nn.ModuleList(nn.Sequential(stage(32, 32), stage(32, 32)) for _ in range(4))
        self.up = nn.ModuleList([stage(32, 16), stage(16, 8)])
        self.out = nn.Conv2d(8, 3, 3, padding=1)

    def forward(self, x):
        skips = []
        for layer in self.down:
            skips.append(x := layer(x))
        for block in self.blocks:
            x = x + block(x)
        for layer, skip in zip(self.up, skips[1::-1]):
            x = layer(torch.nn.functional.interpolate(x, scale_factor=2)) + skip
        return self.out(x)
