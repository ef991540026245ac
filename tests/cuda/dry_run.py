"""Drives Dr.Jit's CUDA back end on the mock driver, and prints what each job asked of the driver."""

import ctypes
import json
import os

import numpy as np

import lipshade
from lipshade.face.correction import corrected_program
from lipshade.photos.folders import portrait
from lipshade_kernels import jit, jit_fields
from lipshade_kernels.fields import PIXEL_FIELDS
from lipshade_kernels.records import Material, width, widths
from lipshade_kernels.shader import Features

driver, face = ctypes.CDLL(os.environ["DRJIT_LIBCUDA_PATH"]), lipshade.Face.from_image(portrait())


def read(name):
    return ctypes.c_long.in_dll(driver, name).value


def cost(job):
    before = {name: read(name) for name in ("launches", "uploaded", "downloaded")}
    job()
    return {name: read(name) - count for name, count in before.items()}


def shades(count):
    return cost(lambda: lipshade.render(face, [{"color": "red"}] * count, crop=True))


def ones(size):
    return np.ones(size, np.float32)


def batch():
    per_item = widths(Material) | {"ambient": 3, "exposure": 1, "cast": 3, "key": 3, "directions": 6, "colors": 6}
    plan = jit_fields.Plan((*per_item.items(), ("radii", 2)), (), Features())
    inputs = jit_fields.inputs_of("cuda", {x: [ones(200)] * n for x, n in PIXEL_FIELDS.items()}, ones(2 * 44), 100)
    jit_fields.shade(inputs, plan).numpy()
    jit_fields.adjoints(inputs, [jit.upload("cuda", ones(600))], {"albedo": True, "matte": False, "color": False}, plan)


def backward():
    rows = corrected_program(face).surface
    layout = jit.Layout(len(rows), width(Material), 36, Features())
    jit.Uploaded("cuda", rows).adjoints(ones(2 * 20), ones(36), ones((3, 2 * rows.shape[1])), layout)


found = {"backend": lipshade.get_backend(), "stream_flags": read("stream_flags"), "pixels": len(face.pixels[0])}
found |= {"one": shades(1), "few": shades(4), "first": shades(512), "again": shades(512)}
lipshade.set_backend("cuda")
found |= {"forced": shades(1), "forced_again": shades(1), "batch": cost(batch), "backward": cost(backward)}
print(json.dumps(found))
