"""Train one of the networks on your own photos."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..errors import SettingError, import_extra, unknown_name, whole_number
from . import options

_SPMT, _TRANSFERS = ("spmt", "swatch-spmt", "att-spmt"), ("cpm", "ssat")
_STAGES = "matte", "finder", "shadow", "exposure", "finish", "corrector", "refiner", "tiny"
_MODULES = {
    **{name: f"training.tasks.{name}" for name in _STAGES},
    **dict.fromkeys(_SPMT, "training.tasks.spmt"),
    **dict.fromkeys(_TRANSFERS, "training.tasks.transfer"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", choices=_MODULES)
    parser.add_argument("photos", type=Path, help="a folder, or a CSV file that lists them")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder; a rerun goes on from its checkpoint"
    )
    parser.add_argument("--preset", default="shipped", help="shipped (the default), further (after --start), or paper")
    parser.add_argument("--wearers", type=Path, help="a folder of photos of people who wear lipstick")
    parser.add_argument("--pairs", type=Path, help="a dataset from `lipshade dataset pairs --crop`")
    parser.add_argument("--envmaps", type=Path, help="a folder of .hdr environment maps")
    parser.add_argument("--start", type=Path, help="weights to go on from: .onnx, or a corrector's .safetensors")
    parser.add_argument("--segmenter", help="for matte: a SAM 2 model, by name or folder, to label open mouths")
    parser.add_argument("--encoder", choices=("vgg16", "vgg16-light", "vgg19"), help="default: the preset's")
    parser.add_argument("--batch", type=int, help="over all processes; default: the preset's")
    parser.add_argument("--workers", type=int, default=0, help="processes that make examples, to keep a GPU busy")
    options.add_run(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..training.data.index import folder_entries, read_index

    name, given = arguments.network, {key: value for key, value in vars(arguments).items() if value is not None}
    for key, least in {"seed": 0, "steps": 1, "batch": 1, "workers": 0}.items():
        whole_number(f"--{key}", given.get(key, least), least)
    entries = folder_entries(arguments.photos) if arguments.photos.is_dir() else read_index(arguments.photos)
    if arguments.wearers:
        wearers = folder_entries(arguments.wearers, wearing=True)
        files = {entry.file.resolve() for entry in wearers}  # they may be among the photos too
        entries = [entry for entry in entries if entry.file.resolve() not in files] + wearers
    loop, sources, network = (
        import_extra(f"lipshade.{module}", "torch", "training")
        for module in ("training.loop", "training.data.sources", _MODULES[name])
    )
    if arguments.preset not in network.RECIPES:
        raise unknown_name(f"preset for {name}", arguments.preset, network.RECIPES)
    for key in {"wearers", "pairs", "envmaps", "encoder", "start", "segmenter"}.intersection(given).difference(
        network.OPTIONS
    ):
        raise SettingError(f"the {name} network makes no use of --{key}; leave it out")
    changes = {key: given[key] for key in ("steps", "batch", "encoder") if key in given}
    task = network.task(
        sources.Sources(entries, arguments.output, arguments.pairs, arguments.envmaps, arguments.workers),
        network.RECIPES[arguments.preset]._replace(**changes),
        **{"name": name} if name in _SPMT + _TRANSFERS else {"without": arguments.without} if name == "tiny" else {},
        **{key: given[key] for key in ("start", "segmenter") if key in given and name in ("matte", "corrector")},
    )
    if arguments.start and name != "corrector":
        task = import_extra("lipshade.training.warm_start", "torch", "training").started(task, arguments.start)
    task = replace(task, without=tuple(arguments.without))
    if path := loop.train(task, arguments.output, arguments.seed, arguments.workers):
        print(f"wrote {path}")
