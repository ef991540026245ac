"""The tiny method against its teacher on people held out of training, and its speed. Needs the torch extra.

python tiny.py [INDEX.csv]
"""

import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import torch
from timing import header, medians, photo, row
from tiny_paper import PaperLayout

import lipshade
from lipshade._util.arrays import floats, to_unit
from lipshade._util.difference import delta_e
from lipshade.face.face import Box
from lipshade.photos.photo import Photo
from lipshade.rendering.uniforms import material_values
from lipshade.tiny import face_pass
from lipshade.tiny.mouth_pass import Place
from lipshade.tiny.network import shipped
from lipshade.tiny.painting import paint_shades
from lipshade.training.data.index import read_index
from lipshade.training.tasks.distillation.lipsticks import usual_lipstick

TUNED_ON = 4  # every fourth photo served to choose thresholds and the losses' weights
VARIANTS = {name: {"finish": name} for name in lipshade.FINISHES} | {
    "coat": {"coat": 1},
    "liner": {"liner": "#601818"},
    "center": {"center": "#601818"},
}


def distances(face, lipstick, *results):
    """The mean ΔE00 from the teacher over the lips, edges included, for pictures of `face.box`."""
    matte, truth = face._in_box(face.surface.matte), to_unit(lipshade.render(face, lipstick, crop=True))
    lips = matte > 0.5 * matte.max()
    return [delta_e(to_unit(result)[lips], truth[lips]).mean() for result in results]


def scores(face, lipstick):
    """From the photo alone, where a refusal counts as doing nothing; from the `Face`; and doing nothing."""
    result = bare = face._photo.pixels
    with suppress(lipshade.NoFaceError):
        result = lipshade.render(bare, lipstick, method="tiny")
    given = lipshade.render(face, lipstick, method="tiny", crop=True)
    return *distances(face, lipstick, result[face.box.slices], given, bare[face.box.slices]), result is bare


def quality(index):
    groups, variants, rng = defaultdict(list), defaultdict(list), np.random.default_rng(0)
    for n, entry in enumerate(entry for entry in read_index(index) if entry.held_out and not entry.lipstick):
        with suppress(lipshade.NoFaceError, lipshade.LipsHiddenError):
            face, lipstick = lipshade.Face.from_image(entry.file), usual_lipstick(rng)
            kind = "Large portraits" if max(face._photo.size) > 512 else "Everyday photos of 224 px"
            names = ["All", kind, entry.group or "no group", *["Leaving out every fourth photo"] * bool(n % TUNED_ON)]
            found = scores(face, lipstick)
            for name in names:
                groups[name].append(found)
            name = list(VARIANTS)[n % len(VARIANTS)]
            variant = {"color": lipstick.color, **VARIANTS[name]}
            variants[name] += distances(face, variant, lipshade.render(face, variant, method="tiny", crop=True))
    header("Lips, ΔE00", "Photos", "From the photo", "From a `Face`", "Doing nothing", "Refused")
    for name, found in sorted(groups.items()):
        row(name, len(found), *np.mean(found, 0)[:3], np.sum(found, 0)[3])
    header("From a `Face`", *variants)
    row("Lips, ΔE00", *map(np.mean, variants.values()))


def speed():
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    frame, lipstick, papers = photo(1280, 720), lipshade.Lipstick("#b0172a"), PaperLayout().eval()
    face, materials = lipshade.Face.from_image(frame), floats([material_values(lipstick)])
    whole, window = Box(0, 0, 1280, 720), face_pass.close_up(Place.of(face.landmarks))
    stack, crop, look = frame[None].copy(), torch.rand(1, 3, 256, 256), shipped("tiny")
    inputs = {"photo": crop[0].numpy(), "lipstick": face_pass.condition(lipstick)}
    jobs = {
        "A tracked 720p frame: two crops, the mouth pass, and painting": lambda: paint_shades(
            stack, whole, Photo(frame), [face], materials
        ),
        "One look of the search at that frame": lambda: face_pass.guesses_in(window, Photo(frame)),
        "The face pass alone, at 256 px, in OpenCV": lambda: look.run(inputs, face_pass.OUTPUTS),
        "The paper's layout at 256 px, in eager torch": lambda: papers(crop),
    }
    header("One core", "ms")
    with torch.inference_mode():
        for name, time in medians(jobs, 40).items():
            row(name, time)


if sys.argv[1:]:
    quality(Path(sys.argv[1]))
speed()
