"""What a worker does: analyse one photo, or write a batch of pictures."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2

from ..errors import LipshadeError
from ..face.correction import network_output
from ..face.face import Face, face_at, shrunk_face_at
from ..face.finding import search
from ..face.lips.own_matte import read_matte
from ..lipstick import Lipstick
from ..photos.photo import shrunk
from ..photos.read import decode_photo
from ..rendering.render import render
from ..swatches.swatch import swatch
from .thumbnails import Thumbnails
from .writing import PictureFolder

Batch = dict[str, Lipstick]
"""By file name."""


class PictureOptions(NamedTuple):
    """All that a picture depends on, besides its photo and lipstick."""

    method: str
    crop: bool
    size: int | None
    quality: int
    neutral_light: bool = False


class SwatchStyle(NamedTuple):
    size: int
    skin: str | None = None
    """Of an arm, as '#rrggbb'. Without one it is a smear."""


def analyse(data: bytes, name: str, options: PictureOptions, matte: bytes | None = None) -> Face | str:
    """The face, or why there is none. `matte` is a picture file's content, of the photo's full size."""
    try:
        found = search.largest_face(photo := decode_photo(data, name))
        face = face_at(photo, found) if options.crop or not options.size else shrunk_face_at(photo, found, options.size)
    except LipshadeError as error:
        return str(error)
    if matte is not None:
        try:
            fitted = cv2.resize(read_matte(matte, photo.size), face._photo.size, interpolation=cv2.INTER_AREA)
            face = face.with_matte(fitted.clip(0, 1))
        except LipshadeError as error:
            return f"the matte of {name!r} cannot be used: {error}"
    return face if options.method in ("analytic", "tiny") else face._with_changes(network_output(face))


def write_pictures(
    face: Face | str, batch: Batch, folder: Path, small: Path | None, options: PictureOptions
) -> str | None:
    """Thumbnails go into `small`. Returns why it could not, if the photo is at fault."""
    if isinstance(face, str):
        return face
    names, step = list(batch), max(1, (1 << 21) // len(face.pixels[0]))
    light = replace(face.light, exposure=1.0, cast=1.0) if options.neutral_light else None
    pictures = PictureFolder(folder, _suffix(batch), options.quality, face._photo.space.icc, face._photo.metadata)
    write = pictures.write if options.crop else pictures.pasting(face._photo.pixels, face.box)
    thumbnails = small and Thumbnails(small, face)
    for part in (names[start : start + step] for start in range(0, len(names), step)):
        mouths = render(face, [batch[name] for name in part], method=options.method, crop=True, light=light)
        for name, mouth in zip(part, mouths):
            write(name, shrunk(mouth, options.size) if options.crop else mouth)
            if thumbnails:
                thumbnails.write(name, mouth)
    return None


def _suffix(batch: Batch) -> str:
    return next(iter(batch)).rpartition(".")[2]


def write_swatches(style: SwatchStyle, batch: Batch, folder: Path, small: Path | None, options: PictureOptions) -> None:
    pictures, thumbnails = PictureFolder(folder, _suffix(batch), options.quality), small and Thumbnails(small)
    for name, lipstick in batch.items():
        picture = swatch(lipstick, "arm" if style.skin else "smear", style.size, skin=style.skin)
        pictures.write(name, picture[..., :3] if style.skin else picture)
        if thumbnails:
            thumbnails.write(name, picture)
