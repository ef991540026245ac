"""The shader on Dr.Jit, beside the same formulas in torch, eager and compiled. Needs the torch extra.

With an NVIDIA GPU all three run on it, from tensors on it to a tensor on it. `torch.compile` needs a C++ compiler.
"""

from functools import partial

import numpy as np
import torch
from timing import header, medians, photo, row
from torch.fx.experimental.proxy_tensor import make_fx

import lipshade
from lipshade.face.correction import corrected_program
from lipshade.rendering.uniforms import features_of, material_values, own_lighting
from lipshade_kernels.autograd import shade, shade_eagerly

backend, rng = lipshade.get_backend(), np.random.default_rng(0)
device = "cuda" if backend == "cuda" else "cpu"


def finished(job, *inputs):
    result = job(*inputs)
    assert result.device.type == device
    torch.get_device_module(device).synchronize()
    return result


header("Lip pixels", "Shades", f"Dr.Jit ({backend}), ms", "torch, ms", "`torch.compile`, ms", "Faster than that by")
for count in 1, 64, 4096:
    face = lipshade.Face.from_image(photo(1024 if device == "cuda" or count < 4096 else 224))
    lipsticks = [lipshade.Lipstick(rng.random(3), roughness=rng.random()) for _ in range(count)]
    rows = (
        corrected_program(face).surface,
        np.float32([material_values(item) for item in lipsticks]),
        own_lighting(face)[None],
    )
    tensors, features = [torch.tensor(x, device=device) for x in rows], features_of(lipsticks)
    # Traced first, so that the compiler gets the formulas as one graph.
    graph = make_fx(lambda *inputs, features=features: shade_eagerly(*inputs, features))(*tensors)
    jobs = {
        "ours": partial(finished, shade, corrected_program(face), *tensors[1:], features),
        "eager": partial(finished, shade_eagerly, *tensors, features),
        "compiled": partial(finished, torch.compile(graph, dynamic=False, fullgraph=True), *tensors),
    }
    torch.testing.assert_close(jobs["ours"](), jobs["compiled"](), atol=5e-3, rtol=0)
    ours, eager, compiled = medians(jobs, 25 if count == 1 or device == "cuda" else 5).values()
    row(f"{len(face.pixels[0]):,}", f"{count:,}", ours, eager, compiled, compiled / ours)
