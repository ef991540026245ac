"""The options that `compare` and `study` share."""

import argparse
import pkgutil
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import SettingError, unknown_name
from .shop import tell

if TYPE_CHECKING:
    from ..evaluation import TestSet
    from ..evaluation.methods import Method


def add_sets_and_methods(parser: argparse.ArgumentParser, methods: Sequence[str] = ()) -> None:
    add = parser.add_argument
    add("--paired", type=Path, metavar="FOLDER", help="from `dataset pairs`, or with bare/, worn/ and lipsticks.csv")
    add("--weak", type=Path, metavar="FOLDER", help="with worn/, and perhaps bare/ of the same people")
    add_methods(parser, methods)
    add("--seed", type=int, default=0, help="default: 0")


def add_unpaired(parser: argparse.ArgumentParser, required: bool = False) -> None:
    text = "with bare/ and worn/, of different people"
    parser.add_argument("--unpaired", type=Path, required=required, metavar="FOLDER", help=text)


def add_methods(parser: argparse.ArgumentParser, methods: Sequence[str]) -> None:
    add = parser.add_argument
    add("--methods", nargs="+", default=methods, metavar="NAME", help=f"default: {', '.join(methods) or 'all'}")
    add("--hybrid", action="append", default=[], metavar="NAME=MODULE:FUNCTION", help="LAM + your makeup transfer")


def add_results(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--results", action="append", default=[], metavar="NAME=FOLDER", help="made elsewhere")


def chosen_sets(arguments: argparse.Namespace) -> "list[TestSet]":
    from ..catalogs.grids import table_bytes
    from ..catalogs.products import parse_catalog
    from ..evaluation import paired_set, unpaired_set, weakly_paired_set

    options, products = vars(arguments), None
    if options.get("unpaired") and (table := options.get("catalog")):
        products = parse_catalog(table_bytes(table), str(table))[0]
        for line in products.notes + products.problems:
            tell(line)
    unpaired = partial(unpaired_set, catalog=products, seed=arguments.seed or 0)
    readers: dict[str, Callable[[Path], TestSet]]
    readers = {"unpaired": unpaired, "paired": paired_set, "weak": weakly_paired_set}
    folders, output = {kind: options[kind] for kind in readers if options.get(kind)}, arguments.output.resolve()
    if any(output.is_relative_to((x / part).resolve()) for x in folders.values() for part in ("bare", "worn")):
        raise SettingError("the output is among the test photos; choose another folder")
    return [readers[kind](folder) for kind, folder in folders.items()]


def chosen_methods(arguments: argparse.Namespace) -> "dict[str, Method]":
    from ..baselines import BASELINES, hybrid
    from ..evaluation import default_methods, folder_of_results
    from ..rendering.render import render

    usable = default_methods()
    known = {**BASELINES, **usable, "tiny": partial(render, method="tiny")}
    for name in set(arguments.methods) - set(known):
        raise unknown_name("method", name, known)
    methods = {name: known[name] for name in arguments.methods or usable}
    for name, function in _named("--hybrid", arguments.hybrid, methods):
        try:
            methods[name] = hybrid(pkgutil.resolve_name(function))
        except (ImportError, AttributeError, ValueError) as error:
            raise SettingError(f"--hybrid cannot import {function!r}: {error}; is it on PYTHONPATH?") from error
    for name, folder in _named("--results", getattr(arguments, "results", []), methods):
        methods[name] = folder_of_results(folder)
    return methods


def _named(option: str, values: Sequence[str], taken: Container[str]) -> Iterator[tuple[str, str]]:
    for value in values:
        name, _, rest = value.partition("=")
        if not name or not rest or name in taken:
            raise SettingError(f"{option} takes NAME=..., with a name that no other method has; not {value!r}")
        yield name, rest
