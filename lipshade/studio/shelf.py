"""The few photos, catalogues or mirrors that were used last."""

import itertools
import secrets
import threading
from collections.abc import Callable

from ..errors import LipshadeError


class Shelf[Item]:
    def __init__(self, most: int, gone: str) -> None:
        """`gone` is the message for an item that is no longer held."""
        self._most, self._gone, self._lock, self._clock = most, gone, threading.Lock(), itertools.count()
        self._items: dict[str, Item] = {}
        self._used: dict[str, int] = {}

    def add(self, make: Callable[[], Item]) -> tuple[str, Item]:
        """The item and its key. It dates from before it was made, so a slow one cannot push out those after it."""
        key, asked = secrets.token_hex(8), next(self._clock)
        item = make()
        with self._lock:
            self._items[key], self._used[key] = item, asked
            if len(self._items) > self._most:
                oldest = min(self._used, key=self._used.__getitem__)
                del self._items[oldest], self._used[oldest]
        return key, item

    def __getitem__(self, key: str) -> Item:
        with self._lock:
            if key not in self._items:
                raise LipshadeError(self._gone)
            self._used[key] = next(self._clock)
            return self._items[key]

    def discard(self, key: str) -> None:
        with self._lock:
            self._items.pop(key, None)
            self._used.pop(key, None)
