"""Orders for a study's choices, such that no place on the page favours a method or the right answer."""

from collections import Counter
from collections.abc import Hashable, Sequence

from numpy.random import Generator


def balanced_orders(questions: Sequence[Sequence[Hashable]], rng: Generator) -> list[list[int]]:
    """For each question, the indices of its choices in the order to show them.

    Questions with the same choices take turns at the rotations of a Latin square, so each choice has each place equally
    often, give or take one. The turns that are left over go where they even out the whole page.
    """
    turns, places, overall = Counter[Hashable](), Counter[Hashable](), Counter[int]()
    orders: list[list[int]] = [[] for _ in questions]
    groups: dict[Hashable, list[int]] = {}
    for number in rng.permutation(len(questions)).tolist():
        groups.setdefault(tuple(questions[number]), []).append(number)
    for group, numbers in groups.items():
        for number in numbers:
            choices, count = questions[number], len(questions[number])
            taken = {turn: [(x, (n - turn) % count) for n, x in enumerate(choices)] for turn in range(count)}
            costs = {x: (turns[group, x], sum(places[pair] for pair in taken[x]), overall[x]) for x in taken}
            turn = min(rng.permutation(count).tolist(), key=costs.__getitem__)
            turns[group, turn] += 1
            overall[turn] += 1
            places.update(taken[turn])
            orders[number] = [(place + turn) % count for place in range(count)]
    return orders
