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
            made = forked_map(lambda number: make(np.random.default_rng(number)), range(count), workers)
            self._made.update(enumerate(made))

    def __getitem__(self, number: int) -> Item:
        if number not in self._made:
            self._made[number] = self._make(np.random.default_rng(number))
        return self._made[number]

    def draw(self, rng: Generator) -> Item:
        return self[int(rng.integers(self._count))]

    def __call__(self, rng: Generator) -> list[Item]:
        return [self.draw(rng)]
