"""What the page sends, and the pictures that it gets back."""

import json

import cv2
import flask

from .._util.arrays import Array, from_unit, to_unit
from ..face.face import Box, Face
from ..lipstick import Lipstick
from ..photos.spaces import SRGB, RgbSpace
from ..rendering.render import render

_MAX_JSON = 10_000_000


def upload() -> tuple[bytes, str]:
    """A file's bytes and name. It is sent as the whole body, since a form's files would be spooled to disk."""
    return flask.request.get_data(), flask.request.args.get("name", "the file")


def posted_json() -> bytes:
    flask.request.max_content_length = _MAX_JSON
    return flask.request.get_data()


def for_canvas(pixels: Array | None, space: RgbSpace = SRGB, box: Box | None = None) -> flask.Response:
    """H x W x 3 or 4 pixels as 8-bit sRGB with alpha, and the `box` that they fill. None gives an empty answer.

    They are not compressed: over loopback that takes longer than sending them.
    """
    if pixels is None:
        return flask.Response(status=204)
    rgba = cv2.cvtColor(space.srgb8(pixels[..., :3]), cv2.COLOR_RGB2RGBA)
    if pixels.shape[2] == 4:
        rgba[..., 3] = from_unit(to_unit(pixels[..., 3]))
    place = json.dumps((box or Box(0, 0, *pixels.shape[1::-1]))._asdict())
    return flask.Response(rgba.tobytes(), mimetype="application/octet-stream", headers={"X-Box": place})


def lips_for_canvas(faces: list[Face], lipstick: Lipstick) -> flask.Response:
    """Only the box around the painted mouths, since the page has the rest."""
    if not faces:
        return for_canvas(None)
    return for_canvas(render(faces, lipstick, crop=True), faces[0]._photo.space, Box.around(x.box for x in faces))
