"""From fields on the lips, a lipstick and the light to the made-up pixels: the shader, without its normals and lamps.

Every tensor is B x 1 x C x N or B x 1 x C x 1, for N pixels. Runtimes are fast at that shape, and all of them take it.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from lipshade_kernels import autograd, color, layer, material, ops  # noqa: F401  (autograd lets formulas take tensors)
from lipshade_kernels.records import Material

LUMA = (0.299, 0.587, 0.114)
_KNEE = 0.75  # as in `lipshade_kernels.compositing`


class Fields(NamedTuple):
    """What the network says of each pixel, unbounded. Zeros are a half-covered, evenly lit and nearly matte lip."""

    cover: Tensor
    bleed: Tensor
    shading: Tensor
    own_shading: Tensor
    """That of the bare lip, which gives its albedo."""
    bare: Tensor
    """3 rows: the log gain that takes an old lipstick off."""
    rim: Tensor
    middle: Tensor
    deepening: Tensor
    sheen: Tensor
    glint: Tensor
    metal: Tensor
    saturation: Tensor
    turn: Tensor
    black: Tensor
    grain: Tensor
    """3 rows, added last."""


ROWS = [3 if name in ("bare", "grain") else 1 for name in Fields._fields]
MATERIAL_ROWS = [3 if name in ("color", "liner", "center") else 1 for name in Material._fields]


def decoded(encoded: Tensor) -> Tensor:
    """sRGB's curve without its straight foot, which would cost a comparison."""
    curve = color.SRGB
    return (((encoded + curve.offset) * (1 / (1 + curve.offset))).log() * curve.gamma).exp()


def encoded(linear: Tensor) -> Tensor:
    curve = color.SRGB
    return (linear.log() * (1 / curve.gamma)).exp() * (1 + curve.offset) - curve.offset


def mixed(weights: object, rows: Tensor) -> Tensor:
    """Weighted sums of `rows`."""
    return torch.atleast_2d(rows.new_tensor(weights))[None, None] @ rows


def made_up(photo: Tensor, fields: Fields, lipstick: Material, light: Tensor) -> Tensor:
    """`photo` and the result are sRGB in 0..1, and `light` is linear."""
    bare = (photo + 0.03) * (0.5 * fields.bare).clamp(-3, 3).exp() - 0.03
    albedo = (decoded(bare) * _gain(-fields.own_shading) / light).clamp(max=0.95)
    film, shown = _film(albedo, fields, lipstick)
    red, green, blue = film.split(1, 2)
    relative = film / (torch.maximum(torch.maximum(red, green), blue) + 1e-4)
    deepened = 1 + (relative - 1) * (0.3 * fields.deepening + 0.1).clamp(-0.5, 0.9)
    body = film * (deepened * _gain(fields.shading) + _gain(2 * fields.metal - 4))
    seen = (body + (_gain(2 * fields.sheen - 5.5) + _gain(4 * fields.glint - 7))) * light
    knee = film.clamp(_KNEE, 1)
    over = (seen - knee).relu()
    painted = encoded(seen - over * over / (over + (1.0001 - knee)) + 2e-4)

    luma = mixed(LUMA, painted)
    turn = torch.tensor([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]]) * 3**-0.5  # about the grey axis, to first order
    turned = mixed((turn - torch.tensor(LUMA) @ turn).tolist(), painted)
    chroma = (painted - luma) * (1 + 0.2 * fields.saturation) + turned * (0.1 * fields.turn)
    painted = (chroma + luma + 0.05 * fields.grain).relu()
    black = 0.05 * fields.black + 0.02
    change = (painted * painted + (black * black + 1e-6)).sqrt().clamp(max=1) - bare

    cover, bleed = fields.cover.sigmoid(), fields.bleed.sigmoid()
    change = (change * bleed + mixed(LUMA, change) * (cover - bleed)) * shown
    return photo + (bare - photo) * material.wetting(lipstick.opacity) + change


def _gain(log: Tensor) -> Tensor:
    return log.clamp(-12, 4).exp()


def _film(albedo: Tensor, fields: Fields, lipstick: Material) -> tuple[Tensor, Tensor]:
    """The colour and the cover of `lipshade_kernels.material.film_of`, for tensors of this shape."""
    shade, amount = lipstick.color * lipstick.has_color, lipstick.has_color
    for other, weight in (
        (lipstick.center, lipstick.has_center * (2 * fields.middle).sigmoid()),
        (lipstick.liner, lipstick.has_liner * (2 * fields.rim).sigmoid()),
    ):
        shade, amount = ops.lerp(shade, other, weight), ops.lerp(amount, 1.0, weight)
    shade, opacity = shade / amount.clamp(1e-4, 1), amount * lipstick.opacity
    pigment, hiding = decoded(shade), opacity * (1 - lipstick.tint)
    lip = layer.dyed(pigment, albedo, opacity * lipstick.tint / (1.0001 - hiding))
    clear = ops.lerp(lipstick.coat, 1.0, lipstick.shimmer)
    cover = ops.lerp(material.wetting(opacity), material.wetting(lipstick.opacity), clear)
    return layer.covered(pigment, lip, layer.transmitted(hiding, shade[:, :, 1:2])), cover
