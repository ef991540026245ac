"""Training the two shipped passes, which are told the lipstick, against the default renderer."""

from collections.abc import Container, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from ..._util.arrays import Array, floats
from ...face.face import Face
from ...face.topology import skin_colour
from ...learned.tiny import TinyNet
from ...lipstick import Lipstick
from ...rendering.render import render
from ...rendering.uniforms import material_values
from ...tiny.face_pass import condition
from ..data.pool import Pool
from ..data.samples import balanced_odds
from ..data.sources import Sources
from ..loop import draw_batch
from ..task import Recipe, Task
from .distillation.amplifier import Amplifier
from .distillation.framing import Frames
from .distillation.lipsticks import any_lipstick, usual_lipstick
from .distillation.objective import TinyObjective
from .distillation.pairs import Pair
from .tiny_mouth.examples import MouthExamples
from .tiny_mouth.objective import MouthObjective


class _MouthRecipe(Recipe):
    """Trains the mouth pass, where any other trains the face pass."""


RECIPES = {
    "shipped": Recipe(steps=28_000, batch=12, rate=5e-3),
    "mouth": _MouthRecipe(steps=10_000, batch=16, rate=3e-3),
}
OPTIONS = ("envmaps",)
PAIRS, MOUTH_PAIRS = 12_000, 11_000
_SHADES, _MOUTH_SHADES = 10, 6  # on each
_AROUND_HEAD = 1.45  # face heights; the mouth pass sees no further


def _teacher(rng: Generator, face: Face) -> tuple[Array, Sequence[Array]]:
    shades = [usual_lipstick(rng) for _ in range(_SHADES)]
    return render(face, shades), [condition(shade) for shade in shades]


def _mouth_teacher(rng: Generator, face: Face) -> tuple[Array, Sequence[Array]]:
    """The first lipstick is nearly opaque, since the pair's box is drawn around what it changes."""
    first = Lipstick(usual_lipstick(rng).color, rng.choice(["gloss", "cream"]), opacity=rng.uniform(0.8, 1))
    shades = [first, *(any_lipstick(rng) for _ in range(_MOUTH_SHADES - 1))]
    return render(face, shades), [floats(material_values(shade)) for shade in shades]


def _leaning_dark(pairs: Pool[Pair], how_often: float, rng: Generator) -> Pair:
    """At times the darker-skinned of two. A network this small otherwise takes dark skin for dim light."""
    drawn = [pairs.draw(rng) for _ in range(1 + (rng.random() < how_often))]
    return min(drawn, key=lambda pair: skin_colour(pair.before, pair.landmarks)[1] / pair.light[1])


def task(sources: Sources, recipe: Recipe, without: Container[str] = ()) -> Task:
    rows = [sources.entries[n] for n in sources.samples.entry]
    usable, sharp = np.array([not row.held_out for row in rows]), sources.samples.detail > 0.9
    files, sharp_share = [row.file for row in rows], 0.2 if isinstance(recipe, _MouthRecipe) else 0.3
    # Profiles are few, and a network that has seen too few of them refuses them.
    profiles = usable & sources.samples.side_on
    shares = [
        (sharp_share, usable & sharp),
        (1 - sharp_share, usable & ~sharp),
        (0.03, profiles),
        (0.03, profiles & sharp),
    ]
    odds = balanced_odds(rows, shares)
    if not isinstance(recipe, _MouthRecipe):
        pairs = Pool(Amplifier(files, _teacher, odds), PAIRS, sources.workers)
        frames = Frames(partial(_leaning_dark, pairs, 0.5), 160)
        return Task("tiny", lambda: TinyObjective(TinyNet(), recipe, without), frames, recipe)

    def objective() -> MouthObjective:
        return MouthObjective().start_from_teacher(*draw_batch(made, [0], 64))

    pairs = Pool(Amplifier(files, _mouth_teacher, odds, _AROUND_HEAD), MOUTH_PAIRS, sources.workers)
    made = Task("tiny_mouth", objective, MouthExamples(partial(_leaning_dark, pairs, 0.6), sources.envmaps), recipe)
    return made
