"""Finding faces however they are turned and however small, and telling whether their lips show."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Array
from ..._util.overlap import overlapped
from ..._util.workers import cores, open_workers
from ...errors import LipshadeError, LipsHiddenError, NoFaceError
from ...photos.photo import Photo, transform
from ..lips.exposure import Head, read_head
from ..lips.matte import SIZE, MatteReading, read_mouth, read_profile
from ..lips.relief import head_axes
from ..topology import LIP_CURVES, face_height
from .detect import Detection, Window, detect_faces, landmarks_in, landmarks_of, whole_photo, window_around, window_of
from .finder import closer_look
from .lone_head import lone_head
from .lone_mouth import lone_mouths
from .models import Reach
from .tiles import tiles

_SMALLEST_FACE = 16  # pixels
_SMALLEST_TILE = 192
_MOST_THREADS = 4  # each holds its own copy of the detectors
_CONVINCING = 9.5  # a merit; studio portraits score above 12
_PLAUSIBLE, _EVIDENT = 2, 4  # logits of the exposure network's; whole faces mostly score above 6
_UNMISTAKABLE = 6  # a logit of the finder's; no picture without a mouth has scored near it
_FRONTAL = 0.8  # the cosine of a head's turn from the camera
_WHOLE = 0.85  # the share of a face's landmarks that must lie in the photo
_TURNS = (np.pi / 2, -np.pi / 2, np.pi)
_REACHES: tuple[Reach, ...] = ("near", "far")
_Look = tuple[Window, Reach]


class Sighting(NamedTuple):
    landmarks: Array
    head: Head
    mouth: MatteReading | None
    """None if the lips are hidden."""

    @property
    def merit(self) -> float:
        """How like a face this is, and how sure the matte is of its lips; both are logits."""
        return min(self.head.plausibility, 6) + (self.mouth.confidence if self.mouth else 2)

    def resized(self, scale: Array) -> "Sighting":
        """For the photo with its width and height multiplied by `scale`."""

        def moved(affine: Array) -> Array:
            return np.column_stack([affine[:, :2] / scale, transform(0.5 / scale - 0.5, affine)])

        landmarks = (self.landmarks + 0.5) * [*scale, scale[0]] - 0.5
        mouth = self.mouth and self.mouth._replace(affine=moved(self.mouth.affine))
        return Sighting(landmarks, self.head._replace(affine=moved(self.head.affine)), mouth)

    def covers(self, point: Array, reach: float = 0.5) -> bool:
        return bool(np.linalg.norm(self.landmarks[:, :2].mean(0) - point) < reach * face_height(self.landmarks))


def sight(photo: Photo, landmarks: Array) -> Sighting:
    mouth, head = overlapped(lambda: read_mouth(photo, landmarks), lambda: read_head(photo, landmarks))
    return Sighting(landmarks, head, mouth)


def largest_face(photo: Photo, thorough: bool = True, hidden_too: bool = False) -> Sighting:
    """Looks the usual way first and, if `thorough`, further while nothing is found or what is found is in doubt.

    `hidden_too` is for following a face in a video: it gives a whole face, even if its lips are hidden.
    """
    best = _first_face(photo, thorough)
    if best and (hidden_too or (best.mouth and (not thorough or _is_sound(photo, best)))):
        return best
    if hidden_too or not thorough:
        raise refusal(photo, best is not None)
    # A print on a shirt, or a face whose lips are hidden, may stand beside a face that can be painted.
    faces = [best] if best else []
    if best and not best.mouth:
        faces = _all_faces(photo, faces)
    elif best and best.head.plausibility < 0:
        faces = [x for x in _all_faces(photo, faces) if x.mouth and x.merit > _CONVINCING] or faces
    return _largest_first(photo, _with_lips(photo, faces), best is not None)[0]


def every_face(photo: Photo, whole_only: bool = False) -> list[Sighting]:
    """Those whose lips show, largest first. `whole_only` spares the search for mouths without a face."""
    faces = _all_faces(photo, [])
    visible = [face for face in faces if face.mouth] if whole_only else _with_lips(photo, faces)
    return _largest_first(photo, visible, bool(faces))


def _first_face(photo: Photo, thorough: bool) -> Sighting | None:
    best: Sighting | None = None
    further = (_turned(photo), _tiles(photo, 0.0), _turned_tiles(photo)) if thorough else ()
    for look in chain(_upright(photo), *further):
        if best and look[0].side < max(photo.size):
            break
        for detection in detect_faces(photo, *look):
            # A doubtful face gets a second look, in case it is upside down; nobody else is painted instead.
            if best and not best.covers(detection.window.centre, 0.8):
                continue
            if (found := _examine(photo, detection, look)) and (not best or found.merit > best.merit + 1):
                best = found
            if best and (not thorough or (best.mouth and best.merit > _CONVINCING)):
                return best
    return best


def _all_faces(photo: Photo, known: list[Sighting]) -> list[Sighting]:
    faces = list(known)
    for looks in (chain(_upright(photo), _tiles(photo, 0.0), _turned(photo)), _turned_tiles(photo)):
        for look, detection in _detected(photo, looks):
            if any(face.covers(detection.window.centre) for face in faces):
                continue
            found = _examine(photo, detection, look)
            if found and not any(face.covers(found.landmarks[:, :2].mean(0)) for face in faces):
                faces.append(found)
        if faces:
            break
    return faces


def _detected(photo: Photo, looks: Iterable[_Look]) -> Iterator[tuple[_Look, Detection]]:
    """In the order of `looks`. The detectors let go of the interpreter, so they run on other threads meanwhile."""
    looks, started = list(looks), {}
    with open_workers(None, min(cores(), _MOST_THREADS)) as pool:
        with suppress(RuntimeError):  # a pool takes no work once the main thread has ended
            started = {n: pool.submit(detect_faces, photo, *look) for n, look in enumerate(looks)}
        for n, look in enumerate(looks):
            for detection in started[n].result() if started else detect_faces(photo, *look):
                yield look, detection


def _with_lips(photo: Photo, faces: list[Sighting]) -> list[Sighting]:
    """Unless every face with lips is sound, mouths that the finder sees are added, or put in place."""
    sound: list[Sighting] = []
    doubtful: list[Sighting] = []
    for face in (face for face in faces if face.mouth):
        (sound if _is_sound(photo, face) else doubtful).append(face)
    hidden = [face for face in faces if not face.mouth and _is_evident(photo, face)]
    alone = []
    for landmarks, reading, score in lone_mouths(photo) if doubtful or not sound else ():
        centre, height = landmarks[LIP_CURVES, :2].mean((0, 1)), face_height(landmarks)
        # Where a face's lips are hidden, a likely mouth is a gap between fingers. But nostrils can pass for its eyes.
        taken = sound if score > _UNMISTAKABLE else sound + hidden
        if not any(face.covers(centre, 0.8) and face_height(face.landmarks) > height / 2 for face in taken):
            alone.append(Sighting(landmarks, lone_head(photo, landmarks, reading, score), reading))
    doubtful = [face for face in doubtful if not any(x.covers(face.landmarks[:, :2].mean(0), 0.8) for x in alone)]
    doubtful = [face for face in doubtful if _may_stand(photo, face)]
    return sound + alone + doubtful


def _largest_first(photo: Photo, visible: list[Sighting], saw_face: bool) -> list[Sighting]:
    if not visible:
        raise refusal(photo, saw_face)
    return sorted(visible, key=lambda face: -face_height(face.landmarks))


def _share_within(photo: Photo, points: Array, margin: float = 0) -> float:
    x, y, (width, height) = points[..., 0], points[..., 1], photo.size
    return np.count_nonzero((np.minimum(x, y) >= margin) & (x < width - margin) & (y < height - margin)) / x.size


def _is_whole(photo: Photo, face: Sighting) -> bool:
    """The landmark model squeezes half a face into the frame, so the lips must be clear of its edge too."""
    clear = _share_within(photo, face.landmarks[LIP_CURVES], 0.04 * face_height(face.landmarks)) == 1
    return clear and _share_within(photo, face.landmarks) > _WHOLE


def _is_evident(photo: Photo, face: Sighting) -> bool:
    return face.head.plausibility > _EVIDENT and _is_whole(photo, face)


def _is_sound(photo: Photo, face: Sighting) -> bool:
    """Whether to trust its landmarks. On part of a face they can slip, and put the mouth on a nostril."""
    if face.head.plausibility <= _PLAUSIBLE or _share_within(photo, face.landmarks) <= _WHOLE:
        return False
    return _is_evident(photo, face) or _finder_agrees(photo, face)


def _may_stand(photo: Photo, face: Sighting) -> bool:
    """Whether the finder allows a doubtful face its mouth. It knows no profiles, so there the matte decides."""
    if not face.mouth or not _is_whole(photo, face):
        return _finder_agrees(photo, face)
    guess = closer_look(photo, window_of(face.mouth.affine, SIZE))
    turned = head_axes(face.landmarks)[2, 2] < _FRONTAL
    return bool((turned and face.mouth.confidence > 3) or (guess and guess.score > 0))


def _finder_agrees(photo: Photo, face: Sighting) -> bool:
    """That there is a mouth of that size just there."""
    if not face.mouth or not (guess := closer_look(photo, window := window_of(face.mouth.affine, SIZE))):
        return False
    away = np.linalg.norm(guess.window.centre - window.centre) / window.side
    return bool(guess.score > 0 and away < 0.12 and abs(np.log(guess.window.side / window.side)) < 0.25)


def refusal(photo: Photo, saw_face: bool) -> LipshadeError:
    name = repr(photo.path.name) if photo.path else "the photo"
    if saw_face:
        return LipsHiddenError(f"the lips in {name} are hidden or out of frame; use a photo that shows them")
    return NoFaceError(f"no face found in {name}; use a photo that shows a face, or a mouth from close by")


def _upright(photo: Photo) -> list[_Look]:
    whole = whole_photo(photo)
    return [(whole, "near"), (whole, "far"), (whole._replace(side=1.7 * whole.side), "near")]


def _turned(photo: Photo) -> Iterator[_Look]:
    return ((whole_photo(photo, roll), reach) for reach in _REACHES for roll in _TURNS)


def _tiles(photo: Photo, roll: float, shares: tuple[float, ...] = (0.4, 0.15)) -> Iterator[_Look]:
    """The far detector sees faces down to about a sixteenth of its window. It gains nothing from an enlarged one."""
    for side in (share * max(photo.size) for share in shares):
        if side > _SMALLEST_TILE:
            yield from ((window, "far") for window in tiles(photo.size, side, roll))


def _turned_tiles(photo: Photo) -> Iterator[_Look]:
    return (look for roll in _TURNS for look in _tiles(photo, roll, (0.4,)))


def _examine(photo: Photo, detection: Detection, look: _Look) -> Sighting | None:
    """None unless the detector, the landmark model and the exposure network all take it for a face."""
    usual = look[1] == "near" and look[0].roll == 0
    if detection.window.side < 1.5 * _SMALLEST_FACE or (detection.score < 0.5 and not usual):
        return None
    if (landmarks := landmarks_of(photo, detection)) is None:
        return None
    if not detection.side_on and (not usual or detection.score < 0.8 or abs(detection.window.roll) > 0.5):
        # These boxes are looser, and the landmarks are better for a second pass.
        closer = landmarks_in(photo, window_around(landmarks))
        landmarks = landmarks if closer is None else closer
    head, mouth = (read_head(photo, landmarks), None) if detection.side_on else sight(photo, landmarks)[1:]
    if head.plausibility < (-1 if usual else 1):
        return None
    if detection.side_on or (not mouth and head_axes(landmarks)[2, 2] < _FRONTAL):
        landmarks, mouth = read_profile(photo, landmarks, detection.mouth)
    found = Sighting(landmarks, head, mouth)
    # An eye above a wrinkle can pass for a face with a mouth, though the detector and the matte are both unsure of it.
    if mouth and detection.score < 0.7 and mouth.confidence < 5 and not _may_stand(photo, found):
        return None
    # With no lips to confirm it, a weak likeness is no face: a ball with two highlights has one.
    return found if mouth or detection.score > 0.7 or head.plausibility > 3 else None
