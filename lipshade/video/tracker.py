"""The chosen people's faces, from frame to frame."""

from contextlib import suppress

import cv2
import numpy as np

from .._util.arrays import Array
from .._util.colors import is_number
from ..errors import LipsHiddenError, NoFaceError, SettingError
from ..face.choice import Choice, ranks_of
from ..face.face import Face
from ..face.finding import search
from ..face.finding.detect import detect_faces, landmarks_in, window_around
from ..face.finding.search import Sighting
from ..photos.photo import Photo, skipped
from ..photos.read import Source, read_photo
from .cast import Cast, Person
from .follower import Follower

# In 8-bit levels of a thumbnail: its mean change from one frame to the next, and its median change over any time.
_CUT, _NEW_SCENE = 28, 20
# Seconds between looks for newcomers, and between searches for turned and tiny faces, which take tens of frames' time.
_GLANCE_EVERY, _SEARCH_EVERY = 0.5, 3.0


class Tracker:
    """Stays with the person whose face is largest at first, also if they leave and return. For one thread at a time.

    `faces` may instead be "all", or ranks by size such as "1,3" or [1, 3]. Those who come later take the next ranks.
    """

    def __init__(self, fps: float = 30, faces: Choice = "largest") -> None:
        if not is_number(fps) or not 0 < fps <= 10_000:
            raise SettingError(f"fps must be a number of frames a second, such as 30, not {fps!r}")
        self.fps, self._ranks = float(fps), ranks_of(faces)
        self._cast = Cast()
        self._followers: dict[Person, Follower] = {}
        self._thumbnail: Array | None = None
        self._scene: Array | None = None
        """The thumbnail in which somebody was last seen, until the scene changes."""
        self._size, self._frames, self._next_search, self._was_missing = (0, 0), 0, 0, True

    def update(self, frame: Source | Photo) -> Face | None:
        """The steadied face in the next frame, or None if its lips do not show. Of several, the first in rank."""
        return next(iter(self.update_all(frame)), None)

    def update_all(self, frame: Source | Photo) -> list[Face]:
        """Like `update`, but gives every chosen face whose lips show, in order of rank."""
        photo, cast = read_photo(frame), self._cast
        if cut := self._is_cut(photo):
            self._followers, self._next_search, self._was_missing = {}, 0, True
        cast.next_frame(self._frames / self.fps, cut, new_scene=self._scene is None)
        seen = {
            person: found
            for person, follower in self._followers.items()
            if (found := follower.followed(photo)) and cast.still_is(person, photo, found.landmarks)
        }
        for person, found in self._searched(photo, list(seen.values())).items():
            follower = self._followers.get(person)
            seen[person] = follower.found_again(photo, found) if follower else found
        cast.review()
        self._frames, self._was_missing = self._frames + 1, self._is_missing_somebody()
        if self._ranks and not self._was_missing:
            self._next_search = 0  # so that the next loss is met at once
        if cast.present:
            self._scene = self._thumbnail
        chosen = sorted(filter(self._is_chosen, seen), key=lambda person: person.rank or 0)
        self._followers = {x: self._followers.get(x) or Follower(seen[x], self.fps) for x in chosen}
        return [face for person in chosen if (face := self._followers[person].face(photo, seen[person]))]

    def _is_chosen(self, person: Person) -> bool:
        return person.rank is not None and (self._ranks is None or person.rank in self._ranks)

    def _is_missing_somebody(self) -> bool:
        present = {person.rank for person in self._cast.present if person.rank}
        return not present if self._ranks is None else not self._ranks <= present

    def _is_cut(self, photo: Photo) -> bool:
        step = 1 + max(photo.size) // 64
        now = cv2.blur(photo.space.srgb8(np.ascontiguousarray(skipped(photo.pixels, step)[..., :3])), (3, 3))
        before, scene = (self._thumbnail, self._scene) if photo.size == self._size else (None, None)
        if scene is None or np.count_nonzero(cv2.absdiff(now, scene) > _NEW_SCENE) > now.size / 2:
            self._scene = None
        self._thumbnail, self._size = now, photo.size
        return before is None or cv2.norm(now, before, cv2.NORM_L1) > _CUT * now.size

    def _searched(self, photo: Photo, followed: list[Sighting]) -> dict[Person, Sighting]:
        """The people besides those who were followed, if it is time to look for them."""
        cast, faces = self._cast, list(followed)
        missing = len(followed) < len(self._followers) or self._is_missing_somebody()
        if not missing and self._frames % self._frames_in(_GLANCE_EVERY):
            return {}
        thorough = self._frames >= self._next_search and (self._ranks is None or self._was_missing)
        if thorough and self._ranks == ranks_of("largest") and not followed:
            with suppress(NoFaceError):
                faces.append(search.largest_face(photo, hidden_too=True))
        elif thorough:
            faces += _others(photo, faces)
        self._glance(photo, faces, missing, patient=not thorough)
        found = cast.identify(photo, faces[len(followed) :])
        if thorough:
            self._next_search = self._frames + self._frames_in(_SEARCH_EVERY)
            if (
                self._ranks == ranks_of("largest") and faces and self._is_missing_somebody()
            ):  # the largest was a bystander, or a print
                found |= cast.identify(photo, _others(photo, faces))
        return found

    def _glance(self, photo: Photo, faces: list[Sighting], missing: bool, patient: bool) -> None:
        """Adds the upright faces that are not among `faces`, apart from bystanders who stay where they were."""
        bystanders = [x for x in self._cast.people if patient and (x.rank or not missing) and not self._is_chosen(x)]
        lost = missing and not self._was_missing and self._frames % self._frames_in(_GLANCE_EVERY)
        looks = search._upright(photo)
        if not missing:  # the detectors for near and far faces take turns
            looks = [looks[self._frames // self._frames_in(_GLANCE_EVERY) % 2]]
        for look in looks:
            for detection in detect_faces(photo, *look):
                centre = detection.window.centre
                if _is_among(faces, centre) or self._cast.stays(centre, 0.25 if missing else 3.0, bystanders):
                    continue
                found = search._examine(photo, detection, look)
                if found and not _is_among(faces, _centre(found)):
                    faces.append(found)
            if lost and all(any(x.gap(_centre(face)) < 0.3 for face in faces) for x in self._followers):
                return  # only behind a hand, or in profile

    def _frames_in(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)


def _others(photo: Photo, faces: list[Sighting]) -> list[Sighting]:
    """Those besides `faces` whose lips show, however turned or tiny."""
    try:
        others = [face for face in search.every_face(photo, whole_only=True) if not _is_among(faces, _centre(face))]
    except (LipsHiddenError, NoFaceError):
        return []
    # A mouth without a face cannot be followed, and would be painted for one frame only.
    return [face for face in others if landmarks_in(photo, window_around(face.landmarks)) is not None]


def _is_among(faces: list[Sighting], point: Array) -> bool:
    return any(face.covers(point) for face in faces)


def _centre(face: Sighting) -> Array:
    return face.landmarks[:, :2].mean(0)
