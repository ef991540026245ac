"""Which of several faces get the lipstick."""

from collections.abc import Iterable

from ..errors import SettingError

type Choice = str | int | Iterable[int]


def ranks_of(choice: Choice) -> frozenset[int] | None:
    """From "largest", "all", or ranks by size such as "1,3", 2 or [1, 3]. None stands for all."""
    if isinstance(choice, str) and choice in ("largest", "all"):
        return frozenset([1]) if choice == "largest" else None
    items = choice.split(",") if isinstance(choice, str) else choice if isinstance(choice, Iterable) else [choice]
    ranks = [str(item).strip() for item in items]
    if not ranks or not all(rank.isdecimal() and len(rank) < 10 and int(rank) > 0 for rank in ranks):
        raise SettingError(f"--faces takes largest, all, or ranks such as 1,3; not {choice!r}")
    return frozenset(map(int, ranks))
