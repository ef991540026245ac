"""Recover a pattern that is painted on the lips, as a map of colours without their light. Needs the torch extra."""

import json

import torch
from matplotlib.cbook import get_sample_data

import lipshade

PORTRAIT = get_sample_data("grace_hopper.jpg", asfileobj=False)

mouths = lipshade.Mouths.from_faces([lipshade.Face.from_image(PORTRAIT)], size=(128, 64))
finish = {"finish": "satin", "opacity": 1}
stripes = (torch.arange(128) // 12 % 2).view(1, 1, 128, 1).expand(1, 64, 128, 1)
pattern = torch.where(stripes == 1, torch.tensor([0.75, 0.1, 0.2]), torch.tensor([0.2, 0.15, 0.55]))
target = lipshade.render(mouths, {"color": pattern, **finish})


def error(colors):
    """The mean over the lips, in sRGB's 0..1."""
    return (colors - pattern).abs()[mouths.matte[..., 0] > 0.9].mean().item()


logits = torch.zeros(1, 64, 128, 3, requires_grad=True)
before, optimizer = error(logits.sigmoid()), torch.optim.Adam([logits], lr=0.1, betas=(0.7, 0.9))
for _ in range(100):
    colors = logits.sigmoid()
    picture = lipshade.render(mouths, {"color": colors, **finish})
    optimizer.zero_grad()
    (picture - target).square().sum().backward()
    optimizer.step()

lipshade.save(mouths.paste(lipshade.render(mouths, {"color": colors, "finish": "gloss"}))[0], "pattern.png")
print(json.dumps({"error before": before, "error after": error(colors)}))
