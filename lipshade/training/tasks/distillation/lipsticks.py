"""Random lipsticks to teach and to score the shipped networks with."""

from typing import Any

from numpy.random import Generator

from ....datasets.sampler import draw_lipstick
from ....lipstick import FINISHES, Lipstick


def usual_lipstick(rng: Generator) -> Lipstick:
    """A plain one, mostly at the presets' roughness and opacity, which is how people ask for one."""
    drawn = draw_lipstick(rng)
    return Lipstick(
        drawn.color,
        roughness=rng.choice([0.1, 0.3, 0.7, drawn.roughness, rng.random()]),
        opacity=rng.choice([0.8, 1, drawn.opacity], p=[0.33, 0.25, 0.42]),
    )


def any_lipstick(rng: Generator) -> Lipstick:
    """A preset or a plain one, at times with other attributes at random."""
    usual = usual_lipstick(rng)
    given: dict[str, Any] = {name: rng.choice([1, rng.random()]) for name in ("metallic", "coat", "tint", "shimmer")}
    given |= {name: draw_lipstick(rng).color for name in ("liner", "center")}
    given = {name: value for name, value in given.items() if rng.random() < (0.16 if name == "coat" else 0.08)}
    color = None if rng.random() < 0.04 else usual.color
    if rng.random() < 0.5:
        return Lipstick(color, roughness=usual.roughness, opacity=usual.opacity, **given)
    return Lipstick(color, rng.choice(list(FINISHES)), opacity=rng.random() if rng.random() < 0.25 else None, **given)
