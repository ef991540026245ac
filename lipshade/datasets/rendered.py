"""Real photos, bare and wearing lipstick from the default renderer, made as they are asked for."""

import operator
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._util.arrays import Array
from .._util.files import PathLike, read_bytes
from ..catalogs.products import Product
from ..errors import LipshadeError, LipsHiddenError, NoFaceError, PhotoError, SettingError, import_extra, whole_number
from ..face.face import Face, shrunk_face_at
from ..face.topology import face_height, upright_bounds
from ..light import AXES, Light
from ..lipstick import Lipstick
from ..photos.folders import files_in
from ..photos.photo import Photo, similarity, warp
from ..photos.read import decode_photo
from ..rendering.mouths import Mouths
from ..rendering.render import render
from .items import Record, as_item, light_record, lipstick_record
from .pairs import with_finish
from .sampler import density_of, drawn_from

_KEPT_BYTES = 1 << 29  # of analysed faces, in each process
_HEAD_SPAN = 1.5  # face heights across the shorter side of a whole head's picture
_LEAST_HEAD = 256  # pixels across that span, below which the lips are too few to analyse


class RenderedPairs:
    """A map-style dataset of `count` pairs, by default one for each photo. Needs the torch extra.

    Items are like those of `make_pairs`' `Dataset`: `bare` and `worn` are 3 x h x w, and `mask` is 1 x h x w, for a
    `size` of (w, h). They show the mouth, and hold it as `mouths` too; or without `crop`, the whole head.
    With `finishes`, every lipstick is opaque and has one of them. Item n depends only on n, the seed and the photos.
    """

    def __init__(
        self,
        photos: PathLike,
        count: int | None = None,
        *,
        size: tuple[int, int] = (128, 64),
        crop: bool = True,
        finishes: Sequence[str] = (),
        catalog: PathLike | Sequence[Product] | None = None,
        seed: int = 0,
    ) -> None:
        import_extra("torch", "torch", "RenderedPairs")
        if not isinstance(size, list | tuple) or len(size) != 2:
            raise SettingError(f"size must be a width and a height, such as (128, 64), not {size!r}")
        self._size = whole_number("the width", size[0], 8, 2048), whole_number("the height", size[1], 8, 2048)
        self._crop, self._seed, self._files = crop, whole_number("seed", seed, 0), files_in(photos)
        self._count = len(self._files) if count is None else whole_number("count", count, 1)
        self._finishes = [Lipstick(None, x).finish for x in ([finishes] if isinstance(finishes, str) else finishes)]
        self._shades = density_of(catalog, np.random.default_rng(seed))
        self._kept: dict[Path, _Mouth | _Head] = {}
        self._refused: set[Path] = set()
        self._room = _KEPT_BYTES

    def __len__(self) -> int:
        return self._count

    def __getstate__(self) -> dict[str, Any]:
        """A worker that is sent the dataset analyses its own faces."""
        return vars(self) | {"_kept": {}, "_room": _KEPT_BYTES}

    def __getitem__(self, index: int) -> Record:
        number = range(self._count)[operator.index(index)]
        rng = np.random.default_rng([self._seed, number])
        lipstick = drawn_from(self._shades, rng, uniform=rng.random() < 0.5)
        if self._finishes:
            lipstick = Lipstick(lipstick.color, str(rng.choice(self._finishes)), opacity=1)
        else:
            lipstick = with_finish(rng, lipstick)
        for file in self._candidates(number, rng):
            if subject := self._subject(file):
                light = {"lighting": light_record(subject.light), "illuminant": subject.light.illuminant.tolist()}
                return subject.wearing(lipstick) | as_item(lipstick_record(lipstick) | light | {"photo": file.name})
        raise LipshadeError(f"none of the {len(self._files)} photos shows lips; give portraits")

    def _candidates(self, number: int, rng: np.random.Generator) -> Iterator[Path]:
        """The item's own photo and then, should that show no lips, the others in a random order."""
        yield self._files[number % len(self._files)]
        yield from (self._files[n] for n in rng.permutation(len(self._files)))

    def _subject(self, file: Path) -> "_Mouth | _Head | None":
        if file in self._kept or file in self._refused:
            return self._kept.get(file)
        try:
            face = Face.from_image(decode_photo(read_bytes(file), file.name))
            subject = _Mouth(face, self._size) if self._crop else _Head(face, self._size)
        except (NoFaceError, LipsHiddenError, PhotoError) as error:
            warnings.warn(f"another photo is used instead: {error}", stacklevel=3)
            self._refused.add(file)
            return None
        # Items come in a random order, so the first faces are as well worth keeping as the latest.
        if subject.nbytes <= self._room:
            self._kept[file], self._room = subject, self._room - subject.nbytes
        return subject


class _Mouth:
    def __init__(self, face: Face, size: tuple[int, int]) -> None:
        self._mouths = Mouths.from_faces(face, size, keep_photos=False)
        batched = self._mouths.light
        self.light = Light(**{name: getattr(batched, name)[0].tolist() for name in AXES})
        self.nbytes = sum(field.nbytes for field in self._mouths.fields.values())

    def wearing(self, lipstick: Lipstick) -> Record:
        pictures = {"bare": self._mouths.photo, "worn": render(self._mouths, lipstick), "mask": self._mouths.matte}
        return as_item({name: x[0].numpy() for name, x in pictures.items()}) | {"mouths": self._mouths}


class _Head:
    """Not turned upright, so that the face's light holds for the picture."""

    def __init__(self, face: Face, size: tuple[int, int]) -> None:
        # Analysed at about twice the picture's resolution, so that an item costs the same for a photo of any size.
        shrink = max(2 * min(size), _LEAST_HEAD) / (_HEAD_SPAN * face_height(face.landmarks))
        face = shrunk_face_at(face._photo, face._found, round(max(face._photo.size) * shrink))
        width = _HEAD_SPAN * face_height(face.landmarks) * size[0] / min(size)
        self._face, self._window = face, (similarity(upright_bounds(face.landmarks, 0)[0], width, 0, size), size)
        self._bare, self._mask = self._seen(face._photo.pixels), warp(face.matte, *self._window)
        self.light, self.nbytes = face.light, face._photo.pixels.nbytes + face.matte.nbytes + 3 * face._rows.nbytes

    def _seen(self, pixels: Array) -> Array:
        return Photo(pixels, self._face._photo.space).view(*self._window)

    def wearing(self, lipstick: Lipstick) -> Record:
        return as_item({"bare": self._bare, "worn": self._seen(render(self._face, lipstick)), "mask": self._mask})
