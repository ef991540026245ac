"""JPEGs through OpenCV, which unlike Pillow needs no copy of the picture and lets other threads run meanwhile.

They decode to the pixels that Pillow's would. Markers and restart intervals are those of ITU-T T.81, annex B.
"""

import re
from collections.abc import Iterable

import cv2
import numpy as np

from .._util.arrays import Array
from .._util.overlap import at_once

BLOCK = 8
"""Pixels each way, as chroma is kept whole."""
END = b"\xff\xd9"
_FRAME, _TABLES, _SCAN = 0xC0, 0xDB, 0xDA
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")  # coded data has only 0 after a byte of 255
_LONGEST_SIDE = 65500  # libjpeg's limit
_BAND = 1 << 14  # blocks that are encoded at a time


def is_plain(picture: Array) -> bool:
    """Whether JPEG holds it as it is."""
    return picture.dtype == np.uint8 and picture.shape[2] == 3 and max(picture.shape) <= _LONGEST_SIDE


class Jpegs:
    """Pictures are H x W x 3, and `is_plain`. They get the profile and credits of the JPEG file `sample`."""

    def __init__(self, sample: bytes, quality: int) -> None:
        self._profile_and_credits = sample[: _start_of(_TABLES, sample)]
        self._options = [cv2.IMWRITE_JPEG_QUALITY, quality]
        self._options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]

    def encoded(self, picture: Array, restart_every: int = 0) -> bytes:
        options = [*self._options, cv2.IMWRITE_JPEG_RST_INTERVAL, restart_every]
        file = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), options)[1].tobytes()
        return self._profile_and_credits + file[_start_of(_TABLES, file) :]

    def header_and_intervals(self, picture: Array, rows: int = 1) -> tuple[bytes, list[bytes]]:
        """With a restart after that many rows of blocks. An interval depends on no other, and uses standard codes."""
        file = self.encoded(picture, restart_every=rows * -(-picture.shape[1] // BLOCK))
        data = _after(_start_of(_SCAN, file), file)
        return file[:data], _RESTART.split(file[data : -len(END)])

    def in_bands(self, picture: Array) -> bytes:
        """For a large picture: each band is an interval, and two threads share them."""
        rows = _BAND // -(-picture.shape[1] // BLOCK)
        bands = np.split(picture, range(rows * BLOCK, len(picture), rows * BLOCK))

        def encoded(part: list[Array]) -> list[tuple[bytes, list[bytes]]]:
            return [self.header_and_intervals(band, rows) for band in part]

        half = len(bands) // 2
        lower, upper = at_once(lambda: encoded(bands[half:]), lambda: encoded(bands[:half]))
        parts = upper + lower
        header, height = bytearray(parts[0][0]), _start_of(_FRAME, parts[0][0]) + 5
        header[height : height + 2] = len(picture).to_bytes(2, "big")
        return b"".join([header, joined((interval for _, (interval,) in parts), 0), END])


def joined(intervals: Iterable[bytes], first: int) -> bytes:
    """Those from number `first` on. Before each but the picture's top one is a marker, which counts modulo 8."""
    return b"".join(bytes([0xFF, 0xD0 + (n - 1) % 8]) + x if n else x for n, x in enumerate(intervals, first))


def _start_of(marker: int, file: bytes) -> int:
    place = 2
    while file[place + 1] != marker:
        place = _after(place, file)
    return place


def _after(segment: int, file: bytes) -> int:
    return segment + 2 + int.from_bytes(file[segment + 2 : segment + 4], "big")
