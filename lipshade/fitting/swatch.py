"""The lipstick in a picture of a swatch, or in a pack shot of a bullet."""

from dataclasses import replace

import cv2
import numpy as np

from lipshade_kernels import color

from .._util.arrays import Array, to_unit
from .._util.colors import parse_color, unit_rgb
from .._util.difference import delta_e
from ..errors import NoFaceError
from ..face.lips.split import LIT_QUANTILE
from ..lipstick import Lipstick
from ..photos.photo import Photo
from ..swatches.translucency import SOLID_AT
from .backdrop import Cutout, cut_out
from .bullet import Bullet, find_bullets, things_in
from .collage import products_among
from .finish import read_finish

_DISTINCT = 12  # ΔE76 of a swatch from its backdrop
_SURE = 0.75  # of a bullet's score
_STREAKS = {"gloss": 0.2, "cream": 0.115, "satin": 0.08, "matte": 0.0}
"""The least light that a bullet's highlight adds, in each finish. Chosen on traced and photographed lipsticks."""
_VIVID = 15  # chroma, above which a second colour could be the lipstick
_SAME_SHADE = 5  # ΔE00, about as far as a bullet's colour is read from the truth
_LEAST_PART = 0.1  # of a swatch; a smaller one may be a thin end of the smear
_REMEDY = "crop it to one lipstick or one smear"


def fit_swatch(photo: Photo, surely_a_bullet: bool = False) -> Lipstick | None:
    """None if the picture is neither. It is taken to be in white light, which its lit part receives in full.

    `surely_a_bullet` is for a picture that may show a person, and accepts nothing else.
    A picture of several shades, or a collage with no clear product, is refused.
    """
    if (cutout := cut_out(photo)) is None:
        return None
    bullets = products_among(likely := find_bullets(cutout), cutout)
    if bullets and (not surely_a_bullet or _is_no_head(bullets[0], cutout.lab)):
        _check_one_shade(cutout.picture, [bullet.mask for bullet in bullets])
        return replace(_bullets_finish(cutout.picture, bullets[0]), color=_lit_color(cutout.picture, bullets[0].mask))
    if surely_a_bullet:
        return None
    things, count = things_in(cutout)
    if (mask := _swatch_mask(cutout)) is None or _is_a_case(mask, cutout.lab):
        if likely and count > 1:
            raise NoFaceError(f"the picture is a collage in which no one lipstick stands out; {_REMEDY}")
        return None
    parts = [part for n in range(count) if (part := mask & (things == n + 1)).sum() >= _LEAST_PART * mask.sum()]
    _check_one_shade(cutout.picture, parts)
    found = replace(read_finish(cutout.picture, mask), color=_lit_color(cutout.picture, mask))
    if cutout.backdrop is None and (alpha := float(np.median(cutout.contrast[mask])) / 100) < 0.95:
        clear = alpha < 0.35 and np.hypot(*np.median(cutout.lab[mask, 1:], axis=0)) < 6
        return None if clear else replace(found, opacity=round(alpha * SOLID_AT, 2))
    return found


def _check_one_shade(picture: Array, masks: list[Array]) -> None:
    """Refuses unless all these H x W parts of the picture have the colour of the first."""
    colors = [_lit_color(picture, mask) for mask in masks]
    for other in colors[1:]:
        if delta_e(unit_rgb(colors[0]), unit_rgb(other)) > _SAME_SHADE:
            raise NoFaceError(f"the picture shows several shades, such as {colors[0]} and {other}; {_REMEDY}")


def _is_no_head(bullet: Bullet, lab: Array) -> bool:
    """A forehead over a mask has a bullet's shape, but is yellower than all but the nudest shades."""
    a, b = np.median(lab[bullet.mask, 1:], axis=0)
    return bool(bullet.score > _SURE and a > 20 and b < 0.85 * a)


def _core(mask: Array) -> Array:
    return cv2.erode(np.uint8(mask), None, iterations=2) > 0


def _lit_color(picture: Array, mask: Array) -> str:
    colours = picture[core if (core := _core(mask)).sum() >= 16 else mask]
    order = np.argsort(colours.sum(1, dtype=int))
    lit = colours[order[int((LIT_QUANTILE - 0.15) * len(order)) : int((LIT_QUANTILE + 0.1) * len(order))]]
    return parse_color(np.median(to_unit(lit), axis=0))


def _bullets_finish(picture: Array, bullet: Bullet) -> Lipstick:
    """From the brightness of its streak of light. The finish network knows lips and smears, and misreads a bullet."""
    along = np.tensordot(bullet.axis[::-1], np.indices(bullet.mask.shape), 1)
    wax = _core(bullet.mask) & (along > np.quantile(along[bullet.mask], 0.3))  # clear of the sleeve's glints
    if not wax.any():
        return Lipstick("black", opacity=1)
    white = color.decode(to_unit(picture.min(2)))  # a highlight adds to all channels, and shows most in the darkest
    reach = max(3, int(bullet.mask.sum() ** 0.5 / 3)) | 1
    even = np.where(wax, white, np.median(white[wax]))
    streak = np.quantile(cv2.morphologyEx(even, cv2.MORPH_TOPHAT, np.ones((reach, reach), np.uint8))[wax], 0.99)
    return Lipstick("black", next(name for name, least in _STREAKS.items() if streak >= least), opacity=1)


def _swatch_mask(cutout: Cutout) -> Array | None:
    """H x W, if all that is in front of the backdrop is one shade."""
    lab, contrast, backdrop = cutout[1:]
    if backdrop is None:  # a sheer smear is translucent all over, and a solid one may have a translucent shadow
        solid = (contrast > 90).sum() > 0.5 * (contrast > 20).sum()
        mask = contrast > (90 if solid else 20)
    else:
        mask = contrast > _DISTINCT
        if np.hypot(*backdrop[1:]) >= 10 and mask.mean() < 0.2:  # a chip of colour that fills the picture
            mask[:] = True
    core = _core(mask)
    if core.sum() < max(0.02 * core.size, 16):
        return None
    colour = np.median(lab[core], axis=0)
    chroma = np.hypot(*colour[1:])
    others = np.linalg.norm((lab[core] - colour) * [0.4, 1, 1], axis=1) > 6 + 0.15 * chroma
    # A black case with a little lipstick showing is no black lipstick.
    outshone = (np.hypot(*lab[core, 1:].T) > chroma + _VIVID).mean() > 0.02 and chroma < _VIVID
    return None if others.mean() > 0.3 or outshone else mask


def _is_a_case(mask: Array, lab: Array) -> bool:
    """Whether its largest part is long, straight-sided and shaded, as a closed tube is and a bar of colour is not."""
    outline = max(cv2.findContours(np.uint8(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    short, long = sorted(cv2.minAreaRect(outline)[1])
    hull = cv2.convexHull(outline)
    lightness = lab[_core(cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull, 1)), 0]
    boxy = long > 2 * short and cv2.contourArea(hull) > 0.93 * long * short
    return bool(boxy and len(lightness) and np.ptp(np.quantile(lightness, [0.03, 0.97])) > 10)
