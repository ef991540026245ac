"""The kernel's gap to Mitsuba. Needs the scenes extra."""

import cv2
import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab
from timing import header, photo, row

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
