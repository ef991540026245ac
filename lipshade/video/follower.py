"""One face, followed and steadied while it stays in view."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from lipshade_kernels.ops import lerp

from .._util.arrays import Array
from .._util.overlap import overlapped
from ..errors import LipsHiddenError
from ..face.correction import finished_with_output
from ..face.face import Face, draft_at
from ..face.finding.detect import landmarks_in, window_around
from ..face.finding.search import Sighting
from ..face.lips import matte
from ..face.lips.exposure import Head, read_head, reframed_head
from ..light import Light
from ..photos.photo import Photo
from .steadying import change_between, drift, share, steadied_landmarks, steadied_light, steadied_mouth

_READ_EVERY = 4  # frames; the networks for the light, the corrections and a still mouth's landmarks take turns


class Follower:
    """For each frame, call `followed` or else `found_again`, and then `face`."""

    def __init__(self, first: Sighting, fps: float) -> None:
        self._landmarks, self._head, self._fps, self._age = first.landmarks, first.head, fps, 0
        self._mouth: matte.MatteReading | None = None
        self._reading: matte.MatteReading | None = None
        """The last frame's, before it was averaged into `_mouth`."""
        self._crop: Array | None = None
        self._probe: tuple[Array, Array, Array] | None = None
        """This frame's latest look at the mouth: its affine, its crop, and the change from the last crop."""
        self._light: Light | None = None
        self._estimate: Light | None = None
        """The latest, which `_light` moves towards."""
        self._changes: Array | None = None

    def followed(self, photo: Photo) -> Sighting | None:
        """Looks where the face was, which spares the detector."""
        landmarks, still, fps, self._probe = self._landmarks, False, self._fps, None
        if self._mouth and self._crop is not None:
            # The picture tells a slow drift from noise far better than landmarks do, so averaging need not trail.
            shift = drift(self._crop, photo.view(self._mouth.affine, matte.SIZE))
            landmarks = landmarks + np.append(cv2.invertAffineTransform(self._mouth.affine)[:, :2] @ shift, 0)
            still = cv2.mean(self._look(photo, matte.mouth_affine(landmarks))[1])[0] < 0.01
        if not still or self._age % _READ_EVERY == 1:
            if (measured := landmarks_in(photo, window_around(landmarks))) is None:
                return None
            landmarks = steadied_landmarks(landmarks, measured, share(0.3, fps / (_READ_EVERY if still else 1)))

        def meanwhile() -> Head | None:
            self._look(photo, matte.mouth_affine(landmarks))  # ready for `face`
            return self._head_at(photo, landmarks)

        mouth, head = overlapped(lambda: self._mouth_at(photo, landmarks, still), meanwhile)
        return Sighting(landmarks, head, mouth) if head and mouth else None

    def _head_at(self, photo: Photo, landmarks: Array) -> Head | None:
        head = reframed_head(photo, landmarks, self._head)
        if self._age % _READ_EVERY:
            return head
        if (read := read_head(photo, landmarks)).plausibility < -1:
            return None
        weight = max(share(1.0, self._fps / _READ_EVERY), 1 / (2 + self._age / _READ_EVERY))
        return head.towards(read, weight)

    def _mouth_at(self, photo: Photo, landmarks: Array, still: bool) -> matte.MatteReading | None:
        if still and self._age % 2 and self._reading and self._probe and self._probe[2].max() < 0.2:
            # No part of the mouth has changed, so the matte's network rests for a frame.
            return self._reading._replace(affine=matte.mouth_affine(landmarks))
        return matte.read_mouth(photo, landmarks)

    def found_again(self, photo: Photo, found: Sighting) -> Sighting:
        """A search's sighting of this face, as in profile or behind a hand, with the exposure carried over."""
        return found._replace(head=reframed_head(photo, found.landmarks, self._head))

    def face(self, photo: Photo, found: Sighting) -> Face | None:
        """Moves on to `found`. None if its lips are hidden."""
        self._landmarks, self._head, self._age = found.landmarks, found.head, self._age + 1
        self._reading = found.mouth
        if not found.mouth:
            self._mouth = self._changes = self._probe = None
            return None
        (crop, change), self._probe = self._look(photo, found.mouth.affine), None
        weight = lerp(share(0.15, self._fps), 1, change)
        self._mouth, self._crop = steadied_mouth(self._mouth, found.mouth, weight) if self._mouth else found.mouth, crop
        moving = cv2.mean(change, (found.mouth.logits > 0).view(np.uint8))[0]
        # The lamps and the corrections are averaged over many frames, so neither is read from each.
        afresh = moving > 0.25 or self._age % _READ_EVERY == 2
        try:
            draft = draft_at(photo, found._replace(mouth=self._mouth), partial(self._steadied_light, afresh))
        except LipsHiddenError:
            return None
        if self._changes is None or afresh:
            face, output = finished_with_output(draft)
            weight = lerp(share(0.2, self._fps / _READ_EVERY), 0.8, moving)
            self._changes = output if self._changes is None else lerp(self._changes, output, weight)
        else:
            face = draft.finished()
        return face._with_changes(self._changes)

    def _look(self, photo: Photo, affine: Array) -> tuple[Array, Array]:
        """The mouth's crop, and its change from the last frame's. The same look is not taken twice in a row."""
        if not self._probe or not np.array_equal(self._probe[0], affine):
            crop = photo.view(affine, matte.SIZE)
            change = np.ones(crop.shape[:2], np.float32) if self._crop is None else change_between(self._crop, crop)
            self._probe = affine, crop, change
        return self._probe[1:]

    def _steadied_light(self, afresh: bool, estimate: Callable[[], Light]) -> Light:
        if afresh or not self._estimate:
            self._estimate = estimate()
        before, now = self._light, self._estimate
        self._light = steadied_light(before, now, share(0.3, self._fps), self._head.illuminant) if before else now
        return self._light
