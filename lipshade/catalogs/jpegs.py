"""Many JPEGs of one photo."""

from .._util.arrays import Array
from ..face.face import Box
from ..photos.jpegs import BLOCK, END, Jpegs, joined


class PatchedJpegs:
    """Copies of a photo that differ only within `box`. The rows of blocks above and below it are encoded once."""

    def __init__(self, jpegs: Jpegs, photo: Array, box: Box) -> None:
        self._jpegs, self._first, last = jpegs, box.top // BLOCK, -(-box.bottom // BLOCK)
        self._band = photo[self._first * BLOCK : last * BLOCK].copy()
        self._patch = box.within(Box(0, self._first * BLOCK, photo.shape[1], last * BLOCK)).slices
        header, rows = jpegs.header_and_intervals(photo)
        self._before = header + joined(rows[: self._first], 0)
        self._after = joined(rows[last:], last) + END

    def encoded(self, patch: Array) -> bytes:
        self._band[self._patch] = patch
        rows = self._jpegs.header_and_intervals(self._band)[1]
        return b"".join([self._before, joined(rows, self._first), self._after])
