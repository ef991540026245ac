"""Model labels for the finish of real lips, from how far their brightest glints stand out of their texture."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..._util.arrays import Array, to_unit
from ...face.filters import blur, quantile
from ...fitting.finish import framed
from .faces import load_faces

_WIDEST_GLINT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))  # on a mouth 176 pixels wide
_MATTE_UP_TO, _CREAM_FROM, _GLOSS_FROM = 0.72, 0.85, 1.15


class LabelledLips(NamedTuple):
    picture: Array
    mask: Array
    finish: str

    def saturation(self) -> float:
        colour = np.array(cv2.mean(self.picture, np.uint8(self.mask > 0.5))[:3])
        return float(np.ptp(colour) / (colour.max() + 20))


def apparent_finish(picture: Array, mask: Array) -> str | None:
    """For 8-bit sRGB and an H x W mask. None if it is unclear."""
    colours, inside = framed(picture, mask)
    # Shine is white, so it shows most in the darkest channel.
    raised = cv2.morphologyEx(blur(to_unit(colours).min(2), 1.5), cv2.MORPH_TOPHAT, _WIDEST_GLINT)
    if not (raised := raised[cv2.erode(inside, None) > 0]).size:
        return None
    # Sharpening lifts every crease, and shine only a few of them.
    glint = quantile(raised, 0.997) / (quantile(raised, 0.75) + 0.3)
    if glint < _CREAM_FROM:
        return "matte" if glint < _MATTE_UP_TO else None
    return "cream" if glint < _GLOSS_FROM else "gloss"


def labelled_lips(files: list[tuple[Path, float]]) -> Iterator[LabelledLips]:
    """In the order of `files`, which are as `load_faces` takes them."""
    for start in range(0, len(files), 200):  # whole faces are large, so only a few are held at once
        for subject in load_faces(files[start : start + 200]):
            picture = subject.face._photo.pixels[subject.face.box.slices].copy()
            if finish := apparent_finish(picture, subject.matte):
                yield LabelledLips(picture, subject.matte, finish)
