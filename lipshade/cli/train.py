"""Train the lip matte, the exposure network or the finish network on your own photos."""

import argparse
from pathlib import Path

from ..errors import SettingError, import_extra, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", choices=("matte", "exposure", "finish"))
    parser.add_argument("index", type=Path, help="a CSV file that lists the photos")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder; a rerun goes on from its checkpoint"
    )
    parser.add_argument("--pairs", type=Path, help="for finish: a dataset from `lipshade dataset pairs --crop`")
    parser.add_argument("--envmaps", type=Path, help="for finish: a folder of .hdr environment maps")
    parser.add_argument("--steps", type=int, help="default: as for the shipped weights")
    parser.add_argument("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> None:
    from ..training.index import read_index

    whole_number("--seed", arguments.seed, 0)
    if arguments.steps is not None:
        whole_number("--steps", arguments.steps, 1)
    entries = read_index(arguments.index)
    loop, samples, network = (
        import_extra(f"lipshade.training.{name}", "torch", "training")
        for name in ("loop", "samples", arguments.network)
    )
    extras = {name: path for name in ("pairs", "envmaps") if (path := getattr(arguments, name))}
    if extras and arguments.network != "finish":
        raise SettingError("--pairs and --envmaps are for the finish network only")
    crops = samples.load_samples(entries, arguments.output)
    task = network.task(entries, crops, **extras)
    print(f"wrote {loop.train(task, arguments.output, arguments.steps or network.STEPS, arguments.seed)}")
