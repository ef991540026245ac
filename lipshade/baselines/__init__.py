"""Other ways to put lipstick on, to compare with. Add your own to `BASELINES`."""

from collections.abc import Callable
from functools import partial

from .._util.arrays import Array
from ..errors import import_extra
from ..face.face import Face, as_face
from ..lipstick import Attrs, Lipstick, as_lipstick
from ..photos.read import Source
from .classic import ar, colour_transfer, lam, overlay

__all__ = ["BASELINES", "Baseline", "hybrid"]

type Baseline = Callable[[Face, Lipstick], Array]
"""Returns what `render` does."""
TRAINED = {"Swatch-SpMT": "swatch-spmt", "Att-SpMT": "att-spmt", "LAM + SpMT": "spmt"}
"""Those after SpMT, and the names that `lipshade train` knows them by."""
_NETWORKS = {"LipAT": "refiner", **TRAINED, "LAM + CPM": "cpm", "LAM + SSAT": "ssat"}


def _called(method: Baseline, face: Face | Source, attrs: Attrs) -> Array:
    return method(as_face(face), as_lipstick(attrs))


def _neural(name: str, face: Face, lipstick: Lipstick) -> Array:
    return import_extra("lipshade.baselines.neural", "torch", "this baseline").run(name, face, lipstick)


def hybrid(transfer: Callable[[Array, Array], Array]) -> Baseline:
    """LAM + your makeup transfer, such as the authors' own CPM. It gets the photo, and LAM's result as reference."""
    return partial(_called, lambda face, lipstick: transfer(face._photo.pixels.copy(), lam(face, lipstick)))


_METHODS: dict[str, Baseline] = {"Overlay": overlay, "Colour-Transfer": colour_transfer, "AR": ar, "LAM": lam}
_METHODS |= {label: partial(_neural, name) for label, name in _NETWORKS.items()}
BASELINES: dict[str, Baseline] = {name: partial(_called, method) for name, method in _METHODS.items()}
RECONSTRUCTIONS = tuple(BASELINES.values())
"""Ours, as against those that a user adds, so that a report can say which are not their authors' own."""
