"""The `lipshade` command. Each subcommand imports what it needs only when it runs, so that --help is instant."""

import argparse
import atexit
import errno
import gc
import importlib
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from lipshade_kernels.native import was_interrupt

from ..errors import LipshadeError, require_opencv

COMMANDS = (
    "render matte video catalog studio demo swatch fit nearest distill apply web mesh reference "
    "dataset train compare study doctor"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def make_parser(only: str | None = None) -> argparse.ArgumentParser:
    """If `only` is a command's name, the other commands are not loaded."""
    parser = _Parser(prog="lipshade", description="Put a lipstick on a photo, from its colour, finish and opacity.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND", dest="command")
    for name in [only] if only and only in COMMANDS.split() else COMMANDS.split():
        module = importlib.import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(module=module)
    return parser


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # it would report its objects as leaked
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours, and would spend a tenth of a short run looking for garbage in its modules
        gc.set_threshold(20_000)
        atexit.register(_skip_last_collection)
    try:
        words = sys.argv[1:] if argv is None else argv
        arguments = make_parser(words[0] if words else None).parse_args(words)
        with warnings.catch_warnings():
            # Such as damaged metadata, which is dropped anyway, or a workbook's styles.
            warnings.filterwarnings("ignore", module="PIL|openpyxl")
            if arguments.command != "doctor":
                require_opencv()
            status = arguments.module.run(arguments) or 0
        print(end="", flush=True)
        return status
    except (Exception, KeyboardInterrupt) as error:
        if was_interrupt(error):
            return _failed("interrupted", 130)
        if isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.ENOSPC) and not error.filename:
            sys.stdout = None  # or Python would fail again on flushing it
            return 1 if error.errno == errno.EPIPE else _failed(f"cannot write: {error.strerror}")
        if isinstance(error, LipshadeError | OSError):
            return _failed(error)
        if isinstance(error, MemoryError):
            return _failed("out of memory; use smaller photos, or fewer workers")
        raise


def _failed(cause: object, status: int = 1) -> int:
    print(f"lipshade: {cause}", file=sys.stderr)
    return status
