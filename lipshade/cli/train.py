"""Train the lip matte or the exposure network on your own photos."""

import argparse
from pathlib import Path

from ..errors import SettingError, import_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", choices=("matte", "exposure"))
    parser.add_argument("index", type=Path, help="a CSV file that lists the photos")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder; a rerun goes on from its checkpoint"
    )
    parser.add_argument("--steps", type=int, help="default: as for the shipped weights")
    parser.add_argument("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> None:
    from ..training.index import read_index

    if not 0 <= arguments.seed < 2**31 or (arguments.steps is not None and arguments.steps < 1):
        raise SettingError("--steps must be 1 or more, and --seed in 0..2147483647")
    entries = read_index(arguments.index)
    loop, samples, network = (
        import_extra(f"lipshade.training.{name}", "torch", "training")
        for name in ("loop", "samples", arguments.network)
    )
    task = network.task(entries, samples.load_samples(entries, arguments.output))
    print(f"wrote {loop.train(task, arguments.output, arguments.steps or network.STEPS, arguments.seed)}")
