"""Random lipsticks: like those on sale, and anything at all, in turn (LipAT's supplement, section 4.1)."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array
from .._util.colors import unit_rgb
from .._util.files import PathLike
from ..catalogs.products import Product, as_products
from ..errors import LipshadeError, whole_number
from ..lipstick import Lipstick

MARKET = Path(__file__).parent.parent / "weights/market.npy"
"""Rows of red, green, blue and roughness: cluster centres that summarise 1,666 shades, repeated by cluster size."""


def catalog_points(products: Sequence[Product], rng: np.random.Generator) -> Array:
    """N x 4: red, green, blue and roughness. A product with no finish borrows one from those that have one."""
    if not (products := [product for product in products if product.lipstick.color]):
        raise LipshadeError("the catalogue has no shade with a colour to draw from")
    known = [product.lipstick.roughness for product in products if product.has_finish] or [0.1, 0.3, 0.7]
    roughness = [product.lipstick.roughness if product.has_finish else rng.choice(known) for product in products]
    return np.column_stack([[unit_rgb(str(product.lipstick.color)) for product in products], roughness])


class Density(NamedTuple):
    """A Gaussian KDE over red, green, blue and roughness. SciPy's refuses a catalogue whose finishes are all alike."""

    points: Array
    """N x 4."""
    bandwidth: Array
    """The kernel's 4 x 4 covariance."""

    @classmethod
    def by_scotts_rule(cls, points: Array) -> "Density":
        return cls(points, np.cov(points.T, ddof=0) * len(points) ** (-2 / (4 + 4)))


@cache
def _market() -> Density:
    return Density.by_scotts_rule(np.load(MARKET))


def density_of(catalog: PathLike | Sequence[Product] | None, rng: np.random.Generator) -> Density:
    return _market() if catalog is None else Density.by_scotts_rule(catalog_points(as_products(catalog), rng))


def drawn_from(density: Density, rng: np.random.Generator, uniform: bool) -> Lipstick:
    values = rng.random(4) if uniform else rng.multivariate_normal(rng.choice(density.points), density.bandwidth)
    values = 1 - np.abs(1 - np.abs(values) % 2)  # reflected, so that nothing piles up at 0 or 1
    return Lipstick(values[:3], roughness=values[3], opacity=rng.random())


def sample_lipsticks(catalog: PathLike | Sequence[Product] | None = None, seed: int = 0) -> Iterator[Lipstick]:
    """Endless. Even draws come from a Gaussian KDE of the catalogue, and odd ones are uniform, as opacity is."""
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    density = density_of(catalog, rng)
    return (drawn_from(density, rng, uniform) for uniform in itertools.cycle((False, True)))


def draw_lipstick(rng: np.random.Generator) -> Lipstick:
    """One from the default sampler, three times in four like those on sale."""
    draws = sample_lipsticks(None, int(rng.integers(1 << 31)))
    return [next(draws), next(draws)][rng.random() < 0.25]
