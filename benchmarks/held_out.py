"""The matte and the shade on people held out of training, by group; and the matte on parts of their faces.

python benchmarks/held_out.py INDEX.csv FOLDER_FOR_CROPS [PHOTOS]

PHOTOS holds other portraits, with a subfolder for each group. The light is then measured on those too.
"""

import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab
from timing import header, row

import lipshade
from lipshade._util.arrays import from_unit
from lipshade.face.lips import matte
from lipshade.face.topology import NOSE_TIP, face_height, lip_curves, outline_mask
from lipshade.networks import runner
from lipshade.photos.read import read_photo
from lipshade.photos.spaces import SRGB, encode_srgb8
from lipshade.training.data.index import read_index
from lipshade.training.data.matte import MatteExamples
from lipshade.training.data.samples import load_samples

SHADES = ["#a81a2c", "#d9a694", "#3b1028", "#e0457b", "#8c4a3c", "#2f3c8f"]
LIGHTS = "Dim light", "Warm light", "Mouth in shadow", "Brow in shadow"
# Margins to the left, top, right and bottom of the lips, in widths of the mouth.
PARTS = {"Nose to chin": (0.5, 0.6, 0.5, 0.5), "Lips alone": (0.2,) * 4, "Half a face": (-0.5, 9, 9, 9)}


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def lit_colour(face, core, shade):
    """The 50th to 85th percentile of the lips by lightness, in opaque matte: above the shadows, below the shine."""
    pixels = lipshade.render(face, {"color": shade, "finish": "matte", "opacity": 1})[core]
    order = np.argsort(rgb2lab(pixels)[:, 0])
    return np.uint8(np.median(pixels[order[len(order) // 2 : len(order) * 85 // 100]], axis=0))


def measure(entry):
    face, truth = lipshade.Face.from_image(entry.file), read_photo(entry.mask).pixels[..., 0] > 127
    outline = outline_mask(lip_curves(face.landmarks), face._photo.size)
    core = cv2.erode(np.uint8(truth), None, iterations=4) > 0
    wanted = rgb2lab(np.uint8([list(bytes.fromhex(shade[1:])) for shade in SHADES]))
    error = deltaE_ciede2000(rgb2lab(np.array([lit_colour(face, core, shade) for shade in SHADES])), wanted).mean()
    return overlap(face.matte > 0.5, truth), overlap(outline > 0.5, truth), error, *under_other_light(face, core)


def under_other_light(face, core):
    """How the lipstick follows each of `LIGHTS`."""
    linear = SRGB.linear_srgb(face._photo.pixels)
    below_nose = (np.arange(len(linear)) - face.landmarks[NOSE_TIP, 1]) / face_height(face.landmarks)
    lower = 0.5 + 0.5 * np.tanh(below_nose / 0.022)[:, None, None]
    gains = 0.3, [1, 0.8, 0.55], 1 - 0.65 * lower, 0.35 + 0.65 * lower
    faces = face, *(lipshade.Face.from_image(encode_srgb8(linear * np.float32(gain))) for gain in gains)
    shown = (np.log(SRGB.linear_srgb(lit_colour(f, core, SHADES[1])[None, None])[0, 0]) for f in faces)
    base, dim, warm, *shadowed = shown
    followed = ((warm - base) @ [-1, 0, 1]) / np.log(0.55)
    off = np.exp(abs((dim - base)[1] - np.log(0.3)))
    return off, followed, *(np.exp((x - base)[1]) for x in shadowed)


def light_in(folder):
    """For each photo whose lips are found in every light: the log of the light that is read, and `LIGHTS`."""
    for file in sorted(folder.iterdir()):
        with suppress(lipshade.LipshadeError):
            face = lipshade.Face.from_image(file)
            yield np.log(face.light.exposure), *under_other_light(face, face.matte > 0.9 * face.matte.max())


def everyday_light(entries):
    """By group, the log of the light that is read from each held-out photo that is not from a studio."""
    levels = defaultdict(list)
    for entry in entries:
        if entry.held_out and entry.group and not (entry.studio or entry.mask):
            with suppress(lipshade.LipshadeError):
                levels[entry.group].append(np.log(lipshade.Face.from_image(entry.file).light.exposure))
    return levels


def in_parts(entry):
    """The matte's IoU in each of `PARTS`. A refusal counts as 0."""
    photo, truth = read_photo(entry.file).pixels, read_photo(entry.mask).pixels[..., 0] > 127
    x, y, width, height = cv2.boundingRect(np.uint8(truth))
    for margins in PARTS.values():
        left, top, right, bottom = (int(margin * width) for margin in margins)
        part = np.s_[max(y - top, 0) : y + height + bottom, max(x - left, 0) : x + width + right]
        try:
            yield overlap(lipshade.Face.from_image(photo[part]).matte > 0.5, truth[part])
        except lipshade.LipshadeError:
            yield 0.0


def opened_mouths(entries, samples):
    """Outlined lips, parted over another photo's teeth. Their outline stays exact."""
    examples, rng, window = (
        MatteExamples(entries, samples, held_out=True),
        np.random.default_rng(0),
        np.s_[32:-32, 32:-32],
    )
    for index in np.repeat([n for n in examples.usable if examples.outlined[n]], 5):
        drawing, _ = examples.draw(rng, index, opened=True)
        picture, truth = np.float32(from_unit(drawing.picture[window]) / 255), drawing.lips[window] > 0.5
        yield overlap(
            runner.run("matte", matte.network_input(picture, np.zeros(truth.shape, np.float32)))[0] > 0, truth
        )


entries, groups = read_index(Path(sys.argv[1])), defaultdict(list)
for entry in entries:
    if entry.held_out and entry.mask and entry.studio:
        groups[entry.group].append(measure(entry))
header("Group", "People", "Matte IoU", "Landmarks' IoU", "Shade ΔE00", *LIGHTS)
for name, scores in [*sorted(groups.items()), ("all", [score for group in groups.values() for score in group])]:
    row(name, len(scores), *np.mean(scores, axis=0))
print()
header("Group", "Everyday photos", "Mean light read", "Its standard error")
for name, levels in sorted(everyday_light(entries).items()):
    row(name, len(levels), mean := np.exp(np.mean(levels)), mean * np.std(levels) / len(levels) ** 0.5)
print()
header(*PARTS)
row(*np.mean([list(in_parts(x)) for x in entries if x.held_out and x.mask and x.studio], axis=0))
scores = list(opened_mouths(entries, load_samples(entries, Path(sys.argv[2]))))
print(f"\n{len(scores)} rendered open mouths, with no help from landmarks: IoU {np.mean(scores):.3f}")
for photos in sys.argv[3:]:
    print()
    header("Group", "Photos", "Mean light read", "Its standard error", *LIGHTS)
    for folder in sorted(Path(photos).iterdir()):
        levels, *others = np.transpose(list(light_in(folder)))
        mean = np.exp(levels.mean())
        row(folder.name, len(levels), mean, mean * levels.std() / len(levels) ** 0.5, *np.mean(others, axis=1))
