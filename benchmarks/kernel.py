"""The shader on Dr.Jit, beside the same formulas in NumPy and torch. Needs the torch extra."""

from functools import partial

import numpy as np
import torch
from timing import header, medians, photo, row

import lipshade
from lipshade.uniforms import features_of, material_values, scene_values
from lipshade_kernels.autograd import shade_eagerly

backend, rng = lipshade.get_backend(), np.random.default_rng(0)
header("Lip pixels", "Shades", f"Dr.Jit ({backend}), ms", "NumPy, ms", "torch, ms", "Faster than the best by")
for side, counts in (224, [1, 4096]), (1024, [1, 64]), (4000, [1, 16]):
    face = lipshade.Face.from_image(photo(side))
    scene = np.float32(scene_values(face.light, face.photo.space))
    for count in counts:
        lipsticks = [lipshade.Lipstick(rng.random(3), roughness=rng.random()) for _ in range(count)]
        materials, features = np.float32([material_values(item) for item in lipsticks]), features_of(lipsticks)
        jobs = {name: partial(face.program, name, materials, scene, features) for name in (backend, "numpy")}
        jobs["torch"] = partial(shade_eagerly, *map(torch.tensor, (face.program.surface, materials, scene)), features)
        ours, *others = medians(jobs, 25 if count == 1 else 3).values()
        row(f"{face.program.size:,}", f"{count:,}", ours, *others, f"{min(others) / ours:.1f}x")
