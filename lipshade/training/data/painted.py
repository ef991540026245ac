"""What the baselines learn from: crops of real mouths, each also painted by LAM in a few lipsticks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from lipshade_kernels.ops import lerp

from ..._util.arrays import Array, floats, from_unit, to_unit
from ..._util.files import stamps
from ...baselines.neural import attributes_of, lam_crop
from ...datasets.sampler import draw_lipstick
from ...errors import LipsHiddenError, NoFaceError
from ...face.face import face_at
from ...face.finding import search
from ...learned.crop import SIZE, MouthCrop
from ...learned.layout import layout_of
from ...networks.runner import weights_digest
from ...photos.read import read_photo
from .fading import against_skin
from .index import Entry
from .samples import stacked_once
from .sources import Sources

_LIPSTICKS = 4  # for each mouth
_LEAST_AREA = 400  # pixels of the crop that must be lip
_VIVID = 0.85  # the rank of redness above which lips count as made up
_SHARP_COPIES = 3  # how much more often a mouth that is wider than the crop is drawn, since few are
_REFERENCES = {"real": 0.4, "other": 0.3, "own": 0.3}


class Crop(NamedTuple):
    """One item of a `LaidOut`, as arrays."""

    photo: Array
    matte: Array
    layout: Array


class Pair(NamedTuple):
    bare: Crop
    reference: Crop
    kind: str
    """Whether the reference is a "real" wearer, or LAM's result on an "other" mouth or on the bare one's "own"."""


class PaintedMouths:
    """The crops are kept in the run's folder, where all five baselines share them."""

    def __init__(self, sources: Sources) -> None:
        entries = [entry for entry in sources.entries if not entry.held_out]
        stamp = stamps(entry.file for entry in entries) + weights_digest()
        stored = stacked_once(sources.folder, "painted", stamp, partial(_rows, entries))
        numbers, redness, widths, self._photos, self._mattes, self._layouts, self._painted, self._attributes = stored
        self._least_redness = np.quantile(redness, _VIVID)
        worn = np.array([entries[n].lipstick for n in numbers]) | (redness >= self._least_redness)
        copies = np.where(widths > SIZE[0], _SHARP_COPIES, 1)
        self._worn, self._bare = (np.arange(len(worn)).repeat(copies * x) for x in (worn, ~worn | worn.all()))

    def _crop(self, number: int) -> Crop:
        return Crop(to_unit(self._photos[number]), to_unit(self._mattes[number]), self._layouts[number])

    def is_vivid(self, crop: Crop) -> bool:
        """Whether the lips are as red as those that count as made up."""
        return bool(_redness(crop.photo, crop.matte) >= self._least_redness)

    def wearer(self, rng: Generator) -> Crop:
        return self._crop(int(rng.choice(self._worn)))

    def painted(self, rng: Generator, opacity: float | None = None) -> tuple[Crop, Crop, Array]:
        """A mouth, LAM's result on it, and that lipstick's attributes. Now and then the mouth is a wearer's."""
        number, shade = rng.choice(self._worn if rng.random() < 0.1 else self._bare), rng.integers(_LIPSTICKS)
        amount = float(rng.choice([0.8, 1, 1, rng.random()])) if opacity is None else opacity
        bare = self._crop(int(number))
        # LAM's opacity is a plain blend, so the opaque picture gives all the others.
        worn = bare._replace(photo=lerp(bare.photo, to_unit(self._painted[number, shade]), amount))
        return bare, worn, floats([*self._attributes[number, shade, :-1], amount])

    def pair(self, rng: Generator) -> Pair:
        kind = str(rng.choice(list(_REFERENCES), p=list(_REFERENCES.values())))
        bare, own, _ = self.painted(rng)
        return Pair(bare, own if kind == "own" else self.wearer(rng) if kind == "real" else self.painted(rng)[1], kind)


def _redness(picture: Array, matte: Array) -> float:
    """Of the lips against the skin around them, in a 3 x H x W crop."""
    red, green, _ = against_skin(picture.transpose(1, 2, 0), matte[0])
    return red - green


def _rows(entries: list[Entry]) -> Iterator[tuple[Array | float, ...]]:
    for number, entry in enumerate(tqdm(entries, "mouths", disable=None)):
        photo, rng = read_photo(entry.file), np.random.default_rng(number)
        try:
            face = face_at(photo, search.largest_face(photo, thorough=False))
        except (NoFaceError, LipsHiddenError):
            continue
        crop = MouthCrop(face)
        picture, matte = from_unit(crop.photo[0].numpy()), crop.matte[0].numpy()
        if (matte > 0.9).sum() < _LEAST_AREA:
            continue
        lipsticks = [replace(draw_lipstick(rng), opacity=1) for _ in range(_LIPSTICKS)]
        painted = from_unit(np.concatenate([lam_crop(face, crop, lipstick).numpy() for lipstick in lipsticks]))
        attributes = np.concatenate([attributes_of(lipstick).numpy() for lipstick in lipsticks])
        width = face.box.right - face.box.left
        yield number, _redness(picture, matte), width, picture, from_unit(matte), layout_of(face), painted, attributes
