"""A fixed set of things that are slow to make."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .forked import forked_map


class Pool[Item]:
    """Each of `count` items has its own seed, and is made when it is first drawn.

    With `workers` they are all made at once, since each worker that draws them later would make them all for itself.
    """

    def __init__(self, make: Callable[[Generator], Item], count: int, workers: int = 0) -> None:
        self._make, self._count = make, count
        self._made: dict[int, Item] = {}
        if workers:
            self._made.update(enumerate(forked_map(self._new, range(count), workers)))

    def _new(self, number: int) -> Item:
        return self._make(np.random.default_rng(number))

    def __getitem__(self, number: int) -> Item:
        if number not in self._made:
            self._made[number] = self._new(number)
        return self._made[number]

    def draw(self, rng: Generator) -> Item:
        return self[int(rng.integers(self._count))]

    def __call__(self, rng: Generator) -> list[Item]:
        return [self.draw(rng)]
