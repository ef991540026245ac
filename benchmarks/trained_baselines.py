"""How near the trained baselines come to LAM's shade, which is their teacher or reference, on held-out people.

python benchmarks/trained_baselines.py INDEX.csv
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from lipshade import Face, LipshadeError, Lipstick
from lipshade.baselines import BASELINES
from lipshade.face.topology import BARE_SKIN
from lipshade.training.data.index import read_index

NAMES = "LAM", "Swatch-SpMT", "Att-SpMT", "LAM + SpMT", "LAM + CPM", "LAM + SSAT"
VIVID, NUDE = ["#b0172a", "#ff2d8a", "#e8481c", "#5a1030"], ["#c8917a", "#b5705c", "#8a5544", "#d8a0a0"]

rows, skins = defaultdict(list), []
for n, entry in enumerate([entry for entry in read_index(Path(sys.argv[1])) if entry.held_out][::8]):
    try:
        face = Face.from_image(entry.file)
    except LipshadeError:
        continue
    if not (lips := face.matte > 0.9).any():
        continue
    x, y = np.int32(face.landmarks[BARE_SKIN, :2]).clip(0, np.subtract(lips.shape[::-1], 1)).T
    skins.append(np.median(rgb2lab(face._photo.pixels[y, x, :3])[:, 0]))
    looks = [Lipstick(VIVID[n % 4], x, opacity=1) for x in ("gloss", "matte")] + [Lipstick(NUDE[n % 4], "cream")]
    made = {name: np.array([BASELINES[name](face, look)[lips][:, :3] for look in looks]) / 255 for name in NAMES}
    for name, pixels in made.items():
        errors = deltaE_ciede2000(rgb2lab(pixels.mean(1)), rgb2lab(made["LAM"].mean(1)))
        rows[name].append([errors[:2].mean(), errors[2], 255 * np.abs(pixels[0] - pixels[1]).mean()])

darkest, _, lightest = np.array_split(np.argsort(skins), 3)
print(
    f"{len(skins)} photos\n\n| Baseline | Vivid | Nude | Darkest third | Lightest third | Worst | Gloss against matte |"
)
print("|---" * 7 + "|")
for name, table in rows.items():
    shade, finish = np.hsplit(np.array(table), [2])
    figures = *shade.mean(0), shade[darkest].mean(), shade[lightest].mean(), shade.max(), finish.mean()
    print(f"| {name} | {' | '.join(f'{value:.1f}' for value in figures)} |")
