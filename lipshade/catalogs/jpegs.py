"""Many JPEGs with one set of settings. They decode to the pixels that `encode_picture`'s would.

OpenCV encodes them, since Pillow blocks all other threads while it encodes a JPEG into memory.
Markers and restart intervals are those of ITU-T T.81, annex B.
"""

import io
import re

import cv2
import numpy as np

from .._util.arrays import Array
from ..face.face import Box
from ..photos.metadata import Metadata
from ..photos.write import encode_picture

_TABLES, _SCAN, _END = 0xDB, 0xDA, b"\xff\xd9"
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")  # coded data has only 0 after a byte of 255
_BLOCK = 8  # pixels each way, as chroma is kept whole
_LONGEST_SIDE = 65500  # libjpeg's limit


def is_plain(picture: Array) -> bool:
    """Whether JPEG holds it as it is."""
    return picture.dtype == np.uint8 and picture.shape[2] == 3 and max(picture.shape) <= _LONGEST_SIDE


class Jpegs:
    """Pictures are H x W x 3, and `is_plain`."""

    def __init__(self, icc: bytes | None, quality: int, metadata: Metadata) -> None:
        encode_picture(np.zeros((1, 1, 3), np.uint8), sample := io.BytesIO(), "JPEG", icc, quality, metadata)
        self._profile_and_credits = sample.getvalue()[: _start_of(_TABLES, sample.getvalue())]
        self._options = [cv2.IMWRITE_JPEG_QUALITY, quality]
        self._options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]

    def encoded(self, picture: Array, restart_every: int = 0) -> bytes:
        options = [*self._options, cv2.IMWRITE_JPEG_RST_INTERVAL, restart_every]
        file = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), options)[1].tobytes()
        return self._profile_and_credits + file[_start_of(_TABLES, file) :]


class PatchedJpegs:
    """Copies of a photo that differ only within `box`. The rest is encoded once.

    Each row of blocks is a restart interval, which depends on no other. The Huffman tables are the standard's.
    """

    def __init__(self, jpegs: Jpegs, photo: Array, box: Box) -> None:
        self._jpegs, self._first, last = jpegs, box.top // _BLOCK, -(-box.bottom // _BLOCK)
        self._band = photo[self._first * _BLOCK : last * _BLOCK].copy()
        self._patch = box.within(Box(0, self._first * _BLOCK, photo.shape[1], last * _BLOCK)).slices
        header, rows = self._header_and_rows(photo)
        self._before = header + _joined(rows[: self._first], 0)
        self._after = _joined(rows[last:], last) + _END

    def encoded(self, patch: Array) -> bytes:
        self._band[self._patch] = patch
        return b"".join([self._before, _joined(self._header_and_rows(self._band)[1], self._first), self._after])

    def _header_and_rows(self, picture: Array) -> tuple[bytes, list[bytes]]:
        file = self._jpegs.encoded(picture, restart_every=-(-picture.shape[1] // _BLOCK))
        data = _after(_start_of(_SCAN, file), file)
        return file[:data], _RESTART.split(file[data : -len(_END)])


def _joined(rows: list[bytes], first: int) -> bytes:
    """The rows from number `first` on. Before each but the picture's top one is a marker, which counts modulo 8."""
    return b"".join(bytes([0xFF, 0xD0 + (n - 1) % 8]) + row if n else row for n, row in enumerate(rows, first))


def _start_of(marker: int, file: bytes) -> int:
    place = 2
    while file[place + 1] != marker:
        place = _after(place, file)
    return place


def _after(segment: int, file: bytes) -> int:
    return segment + 2 + int.from_bytes(file[segment + 2 : segment + 4], "big")
