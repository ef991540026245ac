"""The `lipshade` command. Each subcommand imports what it needs only when it runs, so that --help is instant."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ..errors import LipshadeError, require_opencv
from . import catalog, compare, dataset, demo, doctor, fit, mesh, reference, render, studio, study, swatch, train, video


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="lipshade", description="Put a lipstick on a photo, from its colour, finish and opacity.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (
        render,
        video,
        catalog,
        studio,
        demo,
        swatch,
        fit,
        mesh,
        reference,
        dataset,
        train,
        compare,
        study,
        doctor,
    ):
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(module=module)
    arguments = parser.parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")  # such as damaged metadata, which is dropped anyway
            if arguments.module is not doctor:
                require_opencv()
            return arguments.module.run(arguments) or 0
    except LipshadeError as error:
        print(f"lipshade: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lipshade: interrupted", file=sys.stderr)
        return 130
