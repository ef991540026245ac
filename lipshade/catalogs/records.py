"""Nested JSON as flat records."""

import json
from collections.abc import Callable, Iterator
from typing import Any

type Record = dict[str, str]
type Nests = Callable[[Record], bool]
"""Whether an object in a nested list is a row of its own, as a product's variant is and its picture is not."""
_NAME_KEYS, _VALUE_KEYS = ("key", "name"), ("value", "option", "options")


def text_of(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def record_lists(content: Any, nests: Nests | None, path: str = "") -> Iterator[tuple[str, list[tuple[str, Record]]]]:
    """Every list of objects, at any depth: its keys, and each record with its place."""
    if _is_table(content):
        yield path, [row for n, item in enumerate(content, 1) for row in _rows(f"item {n}", item, nests)]
    elif isinstance(content, dict):
        found = [x for key, value in content.items() for x in record_lists(value, nests, f"{path}.{key}".lstrip("."))]
        yield from found
        if not found and content and all(isinstance(item, dict) for item in content.values()):  # listed by their ids
            items = [(f"item {key!r}", {"id": key} | item) for key, item in content.items()]
            yield path, [row for place, item in items for row in _rows(place, item, nests)]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _rows(place: str, item: Any, nests: Nests | None) -> Iterator[tuple[str, Record]]:
    """An object as one record; or as one for each of its variants, which take its fields too."""
    own: Record = {}
    variants = []
    for key, value in _fields(item if isinstance(item, dict) else {"item": item}):
        if nests and _is_table(value):
            rows = [row for n, x in enumerate(value, 1) for row in _rows(f"{key} {n} of {place}", x, nests)]
            if any(nests(record) for _, record in rows):
                variants += rows
                continue
        own[key] = text_of(value)
    if not variants:
        yield place, own
    for inner, record in variants:
        filled = {key: value for key, value in record.items() if value}
        yield inner, {f"product {key}" if key in filled else key: value for key, value in own.items()} | filled


def _fields(item: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        elif _is_table(value) and _holds_attributes(key) and all(pairs := list(map(_pair, value))):
            yield from _fields(dict(filter(None, pairs)), f"{prefix}attribute.")
        else:
            yield prefix + key, value


def _holds_attributes(key: str) -> bool:
    """As `meta_data`, `metafields`, `attributes` and `selectedOptions` do, in pairs of a name and a value."""
    return any(word in key.lower() for word in ("meta", "attribute", "option", "field"))


def _pair(item: Any) -> tuple[str, Any] | None:
    if not isinstance(item, dict):
        return None
    names, values = ([item[key] for key in keys if key in item] for keys in (_NAME_KEYS, _VALUE_KEYS))
    return (str(names[0]), values[0]) if names and values else None
