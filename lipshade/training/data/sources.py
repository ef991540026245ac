"""The user's files that a run learns from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .index import Entry
from .samples import Samples, load_samples


@dataclass(frozen=True)
class Sources:
    entries: list[Entry]
    folder: Path
    """Where the run keeps its crops."""
    pairs: Path | None = None
    """A dataset of path-traced pairs."""
    envmaps: Path | None = None
    workers: int = 0
    """Processes that share the making of crops and examples."""

    @cached_property
    def samples(self) -> Samples:
        return load_samples(self.entries, self.folder, self.workers)
