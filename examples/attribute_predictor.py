"""Train a small network to read a lipstick's colour and roughness, with no labels. Needs the torch extra.

Its guess is rendered on the bare mouth, and the loss compares that picture with the one that it saw.
Give photos to train on. By default they are a few copies of one portrait.
"""

import json
import sys

import torch
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageEnhance, ImageOps
from torch import nn
from torch.utils.data import DataLoader, Dataset

import lipshade

WIDTH, HEIGHT, BATCH, STEPS = 32, 16, 24, 150
LEAST, SPAN = 0.1, 0.7  # of every colour channel, and of roughness


class MouthsAndLipsticks(Dataset):
    """A bare mouth, and a random lipstick's colour and roughness, which the network is never told."""

    def __init__(self, mouths, count):
        self.mouths, self.lipsticks = mouths, LEAST + SPAN * torch.rand(count, 4)

    def __len__(self):
        return len(self.lipsticks)

    def __getitem__(self, number):
        return self.mouths[number % len(self.mouths)], self.lipsticks[number]


class Predictor(nn.Module):
    def __init__(self):
        super().__init__()
        self.color = nn.Sequential(nn.Linear(6, 32), nn.GELU(), nn.Linear(32, 3))
        self.roughness = nn.Sequential(
            nn.BatchNorm1d(WIDTH * HEIGHT), nn.Linear(WIDTH * HEIGHT, 32), nn.GELU(), nn.Linear(32, 1)
        )

    def forward(self, bare, worn):
        (color, detail), (lips, _) = split(bare, worn), split(bare, bare.photo)
        guesses = self.color(4 * torch.cat([color, lips], 1) - 2), self.roughness(nn.functional.normalize(detail))
        # Within the range that is drawn. Beyond it roughness changes little, and a guess there would be stuck.
        return LEAST + SPAN * torch.cat(guesses, 1).sigmoid()


def split(mouths, pictures):
    """The lips' mean colour, B x 3, and how their brightness varies about it, B x pixels."""
    lips = mouths.matte > 0.99
    mean = (pictures * lips).sum((1, 2), keepdim=True) / lips.sum((1, 2), keepdim=True).clamp_min(1)
    return mean.flatten(1), ((pictures - mean) * lips).mean(3).flatten(1)


def paint(mouths, lipsticks):
    return lipshade.render(mouths, {"color": lipsticks[:, :3], "roughness": lipsticks[:, 3], "opacity": 1})


def errors(network, bare, lipsticks):
    error = (network(bare, paint(bare, lipsticks)) - lipsticks).abs()
    return {"color": error[:, :3].mean().item(), "roughness": error[:, 3].mean().item()}


def copies_of_a_portrait():
    portrait = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False))
    return [
        ImageEnhance.Brightness(x).enhance(gain) for x in (portrait, ImageOps.mirror(portrait)) for gain in (0.8, 1)
    ]


if __name__ == "__main__":
    torch.manual_seed(0)
    mouths = lipshade.Mouths.from_faces(sys.argv[1:] or copies_of_a_portrait(), (WIDTH, HEIGHT), keep_photos=False)
    network, test = Predictor(), next(iter(DataLoader(MouthsAndLipsticks(mouths, 200), 200)))
    before, optimizer = errors(network, *test), torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.008, STEPS)
    for bare, lipsticks in DataLoader(MouthsAndLipsticks(mouths, STEPS * BATCH), BATCH, num_workers=2):
        worn = paint(bare, lipsticks)
        color, detail = split(bare, paint(bare, network(bare, worn)) - worn)
        optimizer.zero_grad()
        # Highlights are small beside an error in colour, so they get a term of their own.
        (color.abs().mean() + 20 * detail.abs().mean()).backward()
        optimizer.step()
        schedule.step()
    print(json.dumps({"before": before, "after": errors(network, *test)}))
