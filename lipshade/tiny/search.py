"""Finding mouths: the face pass guesses, and the mouth pass closes in on each guess and confirms it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array
from ..face.finding.detect import whole_photo
from ..face.finding.tiles import tiles
from ..photos.photo import Photo
from .face_pass import SIZE, close_up, guesses_in
from .mouth_pass import Painting, Place, painting_at, pose_at
from .network import LookFile

MOST_GUESSES = 32
TILES_ACROSS = 2.6
STEPS, SETTLED = 4, 0.03
"""The most steps towards a face, and the move under which no more are taken."""
NO_FACE, SURE_FACE = 0.1, 0.98
"""The chances of a face under which no step is taken, and over which the steps must end."""
LEAST_LIPS, CLEAR_LIPS = 0.01, 0.025
"""Shares of the mouth's window. Lips in full view fill about 0.12 of it."""
LEAST_AREA = 0.003
"""Of lips in the face pass's close-up, over the face's height squared. In full view they have five times that."""
SAME_MOUTH = 0.25
"""In heights of the face."""


class Found(NamedTuple):
    place: Place
    painting: Painting


def mouths_in(photo: Photo, look: LookFile, lipstick: Array | None) -> Iterator[Found]:
    """Largest lips first. `look` is a mouth pass. Tiles are searched only if the whole photo shows none."""
    whole = whole_photo(photo)
    parts = tiles(photo.size, side) if (side := whole.side / TILES_ACROSS) > SIZE / 2 else []
    found: list[Place] = []
    # Tiles give many more chances of a false alarm, so what they find must be surer.
    for windows, least in ([whole], LEAST_AREA), (parts, 2 * LEAST_AREA):
        guesses = [guess for window in windows for guess in guesses_in(window, photo)]
        for guess in sorted(guesses, key=lambda guess: -guess.area)[:MOST_GUESSES]:
            if _is_among(found, guess.place):
                continue
            mouth = _confirmed(guess.place, photo, look, lipstick, least)
            if mouth and not _is_among(found, mouth.place):
                found.append(mouth.place)
                yield mouth
        if found:
            return


def _confirmed(guess: Place, photo: Photo, look: LookFile, lipstick: Array | None, least: float) -> Found | None:
    """A sure face with clear lips is enough. Lips that are partly hidden, or have no whole face, need both passes."""
    face = _closed_in(guess, photo, look)
    if face and (painting := painting_at(face, photo, look, lipstick)).lips > CLEAR_LIPS:
        return Found(face, painting)
    closer = (x for x in guesses_in(close_up(guess), photo) if _is_among([guess], x.place))
    if not (place := next((x.place for x in closer if x.area > least * x.place.face_height**2), None)):
        return None
    if face and _is_among([face], place):
        place = face._replace(mouth_x=place.mouth_x, mouth_y=place.mouth_y)
    painting = painting_at(place, photo, look, lipstick)
    # A little lip with no face around it is more often an eye.
    in_face = face or pose_at(place, photo, look).face > 2 * NO_FACE
    return Found(place, painting) if painting.lips > (LEAST_LIPS if in_face else 2 * CLEAR_LIPS) else None


def _closed_in(place: Place, photo: Photo, look: LookFile) -> Place | None:
    for step in range(STEPS):
        face, moved, closer = pose_at(place, photo, look)
        if face < NO_FACE or moved < SETTLED or step == STEPS - 1:
            break
        place = closer
    return place if face > SURE_FACE and moved < 3 * SETTLED else None


def _is_among(places: list[Place], place: Place) -> bool:
    return any(
        np.linalg.norm(place.mouth.centre - x.mouth.centre) < SAME_MOUTH * max(place.face_height, x.face_height)
        for x in places
    )
