"""The shader on Dr.Jit, beside the same formulas in torch, eager and compiled. Needs the torch extra.

With an NVIDIA GPU all three run on it, from tensors on it to a tensor on it. `torch.compile` needs a C++ compiler,
and on a CPU about ten minutes for each case of `mouths`.
Give `shades`, `mouths` or `memory` for that table alone.
"""

import sys
from functools import partial

import numpy as np
import torch
from compiled import compiled
from timing import header, medians, peak_megabytes, photo, row

import lipshade
from lipshade.face.correction import corrected_program
from lipshade.rendering.batch import shader_inputs
from lipshade.rendering.uniforms import features_of, material_values, own_lighting
from lipshade_kernels.autograd import shade, shade_batch_eagerly, shade_eagerly

backend, rng = lipshade.get_backend(), np.random.default_rng(0)
device = "cuda" if backend == "cuda" and torch.cuda.is_available() else "cpu"


def finished(job, *inputs):
    result = job(*inputs)
    torch.get_device_module(device).synchronize()
    return result


def shades():
    header("Lip pixels", "Shades", f"Dr.Jit ({device}), ms", "torch, ms", "`torch.compile`, ms", "Faster than that by")
    for count in 1, 64, 4096:
        program = corrected_program(
            face := lipshade.Face.from_image(photo(1024 if device == "cuda" or count < 4096 else 224))
        )
        lipsticks = [lipshade.Lipstick(rng.random(3), roughness=rng.random()) for _ in range(count)]
        rows = program.surface, np.float32([material_values(item) for item in lipsticks]), own_lighting(face)[None]
        tensors, features = [torch.tensor(x, device=device) for x in rows], features_of(lipsticks, face._photo.space)
        rival = compiled(
            lambda *inputs, features=features: torch.stack(shade_eagerly(*inputs, features).unbind()), tensors
        )
        jobs = {
            "ours": partial(finished, shade, program, *tensors[1:], features, NotImplementedError),
            "eager": partial(finished, shade_eagerly, *tensors, features),
            "compiled": partial(finished, rival, *tensors),
        }
        torch.testing.assert_close(jobs["ours"](), jobs["compiled"](), atol=5e-3, rtol=0)
        times = medians(jobs, 25 if count == 1 or device == "cuda" else 5)
        row(f"{program.size:,}", f"{count:,}", *times.values(), times["compiled"] / times["ours"])


def batch_of(count):
    faces = [lipshade.Face.from_image(photo(size)) for size in (512, 768, 1024, 1280)]
    return lipshade.Mouths.from_faces(faces)[np.arange(count) % len(faces)].to(device)


def attributes(count, maps):
    grid = (64, 128) if maps else ()
    shapes = {"color": (count, *grid, 3), "roughness": (count, *grid, 1), "opacity": (count,)}
    return {name: (0.1 + 0.8 * torch.rand(shape, device=device)).requires_grad_() for name, shape in shapes.items()}


def mouths():
    """Ours is the whole call to `render`, with its checks. The rivals get their inputs ready laid out."""
    header(
        "64 mouths of 128 x 64",
        f"`render` ({device}), ms",
        "torch, ms",
        "Faster by",
        "`torch.compile`, ms",
        "Faster by",
    )
    batch = batch_of(64)
    for label, maps in ("Values for each", False), ("Maps", True):
        attrs, weights = attributes(64, maps), torch.rand(batch.photo.shape, device=device)
        fields, *switches = shader_inputs(batch, lipshade.Lipstick(**attrs), None)
        inputs = [x.detach().requires_grad_(x.requires_grad) for x in fields.values()]

        def formulas(*inputs, names=tuple(fields), switches=switches):
            return shade_batch_eagerly(dict(zip(names, inputs)), *switches).view(batch.photo.shape)

        jobs = {
            "ours": (partial(lipshade.render, batch, attrs), list(attrs.values())),
            "eager": (partial(formulas, *inputs), wanted := [x for x in inputs if x.requires_grad]),
            "compiled": (partial(compiled(formulas, inputs), *inputs), wanted),
        }

        def forward(job, _):
            with torch.no_grad():
                return [job()]

        def both(job, leaves, weights=weights):
            return torch.autograd.grad(job(), leaves, weights)

        for name, way in ("forward", forward), ("forward and backward", both):
            for ours, theirs in zip(way(*jobs["ours"]), way(*jobs["compiled"])):
                assert (ours.flatten() - theirs.flatten()).abs().sum() < 0.01 * theirs.abs().sum()
            ours, eager, fused = medians({x: partial(finished, way, *job) for x, job in jobs.items()}, 7).values()
            row(f"{label}, {name}", ours, eager, eager / ours, fused, fused / ours)


def one_step(count):
    lipshade.render(batch_of(count), attributes(count, True)).square().mean().backward()


def memory():
    header("Mouths, with maps, forward and backward", "The process's peak, MB", "More for each mouth, MB")
    least = peak_megabytes([sys.executable, __file__, "4"])
    for count in 64, 256, 1024:
        row(f"{count:,}", peak := peak_megabytes([sys.executable, __file__, str(count)]), (peak - least) / (count - 4))


if __name__ == "__main__":
    tables = {"shades": shades, "mouths": mouths, "memory": memory}
    for word in sys.argv[1:] or tables:
        one_step(int(word)) if word.isdigit() else tables[word]()
