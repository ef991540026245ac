"""Which of a picture's likely bullets is the product, where it also shows smears, insets, lettering or other products.

The limits were chosen on shops' pictures, where an inset mouth or the end of a smear often has a bullet's outline.
"""

import cv2
import numpy as np

from .backdrop import Cutout
from .bullet import Bullet, things_in

_MANY = 3  # things, or likely bullets; a lipstick and its cap are two
_CLEAR = 8  # ΔE76 from the backdrop, within which nothing is there
_LEAST_FREE, _FREE = 0.4, 0.75  # of the ring around a tip; a cap or a shadow may touch one side
_LIKELY, _SURE = 0.55, 0.8  # of a bullet's score
_SMALL = 0.025  # of the picture; in a collage, mouths and smears are larger than bullets
_ROUND = 0.85  # of its enclosing circle; a bullet has corners at its base
_ALIKE = 2  # the most by which the areas of bullets in a row differ


def products_among(bullets: list[Bullet], cutout: Cutout) -> list[Bullet]:
    """The best one that is credible in this picture, and then any that could as well be meant."""
    crowded = len(bullets) >= _MANY or things_in(cutout, reach=1)[1] >= _MANY
    credible = [x for x in bullets if _is_credible(x, cutout, crowded)]
    return credible[:1] + [x for x in credible[1:] if x.score >= _SURE or _stand_in_a_row(credible[0], x)]


def _is_credible(bullet: Bullet, cutout: Cutout, crowded: bool) -> bool:
    free = _free_share(bullet, cutout)
    if not crowded:
        return free >= _LEAST_FREE
    least = _LIKELY if bullet.mask.mean() <= _SMALL else _SURE
    return free >= _FREE and bullet.score >= least and not _is_a_badge(bullet)


def _is_a_badge(bullet: Bullet) -> bool:
    radius = cv2.minEnclosingCircle(cv2.findNonZero(np.uint8(bullet.mask)))[1]
    return bool(bullet.mask.sum() > _ROUND * np.pi * radius**2)


def _free_share(bullet: Bullet, cutout: Cutout) -> float:
    """How much of a ring around its upper half is backdrop. Around an inset mouth it is skin."""
    near, far = (cv2.dilate(np.uint8(bullet.mask), None, iterations=reach) > 0 for reach in (3, 6))
    along = np.tensordot(bullet.axis[::-1], np.indices(bullet.mask.shape), 1)
    ring = cutout.contrast[far & ~near & (along > np.median(along[bullet.mask]))]
    return float((ring < (_CLEAR if cutout.backdrop is not None else 50)).mean()) if len(ring) else 0.0


def _stand_in_a_row(a: Bullet, b: Bullet) -> bool:
    return bool(1 / _ALIKE < a.mask.sum() / b.mask.sum() < _ALIKE and a.axis @ b.axis > 0.7)
