"""The live mirror. The page sends each frame of its camera and gets the painted mouth back. No frame is kept."""

import threading
from time import monotonic

import cv2
import flask
import numpy as np

from .._util.arrays import Array
from ..errors import PhotoError, whole_number
from ..face.face import Face
from ..lipstick import Lipstick
from ..photos.photo import Photo
from ..video.tracker import Tracker
from .exchange import lips_for_canvas
from .shelf import Shelf

_KEPT, _LONGEST = 4, 1920  # mirrors; pixels on a frame's side
_FPS = 20  # the page sends a frame once the last is back, so this is a usual rate, which the steadying is set for
_NEXT_PERSON_AFTER = 3  # seconds without the wearer; people take turns at a mirror


class Mirror:
    def __init__(self) -> None:
        self._lock, self._tracker, self._worn_at = threading.Lock(), Tracker(_FPS), monotonic()

    def faces(self, frame: Array) -> list[Face]:
        """The wearer in the next H x W x 3 frame, if their lips show."""
        with self._lock:
            if faces := self._tracker.update_all(Photo(frame)):
                self._worn_at = monotonic()
            elif monotonic() - self._worn_at > _NEXT_PERSON_AFTER:
                self._tracker, self._worn_at = Tracker(_FPS), monotonic()
            return faces


def mirror_routes() -> flask.Blueprint:
    routes, request = flask.Blueprint("mirrors", __name__), flask.request
    mirrors: Shelf[Mirror] = Shelf(_KEPT, "the studio has closed this mirror; use the camera again")

    @routes.post("/mirrors")
    def add() -> dict[str, str]:
        return {"key": mirrors.add(Mirror)[0]}

    @routes.post("/mirrors/<key>")
    def reflect(key: str) -> flask.Response:
        """The body is the frame's RGBA bytes."""
        mirror, lipstick = mirrors[key], Lipstick.from_json(request.args.get("lipstick", ""))
        width, height = (whole_number(x, request.args.get(x, type=int), 1, _LONGEST) for x in ("width", "height"))
        request.max_content_length = 4 * _LONGEST**2
        if len(data := request.get_data()) != 4 * width * height:
            raise PhotoError(f"a frame of {width} x {height} takes {4 * width * height} bytes, not {len(data)}")
        frame = cv2.cvtColor(np.frombuffer(data, np.uint8).reshape(height, width, 4), cv2.COLOR_RGBA2RGB)
        return lips_for_canvas(mirror.faces(frame), lipstick)

    @routes.delete("/mirrors/<key>")
    def close(key: str) -> tuple[str, int]:
        mirrors.discard(key)
        return "", 204

    return routes
