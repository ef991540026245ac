"""How a real lipstick sits on these lips: where it thins out, and how its colour varies from spot to spot.

Lengths are in the matte's units, of which a mouth is about 85 wide. A network steers these fields, but each is built
from the photo at its full resolution, so a sharp photo gets a sharp lipstick.
"""

from typing import NamedTuple

from lipshade_kernels import ops
from lipshade_kernels.ops import Array, lerp, smoothstep
from lipshade_kernels.records import Surface

_EDGE, _CRISPEST_EDGE = 1.9, 0.7  # half the width over which a lipstick thins out; the second where pores show
_BLUR_TO_FEATHER = 2.2  # a smooth step of this half-width is as steep as a Gaussian's edge
_INNER_REACH, _SOFT_FROM = 1.4, 0.6
_CORNER_THINNING = 0.4
_LARGEST_TURN = 0.3  # radians


class Cues(NamedTuple):
    """What the photo shows at each of a face's pixels."""

    depth: Array
    """How far inside the lips' edge."""
    redness: Array
    """From -1 for the colour of the skin to 1 for that of the lips."""
    blur: Array
    """The photo's, as a Gaussian's sigma."""
    fine: Array
    """The log contrast of creases and grain."""
    turn: Array
    """The bare lip's hue against its mean, in radians."""
    saturation: Array
    """The log of its saturation over its mean."""
    corner: Array
    """1 in the corners of the mouth."""
    given: Array
    """1 if the matte is the user's own, whose edge is then kept as it is."""


class Wear(NamedTuple):
    """The corrector's say in each field, in -1..1. All zeros give the analytic method."""

    shift: Array = 0.0
    feather: Array = 0.0
    lead: Array = 0.0
    """How far the edge follows `Cues.redness`."""
    thinning: Array = 0.0
    bleed: Array = 0.0
    fine: Array = 0.0
    turn: Array = 0.0
    own_turn: Array = 0.0
    saturation: Array = 0.0
    own_saturation: Array = 0.0
    coarseness: Array = 0.0


def reach_of(blur: Array) -> Array:
    """How far past the lips' edge any colour may bleed."""
    return 1.2 + 3.6 * smoothstep(-0.3, 1.2, blur)


def as_worn(surface: Surface, cues: Cues, wear: Wear) -> Surface:
    """`surface` has an even film that fills the matte. The numbers here bound all that `wear` can do to it."""
    inside = cues.depth - 0.2 + 1.6 * wear.shift + 0.7 * (1 + wear.lead) * cues.redness
    blurred = _BLUR_TO_FEATHER * cues.blur
    thinned = lerp(_CRISPEST_EDGE, _EDGE, smoothstep(0.1, 0.55, cues.blur)) * ops.exp(0.8 * wear.feather)
    feather = ops.sqrt(thinned * thinned + blurred * blurred)
    spread = feather + 1.2 * ops.minimum(cues.blur, 0.7) * (1 + wear.bleed)
    thinning = ops.clip(_CORNER_THINNING * cues.corner + 0.5 * wear.thinning, 0.0, 0.9)
    # Towards the teeth the film ends sooner than on the skin, though no more sharply than a blurred photo allows.
    softer = (1 - surface.rim) * 1.2 * ops.maximum(cues.blur - _SOFT_FROM, 0.0)
    reach = lerp(_INNER_REACH, reach_of(cues.blur), surface.rim) + softer
    film = (1 - thinning) * smoothstep(0.0, 1.0, (cues.depth + reach) / (1.2 + 2 * softer))
    cover, bleed = (lerp(film * smoothstep(-x, x, inside), surface.matte, cues.given) for x in (feather, spread))

    coarseness = ops.clip(smoothstep(0.1, 0.9, cues.blur) * (0.6 + 0.4 * wear.coarseness))
    fine = 0.5 * wear.fine * cues.fine
    # Colour is too coarse to follow the creases, so they are less saturated where bright and more where dark.
    saturation = 0.3 * wear.saturation + 0.2 * (1 + 1.5 * wear.own_saturation) * cues.saturation
    saturation = saturation - 0.4 * coarseness * (cues.fine + fine)
    turn = 0.26 * wear.turn + 0.62 * (1 + wear.own_turn) * cues.turn
    return surface._replace(
        cover=cover,
        bleed=bleed,
        shading=surface.shading * ops.exp(fine),
        saturation=surface.saturation * ops.exp(saturation),
        turn=turn / ops.sqrt(1 + turn * turn * _LARGEST_TURN**-2),
        coarseness=coarseness,
    )
