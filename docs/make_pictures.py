"""Draws the manual's pictures. Needs scikit-image, and the scenes and torch extras."""

from pathlib import Path

import cv2
import numpy as np
import skimage.data
import torch
from PIL import Image

import lipshade
from lipshade import Face, Lipstick
from lipshade.face.close_up import close_up
from lipshade.photos.folders import portrait
from lipshade.photos.sheets import labelled_grid


def save(picture, name):
    lipshade.save(picture, Path(__file__).parent / f"pictures/{name}.jpg", quality=88)


def enlarged_face(pixels, factor):
    return Face.from_image(cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC))


def mouths(face, looks):
    return [
        close_up(picture, face, (180, 130), 0.62) for picture in [face._photo.pixels, *lipshade.render(face, looks)]
    ]


collins = enlarged_face(skimage.data.astronaut()[30:220, 135:315], 2.5)
hopper = enlarged_face(np.array(Image.open(portrait()))[70:370, 130:400], 1.5)

looks = {"matte": Lipstick("#a81a2c", "matte"), "cream": Lipstick("#b0505c"), "gloss": Lipstick("#6a1636", "gloss")}
faces = [
    cv2.resize(p, (270, 285), interpolation=cv2.INTER_AREA)
    for p in [collins._photo.pixels, *lipshade.render(collins, looks.values())]
]
save(labelled_grid({"": faces}, ["photo", *looks]), "hero")

rows = {"#a81a2c": hopper, "#5a1a33": hopper, "#c2405f": collins, "#8c3a30": collins}
tiles = {color: mouths(face, [Lipstick(color, name) for name in lipshade.FINISHES]) for color, face in rows.items()}
save(labelled_grid(tiles, ["photo", *lipshade.FINISHES]), "finishes")

looks = {
    "clear coat": Lipstick(None),
    "coated matte": Lipstick("#a81a2c", "matte", coat=1),
    "liner": Lipstick("#c9786d", liner="#6b2a24"),
    "center": Lipstick("#4a1024", center="#e0455b"),
}
save(
    labelled_grid({"": mouths(hopper, looks.values()), " ": mouths(collins, looks.values())}, ["photo", *looks]),
    "extras",
)

batch = lipshade.Mouths.from_faces([hopper, collins], size=(192, 96))
target, values = lipshade.render(batch, {"color": "#a81a2c", "roughness": 0.2}), torch.zeros(4, requires_grad=True)
optimizer, steps = torch.optim.Adam([values], lr=0.1), []
for _ in range(101):
    steps.append(lipshade.render(batch, {"color": values[:3].sigmoid(), "roughness": values[3].sigmoid()}))
    optimizer.zero_grad()
    (steps[-1] - target).square().mean().backward()
    optimizer.step()
shown = {f"step {n}": steps[n] for n in (0, 5, 15, 100)} | {"target": target}
tiles = {" " * n: [np.uint8(x[n].detach().numpy() * 255 + 0.5) for x in shown.values()] for n in range(2)}
save(labelled_grid(tiles, list(shown)), "descent")

bar = cv2.line(collins._photo.pixels.copy(), (245, 255), (420, 470), (60, 90, 140), 44, cv2.LINE_AA)
framings = {
    "1024 px": enlarged_face(collins._photo.pixels[:450], 1024 / 450)._photo.pixels,
    "off-centre": cv2.resize(skimage.data.astronaut()[:360, 140:500], (1024, 1024), interpolation=cv2.INTER_CUBIC),
    "cut by the frame": hopper._photo.pixels[130:410, 125:],
    "covered": bar[:450],
}
tiles = {
    name: [
        cv2.resize(lipshade.render(x, Lipstick("#a81a2c"), method=method), (250, 250), interpolation=cv2.INTER_AREA)
        for x in framings.values()
    ]
    for name, method in {"teacher": None, "tiny": "tiny"}.items()
}
save(labelled_grid(tiles, list(framings)), "tiny")

shades = {name: Lipstick("#a81a2c", name) for name in lipshade.FINISHES} | {"clear": Lipstick(None, "gloss")}
save(lipshade.swatch_sheet(shades), "swatches")
red = Lipstick("#b0304a")
rows = {"": range(1, 6), " ": range(6, 11)}
tiles = {name: [lipshade.swatch(red, "arm", 300, skin=tone) for tone in tones] for name, tones in rows.items()}
save(labelled_grid(tiles, [""] * 5), "arms")
shades = {
    "Crème": Lipstick("#c98a7d"),
    "Rosewood": Lipstick("#a4505a", "matte"),
    "Coral": Lipstick("#f0604d", "satin"),
    "Ruby": Lipstick("#b0172a", "matte"),
    "Fuchsia": Lipstick("#c2185b", "gloss"),
    "Plum": Lipstick("#5a1a33"),
    "Cocoa": Lipstick("#5b3328", "matte"),
    "Copper": Lipstick("#b5603c", "metallic"),
    "Stardust": Lipstick("#c0506e", "shimmer"),
    "Cherry balm": Lipstick("#c21e3a", "balm"),
    "Berry stain": Lipstick("#8e1b4c", "stain"),
    "Clear gloss": Lipstick(None, "gloss"),
}
save(lipshade.swatch_sheet(shades, skins=[2, 5, 7, 8, 10]), "range")
shown = [("smear", "gloss"), ("sphere", "cream"), ("lips", "gloss"), ("lips", "matte")]
tiles = {
    engine: [lipshade.swatch(Lipstick("#b0405c", finish), shape, 220, engine=engine) for shape, finish in shown]
    for engine in ("kernel", "mitsuba", "pyvista")
}
save(labelled_grid(tiles, [finish for _, finish in shown]), "engines")
