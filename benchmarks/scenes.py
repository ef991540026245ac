"""The kernel's gap to Mitsuba, and the time of swatches, fits and gradients. Needs the scenes and torch extras."""

import cv2
import numpy as np
import torch
from skimage.color import deltaE_ciede2000, rgb2lab
from timing import header, medians, photo, row

import lipshade


def gap(fast, traced, where):
    return deltaE_ciede2000(rgb2lab(fast[where][:, :3]), rgb2lab(traced[where][:, :3])).mean()


face = lipshade.Face.from_image(photo(1024))
lips = face.matte[face.box.slices] > 0.99
header("Mean ΔE00 to Mitsuba", "Sphere", "Face")
for finish in "matte", "satin", "cream", "gloss", "metallic":
    gaps = []
    for color in "#a81a2c", "#c98a7d", "#3b1028":
        look = lipshade.Lipstick(color, finish, opacity=1)
        fast, traced = (
            lipshade.swatch(look, "sphere", 64, engine=engine, samples=256) for engine in ("kernel", "mitsuba")
        )
        on_face = gap(lipshade.render(face, look, crop=True), lipshade.reference(face, look, crop=True), lips)
        gaps.append((gap(fast, traced, cv2.erode(fast[..., 3], None) == 255), on_face))
    row(finish, *np.mean(gaps, 0))

look, color = lipshade.Lipstick("#a81a2c", "gloss"), torch.full((3,), 0.5, requires_grad=True)
worn = lipshade.render(face, look)
jobs = {
    "`swatch`, 512 px": lambda: lipshade.swatch(look),
    "`swatch`, 2048 px": lambda: lipshade.swatch(look, size=2048),
    "`fit`, 1024 px photo": lambda: lipshade.fit(worn),
    "`render(crop=True)` and `backward`": lambda: lipshade.render(face, {"color": color}, crop=True).sum().backward(),
}
header("Call", "ms")
for name, milliseconds in medians(jobs, 5).items():
    row(name, milliseconds)
