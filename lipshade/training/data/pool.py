"""A fixed set of things that are slow to make."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator


class Pool[Item]:
    """Each of `count` items has its own seed, and is made when it is first drawn."""

    def __init__(self, make: Callable[[Generator], Item], count: int) -> None:
        self._make, self._count = make, count
        self._made: dict[int, Item] = {}

    def __getitem__(self, number: int) -> Item:
        if number not in self._made:
            self._made[number] = self._make(np.random.default_rng(number))
        return self._made[number]

    def draw(self, rng: Generator) -> Item:
        return self[int(rng.integers(self._count))]

    def __call__(self, rng: Generator) -> list[Item]:
        return [self.draw(rng)]
