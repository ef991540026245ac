"""A fixed set of examples that are slow to make."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .task import Example


class Pool:
    """Each of `count` examples has its own seed, and is made when it is first drawn."""

    def __init__(self, make: Callable[[Generator], Example], count: int) -> None:
        self._make = make
        self._made: list[Example | None] = [None] * count

    def __call__(self, rng: Generator) -> list[Example]:
        number = int(rng.integers(len(self._made)))
        self._made[number] = example = self._made[number] or self._make(np.random.default_rng(number))
        return [example]
