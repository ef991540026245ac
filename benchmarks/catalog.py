"""`lipshade catalog` beside encoding as many pictures on as many threads. Peak memory needs Unix.

python benchmarks/catalog.py SHADES.csv PHOTOS    # the first ten photos, shrunk to 768 px
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image
from timing import header, peak_megabytes, row

import lipshade
from lipshade.photos.folders import files_in
from lipshade.photos.photo import shrunk
from lipshade.photos.read import read_photo

lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
photos = [shrunk(read_photo(file).pixels, 768) for file in files_in(sys.argv[2])[:10]]


def encode_alone(pictures, count, folder):
    def write(number):
        picture = pictures[number % len(pictures)]
        suffix, options = ("png", {"compress_level": 3}) if picture.shape[2] == 4 else ("jpg", {"subsampling": 0})
        Image.fromarray(picture).save(Path(folder, f"{number}.{suffix}"), quality=90, **options)

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(write, range(count * len(pictures))))
    return time.perf_counter() - start


def seconds_and_peak(*arguments):
    start, peak = time.perf_counter(), peak_megabytes([sys.executable, "-m", "lipshade", "catalog", *arguments])
    return time.perf_counter() - start, peak


header("Shades", "Options", "Command, s", "Encoding alone, s", "Ratio", "Peak MB", "Rerun, s")
for table, options in (lines[:1] + lines[1::10], []), (lines, []), (lines, ["--crop"]):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        (shades := Path(folder, "shades.csv")).write_text("\n".join(table), encoding="utf-8")
        for n, pixels in enumerate(photos):
            lipshade.save(pixels, Path(folder, f"photos/{n}.png"))
        command = shades, Path(folder, "photos"), "-o", Path(folder, "out"), *options
        (seconds, peak), (again, _) = seconds_and_peak(*command), seconds_and_peak(*command)
        red = {"color": "#b0172a"}
        pictures = [lipshade.swatch(red, size=192), *(lipshade.render(x, red, crop=bool(options)) for x in photos)]
        floor = encode_alone(pictures, len(list(Path(folder, "out/swatches").iterdir())), scratch)
        row(len(table) - 1, " ".join(options), seconds, floor, seconds / floor, peak, again)
