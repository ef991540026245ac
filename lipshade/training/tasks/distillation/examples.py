"""The user's example photos, and the look that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ...._util.arrays import Array
from ...._util.colors import unit_rgb
from ....face.face import Face
from ....fitting.inverse import fit
from ....lipstick import SCALARS, Lipstick
from ....photos.folders import files_in, matched_photos
from ....photos.photo import moved
from ....photos.read import read_photo
from ....rendering.render import render
from ....tiny.face_pass import condition
from .makeup_transfer import Makeup
from .pairs import head_view

Example = tuple[Path | None, Path]
"""The bare photo, if there is one, and the made-up one."""

_NUDE = "#b8706c"


@dataclass(frozen=True)
class Look:
    lipstick: Lipstick | None
    makeup: Makeup | None = None

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Look":
        """The median of the examples' lipsticks; and where there are bare photos, of the rest of their makeup."""
        faces = [faces_of(*example) for example in examples]
        layers = [Makeup.between(bare, worn) for bare, worn in faces if bare]
        makeup = Makeup.common_to(layers) if layers else None
        if makeup and not makeup.on_lips:
            return cls(None, makeup)
        fits = [fit(worn, bare) for bare, worn in faces]
        color = np.median([unit_rgb(found.color or _NUDE) for found in fits], axis=0)
        scalars = {name: float(np.median([getattr(found, name) for found in fits])) for name in SCALARS}
        return cls(Lipstick(color, **scalars), makeup)  # type: ignore[arg-type]

    @property
    def plain_lipstick(self) -> Lipstick | None:
        """The lipstick, if that is all of the look."""
        more = self.makeup and self.makeup.layer.any()
        return self.lipstick if self.lipstick and not more else None

    @property
    def shade(self) -> Array:
        """What the network is told. It then starts near the lipstick, and is opaque enough to paint all else."""
        lipstick = self.lipstick if self.lipstick and self.lipstick.color else Lipstick(_NUDE)
        return condition(replace(lipstick, opacity=max(lipstick.opacity, 0.5)))

    def on(self, face: Face) -> Array:
        picture = render(face, self.lipstick) if self.lipstick else face._photo.pixels
        return self.makeup.on(face, picture) if self.makeup else picture

    def teach(self, rng: Generator, face: Face) -> tuple[Array, Sequence[Array]]:
        return self.on(face)[None], [self.shade]


def examples_in(path: Path) -> list[Example]:
    """A photo, a folder of photos, or a folder with the same names in bare/ and worn/, or in before/ and after/."""
    if path.is_file():
        return [(None, path)]
    for parts in ("bare", "worn"), ("before", "after"):
        folders = {child.name.lower(): child for child in path.glob("*") if child.is_dir()}
        if parts[0] in folders:
            return list(matched_photos(folders[parts[0]], folders.get(parts[1], path / parts[1])).values())
    return [(None, file) for file in files_in(path)]


def faces_of(bare: Path | None, worn: Path) -> tuple[Face | None, Face]:
    """In 8-bit sRGB, and small. Two photos of one frame are cut alike."""
    photos = [read_photo(path) for path in (bare, worn) if path]
    faces = [Face.from_image(photo) for photo in photos]
    views = [head_view(face._photo, face.landmarks) for face in faces]
    if bare and faces[0]._shares_frame_with(faces[1]):
        views[1] = views[0]
    small = [
        Face.from_landmarks(face._photo.view(*view), moved(face.landmarks, view[0])) for face, view in zip(faces, views)
    ]
    return small[0] if bare else None, small[-1]
