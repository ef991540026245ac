"""Seeded synthetic data: LipAT's specular maps, path-traced and rendered pairs, and lipsticks to put in them."""

from .folder import Dataset
from .pairs import make_pairs
from .rendered import RenderedPairs
from .sampler import sample_lipsticks
from .specular import make_specular

__all__ = ["Dataset", "RenderedPairs", "make_pairs", "make_specular", "sample_lipsticks"]
