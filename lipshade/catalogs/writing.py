"""Writing many pictures into a folder that the job has locked."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from .._util.arrays import Array
from .._util.many_files import ManyFiles
from ..face.face import Box
from ..photos.jpegs import Jpegs, is_plain
from ..photos.metadata import NO_METADATA, Metadata
from ..photos.write import encode_picture, format_named, jpegs_with, write_picture
from .jpegs import PatchedJpegs


class PictureFolder:
    """Writes what `write_picture` would, with less work for each picture."""

    def __init__(
        self, folder: Path, suffix: str, quality: int, icc: bytes | None = None, metadata: Metadata = NO_METADATA
    ) -> None:
        self._folder, self._format, self._settings = folder, format_named(suffix), (icc, quality, metadata)
        self._files = ManyFiles(folder)

    def write(self, name: str, picture: Array | Image.Image) -> None:
        """`picture` is H x W x 3 or 4."""
        if self._format == "JPEG" and isinstance(picture, np.ndarray) and is_plain(picture):
            return self._files.write(name, self._jpegs.encoded(picture))
        with suppress(OSError, ValueError):
            encode_picture(picture, encoded := io.BytesIO(), self._format, *self._settings)
            return self._files.write(name, encoded.getvalue())
        write_picture(picture, self._folder / name, *self._settings)  # which says what went wrong

    def pasting(self, photo: Array, box: Box) -> Callable[[str, Array], None]:
        """Like `write`, for copies of `photo` that each have another picture in `box`."""
        if self._format == "JPEG" and is_plain(photo):
            jpegs = PatchedJpegs(self._jpegs, photo, box)
            return lambda name, patch: self._files.write(name, jpegs.encoded(patch))
        # One copy serves for all. It is Pillow's where it can be, to spare a conversion each time.
        canvas = Image.fromarray(photo).copy() if photo.dtype == np.uint8 else photo.copy()

        def write(name: str, patch: Array) -> None:
            if isinstance(canvas, Image.Image):
                canvas.paste(Image.fromarray(patch), box)
            else:
                canvas[box.slices] = patch
            self.write(name, canvas)

        return write

    @cached_property
    def _jpegs(self) -> Jpegs:
        return jpegs_with(*self._settings)
