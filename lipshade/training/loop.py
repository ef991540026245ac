"""The seeded, resumable training loop, on one device or, under `torchrun`, on several."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn
from tqdm import tqdm

from ..errors import LipshadeError, unknown_name
from . import checkpoints, logs
from .data.forked import forked_map
from .optimizer import optimizers_for, rate_at
from .task import Task

_CHECKPOINT_EVERY = 250


def train(task: Task, folder: Path, seed: int, workers: int = 0) -> Path | None:
    """Trains, or goes on from the checkpoint in `folder`. The first process returns the path of the weights.

    `workers` forked processes make the batches ahead, which does not change them.
    """
    with _process_group() as (rank, processes, device):
        torch.manual_seed(seed)
        objective = task.objective().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimizers, steps = optimizers_for(objective, task.recipe), task.recipe.steps
        checkpoint = folder / f"{task.name}-checkpoint.safetensors"
        settings = {
            "seed": str(seed),
            "optimizer": task.recipe.optimizer,
            "encoder": task.recipe.encoder,
            "without": " ".join(sorted(task.without)),
        }
        curves = checkpoints.resume(checkpoint, objective, optimizers, settings) if checkpoint.exists() else []
        shared = (
            nn.parallel.DistributedDataParallel(objective, find_unused_parameters=True) if processes > 1 else objective
        )
        share, done, recent = -(-task.recipe.batch // processes), int(curves[-1]["step"]) if curves else 0, []
        shown = [tensor.to(device) for tensor in draw_batch(task, [seed], task.recipe.batch)]
        # Seeded by the step, so that a resumed run sees what an unbroken one would.
        seeds = [[seed, step, rank, 1] for step in range(done, steps)]
        batches = forked_map(partial(draw_batch, task, size=share), seeds, workers)
        progress = tqdm(batches, task.name, steps, initial=done, disable=rank > 0 or None)
        for step, batch in enumerate(progress, done):
            torch.manual_seed(seed << 32 | step * processes + rank)
            losses = shared(*(tensor.to(device) for tensor in batch))
            objective.zero_grad()
            _total(losses, task.without).backward()
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = rate_at(task.recipe, step)
                optimizer.step()
            if rank:
                continue
            recent.append(torch.stack([loss.detach() for loss in losses.values()]))
            if (step + 1) % _CHECKPOINT_EVERY == 0 or step + 1 == steps:
                curves.append({"step": step + 1} | dict(zip(losses, torch.stack(recent).mean(0).tolist())))
                recent.clear()
                checkpoints.save(checkpoint, objective, optimizers, settings, curves)
                progress.write(", ".join(f"{name} {value:.5g}" for name, value in curves[-1].items()))
                logs.write_curves(folder / f"{task.name}-curves", curves)
                with torch.no_grad():
                    if pictures := objective.eval().pictures(*shown):
                        logs.write_samples(folder / f"{task.name}-samples.png", pictures)
                objective.train()
        return None if rank else objective.export(folder / task.name, *shown)


def draw_batch(task: Task, seed: list[int], size: int) -> list[Tensor]:
    examples = chain.from_iterable(map(task.examples, repeat(np.random.default_rng(seed))))
    return [torch.from_numpy(np.stack(part)) for part in zip(*islice(examples, size))]


def _total(losses: dict[str, Tensor], without: tuple[str, ...]) -> Tensor:
    for name in without:
        if name not in losses:
            raise unknown_name("loss", name, losses)
    if not (kept := [loss for name, loss in losses.items() if name not in without]):
        raise LipshadeError("every loss is left out; keep at least one")
    if not (total := torch.stack(kept).sum()).isfinite():
        raise LipshadeError("the loss is no longer finite; the last checkpoint is intact, but try another seed")
    return total


@contextmanager
def _process_group() -> Iterator[tuple[int, int, torch.device]]:
    """This process's rank, the number of processes, and its device."""
    cuda = torch.cuda.is_available()
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if cuda else torch.device("cpu")
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield 0, 1, device
        return
    if cuda:
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if cuda else "gloo")
    try:
        yield distributed.get_rank(), distributed.get_world_size(), device
    finally:
        distributed.destroy_process_group()
