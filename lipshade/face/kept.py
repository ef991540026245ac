"""Tensors that are made from a face once, and stay on their device for as long as the face lives. Needs torch."""

from collections.abc import Callable, Hashable
from typing import Any

import torch

from .face import Face, once_per_face


@once_per_face
def _kept(face: Face) -> dict[Hashable, Any]:
    return {}


def kept_with[Derived](face: Face, key: Hashable, make: Callable[[], Derived]) -> Derived:
    if key not in (kept := _kept(face)):
        with torch.inference_mode(False):  # a later call may want gradients
            kept[key] = make()
    return kept[key]
