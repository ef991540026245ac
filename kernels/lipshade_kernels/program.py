"""Runs the shader over a set of pixels, on any back end. Everything here is rows of float32."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import backends
from .records import Floats
from .shader import Features, shade_columns

if TYPE_CHECKING:
    from .jit import Uploaded

_NUMPY_BLOCK = 16384  # pixels at a time, so that temporaries stay in cache


class Program:
    """The shader bound to fixed pixels, which are uploaded once per back end."""

    def __init__(self, rows: Floats | Sequence[Floats]) -> None:
        """There is one row per float of a `Surface` and perhaps a `Correction`, and one column per pixel."""
        self._rows, self.size = rows, len(rows[0])
        self._uploaded: dict[str, Uploaded] = {}

    @cached_property
    def surface(self) -> Floats:
        """The rows as one array."""
        return np.asarray(self._rows, np.float32)

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self._rows,)

    def uploaded(self, backend: str) -> "Uploaded":
        if backend not in self._uploaded:
            from .jit import Uploaded

            self._uploaded[backend] = Uploaded(backend, self._rows)
        return self._uploaded[backend]

    def __call__(self, backend: str, materials: Floats, lighting: Floats, features: Features) -> Floats:
        """3 x materials x pixels, from one flattened `Material` per row."""
        if (backend := backends.for_job(backend, len(materials), self.size)) != "numpy":
            return self.uploaded(backend).shade(materials, lighting, features)
        result = np.empty((3, len(materials), self.size), np.float32)
        for start in range(0, self.size, _NUMPY_BLOCK):
            block = slice(start, start + _NUMPY_BLOCK)
            for n, material in enumerate(materials):
                columns = [row[block] for row in self._rows], list(material[:, None]), list(lighting[:, None])
                result[:, n, block] = shade_columns(*columns, features)
        return result

    def in_8_bits(self, backend: str, materials: Floats, lighting: Floats, features: Features) -> NDArray[np.uint8]:
        """Materials x pixels x 4: R, G, B and a spare byte. The kernel rounds, so a GPU sends back a third as much."""
        if (backend := backends.for_job(backend, len(materials), self.size)) != "numpy":
            return self.uploaded(backend).shade(materials, lighting, features, packed=True)[0, ..., None].view(np.uint8)
        result = np.zeros((len(materials), self.size, 4), np.uint8)
        for channel, values in enumerate(self(backend, materials, lighting, features)):
            result[..., channel] = np.rint(values * 255)
        return result
