"""An uploaded photo: its faces, and the views of it that the page shows."""

import threading
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import LipsHiddenError, NoFaceError, SettingError, whole_number
from ..face.face import Box
from ..face.finding import search
from ..photos.photo import Photo, footprint
from .strokes import read_strokes
from .view import View, Wearer

_PREVIEW, _CLOSE_UP = 1400, 900  # pixels on the longer side, at most
_AROUND_MOUTH = 0.1  # on each side, as a share of the crop in which the lips were found


class Subject:
    """Faces are numbered from 0, which is the one that `Face.from_image` gives."""

    def __init__(self, photo: Photo) -> None:
        self._photo, self._found = photo, [search.largest_face(photo)]
        self._views: dict[str, View] = {}
        self._viewing, self._searching, self._searched = threading.Lock(), threading.Lock(), False

    def find_others(self) -> None:
        """Apart from the first search, since it takes several times as long."""
        with self._searching, suppress(LipsHiddenError, NoFaceError):
            if not self._searched:
                first, faces = self._found[0], search.every_face(self._photo)
                self._found = [first, *(face for face in faces if not first.covers(face.landmarks[:, :2].mean(0)))]
                self._searched = True

    def described(self) -> dict[str, Any]:
        """For the page: the photo's bounds, and those of each face and of its close-up."""
        faces = [{"head": self._head(x)._asdict(), "closeUp": self._close_up(x)._asdict()} for x in self._found]
        return {"frame": self._whole._asdict(), "faces": faces}

    def view(self, name: str) -> View:
        """The whole photo as "preview" or at "full" size, or the close-up of the face with that number."""
        close_ups = {str(n): found for n, found in enumerate(self._found)}
        with self._viewing:
            if name not in self._views:
                if name in close_ups:
                    self._views[name] = View(self._photo, self._close_up(close_ups[name]), _CLOSE_UP)
                elif name in ("preview", "full"):
                    self._views[name] = View(self._photo, self._whole, _PREVIEW if name == "preview" else None)
                else:
                    raise SettingError(f"this photo has no view {name!r}")
            return self._views[name]

    def wearers(self, given: Any) -> list[Wearer]:
        """From the page's JSON, which gives the strokes on each chosen face under that face's number."""
        if not isinstance(given, dict) or not given:
            raise SettingError("faces must give the strokes for each chosen face's number")
        wearers = []
        for text, strokes in given.items():
            number = int(text) if text.isdecimal() and len(text) < 10 else text
            found = self._found[whole_number("a face's number", number, 0, len(self._found) - 1)]
            wearers.append(Wearer(number, found, read_strokes(strokes, self._close_up(found))))
        return wearers

    @property
    def _whole(self) -> Box:
        return Box(0, 0, *self._photo.size)

    def _head(self, found: search.Sighting) -> Box:
        points = found.landmarks[:, :2].clip(0, self._photo.size)
        return Box(*np.rint([*points.min(0), *points.max(0)]).astype(int).tolist())

    def _close_up(self, found: search.Sighting) -> Box:
        assert found.mouth  # both searches give only faces whose lips show
        affine, (height, width) = found.mouth.affine, found.mouth.logits.shape
        margin = round(_AROUND_MOUTH * width / np.hypot(*affine[0, :2]))
        rows, columns = footprint(affine, (width, height), self._photo.size, margin)
        return Box(columns.start, rows.start, columns.stop, rows.stop)
