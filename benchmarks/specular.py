"""LipAT's 10,000 specular maps through both engines: time, memory and agreement. Needs the scenes extra and 6 GB.

python benchmarks/specular.py PHOTOS
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from timing import header, medians, peak_megabytes, row

from lipshade import Face
from lipshade.datasets import Dataset, specular

photos = Path(sys.argv[1])
with tempfile.TemporaryDirectory() as folder:
    header("Engine", "Maps", "Whole command, s", "Peak MB")
    for engine in specular.ENGINES:
        for count in 8, 80:
            start, output = time.perf_counter(), Path(folder, f"{engine}{count}")
            peak = peak_megabytes(
                [
                    sys.executable,
                    "-m",
                    "lipshade",
                    "dataset",
                    "specular",
                    photos,
                    "-o",
                    output,
                    f"--engine={engine}",
                    f"--count={count}",
                ]
            )
            row(engine, f"{len(Dataset(output)):,}", time.perf_counter() - start, peak)

    ours, theirs = (Dataset(Path(folder, f"{engine}80")) for engine in specular.ENGINES)
    header("Roughness", "Correlation", "Energy, kernel over PyVista", "Difference over energy")
    for roughness in specular.ROUGHNESSES:
        chosen = [
            n for n, record in enumerate(ours.records) if (record["roughness"], record["intensity"]) == (roughness, 1)
        ]
        pairs = ((ours.pictures(n)["specular"].ravel(), theirs.pictures(n)["specular"].ravel()) for n in chosen)
        row(
            roughness,
            *np.mean(
                [(np.corrcoef(a, b)[0, 1], a.sum() / b.sum(), np.abs(a - b).sum() / b.sum()) for a, b in pairs], 0
            ),
        )

canvas, times = specular.open_canvas((256, 256)), []
for record in ours.records[:1000:125]:
    scene = specular.framed(Face.from_image(next(photos.rglob(record["photo"]))), 256)
    jobs = {"kernel": partial(specular.kernel_maps, *scene), "pyvista": partial(specular.pyvista_maps, canvas, *scene)}
    times.append(list(medians(jobs, 3).values()))
kernel, pyvista = np.mean(times, 0)
print(f"\nFrom a mesh to its 25 lobes: {kernel:.1f} ms against PyVista's {pyvista:.0f} ms, {pyvista / kernel:.1f}x")
