"""Requests about a photo: to open it, to show it painted, and to download the result."""

import io
from typing import Any

import flask
import numpy as np

from lipshade_kernels.ops import lerp

from .._util import versioned
from .._util.arrays import Array, floats, from_unit, to_unit
from ..errors import SettingError
from ..face.face import Box, Face
from ..lipstick import Lipstick
from ..photos.folders import portrait
from ..photos.read import decode_photo
from ..photos.saving import save
from ..rendering.render import render
from .exchange import for_canvas, lips_for_canvas, posted_json, upload
from .shelf import Shelf
from .subject import Subject
from .view import matte_in

_KEPT = 4
_MATTE_TINT, _MATTE_STRENGTH = floats([0, 0.85, 0.9]), 0.55  # a colour that no lip has, with the lip showing through


def photo_routes() -> flask.Blueprint:
    routes = flask.Blueprint("photos", __name__)
    subjects: Shelf[Subject] = Shelf(_KEPT, "the studio no longer holds this photo; choose it again")

    def look(key: str, view: str) -> tuple[list[Face], Lipstick]:
        """The body is a lipstick's JSON. One more key, `faces`, may say who wears it; by default the first face."""
        subject, fields = subjects[key], versioned.parse(posted_json(), "lipstick")
        wearers = subject.wearers(fields.pop("faces", {"0": []}) if isinstance(fields, dict) else None)
        lipstick = Lipstick.from_dict(fields)
        return subject.view(view).faces(wearers), lipstick

    def full_look(key: str) -> tuple[list[Face], Lipstick]:
        faces, lipstick = look(key, "full")
        if not faces:
            raise SettingError("the whole matte is erased; brush some back, or undo the strokes")
        return faces, lipstick

    @routes.get("/example")
    def example() -> flask.Response:
        return flask.Response(portrait().read_bytes(), mimetype="image/jpeg")

    @routes.post("/photos")
    def add() -> dict[str, Any]:
        key, subject = subjects.add(lambda: Subject(decode_photo(*upload())))
        return {"key": key, **subject.described()}

    @routes.get("/photos/<key>")
    def everyone(key: str) -> dict[str, Any]:
        (subject := subjects[key]).find_others()
        return subject.described()

    @routes.get("/photos/<key>/views/<view>")
    def bare(key: str, view: str) -> flask.Response:
        photo = subjects[key].view(view).photo
        return for_canvas(photo.pixels, photo.space)

    @routes.post("/photos/<key>/views/<view>/lips")
    def painted_lips(key: str, view: str) -> flask.Response:
        faces, lipstick = look(key, view)
        return lips_for_canvas(faces, lipstick)

    @routes.post("/photos/<key>/views/<view>/matte")
    def tinted_lips(key: str, view: str) -> flask.Response:
        if not (faces := look(key, view)[0]):
            return for_canvas(None)
        box, photo = Box.around(face.box for face in faces), faces[0]._photo
        bare = to_unit(photo.space.srgb8(photo.pixels[box.slices][..., :3]))
        return for_canvas(lerp(bare, _MATTE_TINT, _MATTE_STRENGTH * matte_in(box, faces)[..., None]), box=box)

    @routes.post("/photos/<key>/result")
    def result(key: str) -> flask.Response:
        faces, lipstick = full_look(key)
        picture = render(faces, lipstick)
        return _file(picture, faces[0], "jpeg" if picture.shape[2] == 3 and picture.dtype == np.uint8 else "png")

    @routes.post("/photos/<key>/layer")
    def layer(key: str) -> flask.Response:
        faces, lipstick = full_look(key)
        return _file(render(faces, lipstick, layer=True), faces[0], "png")

    @routes.post("/photos/<key>/matte")
    def matte(key: str) -> flask.Response:
        faces = full_look(key)[0]
        grey = from_unit(matte_in(Box(0, 0, *faces[0]._photo.size), faces))
        return _file(grey[..., None].repeat(3, 2), None, "png")

    return routes


def _file(pixels: Array, like: Face | None, format: str) -> flask.Response:
    save(pixels, file := io.BytesIO(), like, format=format)
    return flask.Response(file.getvalue(), mimetype=f"image/{format}")
