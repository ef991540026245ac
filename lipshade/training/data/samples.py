"""The user's index of photos, and the crops that the networks train on."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..._util.arrays import Array, floats, from_unit
from ..._util.files import atomic_write, stamps
from ...errors import LipshadeError
from ...face.finding.detect import detect_faces, landmarks_of, whole_photo
from ...face.lips.exposure import head_affine
from ...face.lips.matte import mouth_affine
from ...face.topology import lip_curves
from ...photos.photo import moved, transform
from ...photos.read import read_photo
from .forked import forked_map
from .index import Entry
from .labels import lips_from_landmarks

MOUTH_SIZE = (192, 160)
HEAD_SIZE, HEAD_SPAN = (160, 160), 1.5


@dataclass(frozen=True)
class Samples:
    """One row per photo in which a face was found."""

    entry: Array
    """The photo's place in the index."""
    mouth: Array
    curves: Array
    """`lip_curves` in `mouth`'s coordinates."""
    lips: Array
    """The outline's mask where there is one, else a label made from the landmarks."""
    detail: Array
    """Photo pixels per pixel of `mouth`."""
    side_on: Array
    head: Array
    landmarks: Array
    """In `head`'s coordinates."""


def load_samples(entries: list[Entry], folder: Path, workers: int = 0) -> Samples:
    """Crops every photo, or reads the crops back from `folder` if no photo or mask has changed."""
    stamp = stamps(path for entry in entries for path in (entry.file, entry.mask) if path)

    def rows() -> Iterator[tuple[Array | float, ...]]:
        crops = forked_map(lambda n: _crops(n, entries[n]), range(len(entries)), workers)
        return filter(None, tqdm(crops, "crops", len(entries), disable=None))

    return Samples(*stacked_once(folder, "crops", stamp, rows))


def stacked_once(
    folder: Path, name: str, stamp: str, rows: Callable[[], Iterable[tuple[Array | float, ...]]]
) -> list[Array]:
    """Each column of the photos' rows as one array. They are kept in `folder`, and made anew for another `stamp`."""
    cache = folder / f"{name}-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}.npz"
    if not cache.exists():
        if not (made := list(rows())):
            raise LipshadeError("no photo in the index shows a face")
        with atomic_write(cache) as file:
            np.savez(file, *map(np.stack, zip(*made)))
    with np.load(cache, allow_pickle=False) as stored:
        return list(stored.values())


def _crops(number: int, entry: Entry) -> tuple[Array | float, ...] | None:
    photo = read_photo(entry.file)
    found = detect_faces(photo, whole_photo(photo), "near")
    if not found or (landmarks := landmarks_of(photo, found[0])) is None:
        return None
    affine = mouth_affine(landmarks, MOUTH_SIZE)
    mouth, curves = photo.view(affine, MOUTH_SIZE), transform(lip_curves(landmarks), affine).astype(np.float32)
    if entry.mask:
        mask = read_photo(entry.mask)
        if mask.size != photo.size:
            raise LipshadeError(f"the mask {str(entry.mask)!r} is {mask.size}, but its photo is {photo.size}")
        lips = mask.view(affine, MOUTH_SIZE)[..., 0]
    else:
        lips = from_unit(lips_from_landmarks(mouth, curves))
    to_head = head_affine(landmarks, HEAD_SIZE, HEAD_SPAN)
    in_head = moved(landmarks, to_head)
    detail = 1 / np.hypot(*affine[0, :2])
    return number, mouth, curves, lips, detail, found[0].side_on, photo.view(to_head, HEAD_SIZE), floats(in_head)


def balanced_odds(rows: list[Entry], shares: list[tuple[float, Array]]) -> Array:
    """The chance of drawing each row, given each subset's share. Within a subset, small groups are drawn more."""
    groups, odds = np.array([row.group for row in rows]), np.zeros(len(rows))
    for share, among in shares:
        _, member, sizes = np.unique(groups[among], return_inverse=True, return_counts=True)
        weights = 1 / (sizes[member] + 8)  # the offset keeps a group of one from being learned by heart
        odds[among] += share * weights / weights.sum()
    return odds / odds.sum()
