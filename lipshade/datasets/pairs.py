"""The same face bare and wearing lipstick under one light, path-traced."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from lipshade_kernels.color import LUMA
from lipshade_scenes.model import Maps, Mesh, View
from lipshade_scenes.raster import rasterize
from lipshade_scenes.rigs import frontal_light, random_envmap

from .._util.arrays import Array, floats, from_unit
from .._util.files import PathLike, as_path
from ..catalogs.products import as_products
from ..errors import LipsHiddenError, whole_number
from ..face.face import Box, Face
from ..face.topology import LIP_CURVES, face_height, face_roll
from ..light import Light, read_envmap
from ..lipstick import FINISHES, Lipstick
from ..meshes.engines import develop, trace
from ..meshes.face_model import face_geometry, face_maps, texture_box
from ..photos.folders import files_in
from .folder import Dataset, build, fingerprint
from .items import LAMPS, Record, light_record, lipstick_record
from .sampler import sample_lipsticks


def make_pairs(
    photos: PathLike,
    output: PathLike,
    count: int = 100,
    *,
    shades: int = 1,
    finishes: Sequence[str] = (),
    envmaps: PathLike | None = None,
    catalog: PathLike | None = None,
    size: int = 512,
    crop: bool = False,
    samples: int = 64,
    seed: int = 0,
    scheduler: str | None = None,
) -> Dataset:
    """Traces `count` scenes, each with its own face, pose, light, exposure and camera, and `shades` pairs of each.

    With `finishes`, each shade is opaque, and is traced in every one of them.
    With `envmaps`, a folder of .hdr files, half the scenes are lit by those and the rest by random rooms.
    With `crop`, the pictures show only the mouth, `size` wide and two thirds as high.
    """
    maps = files_in(envmaps, [".hdr"]) if envmaps else []
    settings = {"kind": "pairs", "seed": seed, "shades": whole_number("shades", shades, 1), "crop": crop}
    settings |= {"size": whole_number("size", size, 16, 4096), "samples": whole_number("samples", samples, 1, 65536)}
    settings |= {"finishes": [Lipstick(None, name).finish for name in finishes]}
    settings |= {"envmaps": fingerprint(maps), "catalog": fingerprint([as_path(catalog)] if catalog else [])}

    products = as_products(catalog) if catalog else None

    def make(number: int, face: Face) -> Iterator[Record]:
        rng = np.random.default_rng([seed, number])
        box = texture_box(face, 0 if crop else 0.6)
        mesh, view, pose = _pose(rng, face, face_geometry(face, box, surround=not crop), size, crop)
        sky, light = _light(rng, maps)
        blur, grain = rng.uniform(0.3, 0.9), rng.uniform(0, 0.008) * rng.standard_normal((*view.size[::-1], 3))

        mask, bare = _mask(face, box, mesh, view), face_maps(face, None, box)
        if not mask.any():
            raise LipsHiddenError(f"the lips are out of scene {number}'s picture")
        # Only the mouth is traced anew for each lipstick. The rest gets as many samples, or its noise would be a cue.
        left, top, width, height = window = (0, 0, *view.size) if crop else mouth_window(mask)
        linear = np.zeros_like(grain, np.float32) if crop else trace(mesh, bare, sky, view, samples, number)[..., :3]

        def photograph(textures: Maps) -> Array:
            # One seed for all, so that away from the lips a pair differs only by the light that they reflect.
            mouth = trace(mesh, textures, sky, view._replace(window=window), samples, seed=number)
            linear[top : top + height, left : left + width] = mouth[..., :3]
            return from_unit(develop(cv2.GaussianBlur(linear, (0, 0), blur)) + grain)

        scene = {"bare": photograph(bare), "mask": mask, **pose, **light}
        lipsticks = sample_lipsticks(products, int(rng.integers(1 << 31)))
        for drawn in itertools.islice(lipsticks, number % 2, number % 2 + shades):
            for lipstick in [Lipstick(drawn.color, name, opacity=1) for name in finishes] or [with_finish(rng, drawn)]:
                yield scene | lipstick_record(lipstick) | {"worn": photograph(face_maps(face, lipstick, box))}

    return build(as_path(output), settings, files_in(photos), count, make, True, scheduler)


def mouth_window(mask: Array) -> tuple[int, int, int, int]:
    """The left, top, width and height of the lips in an H x W mask, and of the skin that they light."""
    return cv2.boundingRect(cv2.dilate(mask, None, iterations=2 + mask.shape[1] // 50))


def with_finish(rng: Generator, drawn: Lipstick) -> Lipstick:
    """Half keep the sampler's roughness and opacity; the rest are one of the finishes, as sold."""
    if rng.random() < 0.5:
        return replace(drawn, opacity=drawn.opacity**0.3)
    return Lipstick(drawn.color, str(rng.choice(list(FINISHES))), coat=float(rng.random() < 0.08))


def _pose(rng: Generator, face: Face, mesh: Mesh, size: int, crop: bool) -> tuple[Mesh, View, Record]:
    """Stands the face upright, turns it a little about the mouth, and picks a lens."""
    angles, height = rng.normal(0, [0.1, 0.16, 0.05]), face_height(face.landmarks)
    turn = cv2.Rodrigues(angles)[0] @ cv2.Rodrigues(np.array([0, 0, face_roll(face.landmarks)]))[0]
    lips = mesh.vertices[LIP_CURVES.ravel()]
    mesh = mesh._replace(vertices=(mesh.vertices - lips.mean(0)) @ turn.T, normals=mesh.normals @ turn.T)
    distance = height * np.exp(rng.uniform(np.log(2.5), np.log(15)))
    if crop:
        span = np.ptp(mesh.vertices[LIP_CURVES.ravel()], axis=0)
        view = View(np.zeros(3), max(span[0], 1.5 * span[1]) * rng.uniform(1.15, 1.4), (size, size * 2 // 3), distance)
    else:
        view = View(np.array([0, 0.25 * height, 0]), height * rng.uniform(1.3, 1.7), (size, size), distance)
    return mesh, view, {"pitch_yaw_roll": angles.tolist(), "distance": distance / height}


def _light(rng: Generator, files: list[Path]) -> tuple[Array, Record]:
    """A map turned at random, and scaled so that a white surface facing the camera shows `illuminant`."""
    if files and rng.random() < 0.5:
        file = files[rng.integers(len(files))]
        sky, name = np.roll(read_envmap(file, 256), rng.integers(256), axis=1), file.name
    else:
        sky, name = random_envmap(rng), "random"
    frontal = frontal_light(sky) + 1e-9
    cast = frontal ** rng.uniform(0, 0.6)  # cameras balance white only in part
    illuminant = cast / (cast @ LUMA) * np.exp(rng.uniform(np.log(0.3), np.log(1.2)))
    exposure = illuminant @ LUMA
    lamps = replace(Light.from_envmap(sky / frontal, LAMPS, 1), exposure=exposure, cast=illuminant / exposure)
    record = {"light": name, "illuminant": illuminant.tolist(), "lighting": light_record(lamps)}
    return floats(sky * (illuminant / frontal)), record


def _mask(face: Face, box: Box, mesh: Mesh, view: View) -> Array:
    covered, uv = rasterize(mesh.vertices, mesh.faces, mesh.uv, view)
    texels = np.full((view.size[0] * view.size[1], 2), -9, np.float32)
    texels[covered] = uv.T * np.subtract(box[2:], box[:2]) - 0.5
    matte = np.ascontiguousarray(face.matte[box.slices])
    return from_unit(cv2.remap(matte, texels.reshape(view.size[1], -1, 2), None, cv2.INTER_LINEAR))
