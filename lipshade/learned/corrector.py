"""LipAT's specular corrector (supplement, section 2): a U-Net conditioned on roughness through AdaIN."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipshade_kernels.records import CORRECTED_ROUGHNESSES

from .._util.files import PathLike
from ..face.correction import INPUTS, Changes
from ..face.lips.wear import Wear
from .blocks import AdaInBlock, conv, doubled, halving, zeroed
from .weights import read_weights

_STYLE = 16


class Corrector(nn.Module):
    """From `face.correction.network_input` and a roughness to changes in -1..1, at half the resolution.

    The channels are those of `Changes` and of `Wear`, and then the boost, the sheen and the echo for that roughness.
    """

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([conv(INPUTS, 16, 2, 4), halving(16, 24), halving(24, 48), halving(48, 64)])
        self.context = nn.Sequential(nn.Conv2d(64, 64, 1), nn.ReLU(), nn.Conv2d(64, 48, 1))
        self.narrow = nn.ModuleList([nn.Conv2d(24, 16, 1), nn.Conv2d(48, 24, 1), nn.Conv2d(64, 48, 1)])
        self.up = nn.ModuleList([conv(16, 16), conv(24, 24), conv(48, 48)])
        self.changes = zeroed(nn.Conv2d(16, len(Changes._fields), 1))
        self.style = nn.Sequential(nn.Linear(1, _STYLE), nn.Tanh())
        self.styled = nn.ModuleList([AdaInBlock(16, _STYLE), AdaInBlock(8, _STYLE)])
        self.styled_narrow, self.skip = nn.Conv2d(16, 8, 1), nn.Conv2d(16, 8, 1)
        self.highlights = zeroed(nn.Conv2d(8, 3, 1))
        # Last, so that the weights of format 1 keep their places in a checkpoint's optimizer.
        self.wear = nn.Sequential(conv(32, 16), zeroed(nn.Conv2d(16, len(Wear._fields), 1)))

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Corrector":
        """From the safetensors file that training writes; by default, the shipped one."""
        module = cls()
        tensors, settings = read_weights(path, "corrector")
        added = module.wear.state_dict(prefix="wear.") if settings["lipshade_weights"] == "1" else {}
        module.load_state_dict(added | tensors)
        return module.eval()

    def forward(self, x: Tensor, *roughnesses: Tensor) -> Tensor:
        """Each roughness is one value or one per item, and adds its three channels. The encoder runs once."""
        skips = []
        for stage in self.down:
            skips.append(x := stage(x))
        # Where the light is, is a question about the whole crop. OpenCV cannot broadcast the sum.
        context = functional.interpolate(self.context(functional.adaptive_avg_pool2d(x, 1)), x.shape[2:])
        x = self.up[2](doubled(self.narrow[2](x) + context) + skips[2])
        coarse = self.narrow[0](self.up[1](doubled(self.narrow[1](x)) + skips[1]))
        fine = self.up[0](doubled(coarse) + skips[0])
        outputs, skip = [self.changes(fine), self.wear(torch.cat([fine, skips[0]], 1))], self.skip(fine)
        for roughness in roughnesses:
            style = self.style(6 * roughness[..., None] - 2)
            x = doubled(self.styled_narrow(self.styled[0](coarse, style))) + skip
            outputs.append(self.highlights(self.styled[1](x, style)))
        return torch.cat(outputs, 1).tanh()


class AtEachLevel(nn.Module):
    """The corrector at each of `CORRECTED_ROUGHNESSES`, which is what the ONNX file holds."""

    def __init__(self, corrector: Corrector) -> None:
        super().__init__()
        self.corrector = corrector

    def forward(self, x: Tensor) -> Tensor:
        return self.corrector(x, *(torch.tensor(level, device=x.device) for level in CORRECTED_ROUGHNESSES))
