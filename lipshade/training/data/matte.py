"""Random training examples for the lip matte."""

import cv2
import numpy as np
from numpy.random import Generator

from ..._util.arrays import Array, floats, to_unit
from ...errors import LipshadeError
from ...face.lips.matte import SIZE, network_input
from ...face.topology import outline_mask
from . import mouths, occluders
from .camera import degrade, pixel_grid, saturate, smooth_noise
from .index import Entry
from .labels import across_lips, gap
from .samples import MOUTH_SIZE, Samples, balanced_odds


class MatteExamples:
    def __init__(
        self, entries: list[Entry], samples: Samples, held_out: bool = False, trusted: Array | bool = True
    ) -> None:
        """`trusted` tells, for each of `samples`, whether its label may be used."""
        self.samples = samples
        self._layers: dict[int, Array] = {}
        rows = [entries[n] for n in samples.entry]
        self.outlined = np.array([row.mask is not None for row in rows])
        # The landmarks of a profile are too far off to make labels from.
        usable = np.array([row.held_out == held_out for row in rows]) & (self.outlined | ~samples.side_on) & trusted
        if not usable.any():
            raise LipshadeError("the index has no face to train on that is not held out or in profile")
        sharp, self.gaps = samples.detail > 1.3, np.array([gap(curves) for curves in samples.curves])
        crispness = np.array([_crispness(mouth) for mouth in samples.mouth])
        # Many everyday photos were enlarged, and teach little of edges.
        smeared, crisp = crispness < np.quantile(crispness, 0.3), crispness > np.quantile(crispness, 0.6)
        closed, parted = ~self.outlined & (self.gaps <= 5), ~self.outlined & (self.gaps > 5)
        shares = [(0.4, self.outlined), (0.06, closed & sharp), (0.04, closed), (0.07, closed & crisp)]
        shares += [
            (0.1, parted & sharp),
            (0.13, parted),
            (0.19, parted & crisp),
            (0.07, parted & (self.gaps > 24)),
            (0.05, parted & (self.gaps > 32) & ~smeared),
        ]
        self.odds = balanced_odds(rows, [(share, usable & among) for share, among in shares])
        self.usable = np.flatnonzero(usable)
        self.open = np.flatnonzero(usable & (self.gaps > 8) & (samples.detail > 0.6))
        self.wide = self.open[self.gaps[self.open] > 28]

    def draw(self, rng: Generator, row: int, opened: bool) -> tuple[mouths.Drawing, Array]:
        """A stored mouth and its lip curves; with its lips parted if `opened`."""
        curves, lips = self.samples.curves[row], to_unit(self.samples.lips[row])
        picture = to_unit(self.samples.mouth[row])
        if row not in self._layers:
            self._layers[row] = np.array([across_lips(lips, curves), outline_mask(curves, MOUTH_SIZE)])
        drawing = mouths.Drawing(picture, lips, *self._layers[row].copy())
        if opened and len(self.open):
            donor = rng.choice(self.wide if len(self.wide) and rng.random() < 0.35 else self.open)
            inside = to_unit(self.samples.mouth[donor])
            inside *= floats((np.array(cv2.mean(picture)[:3]) / (np.array(cv2.mean(inside)[:3]) + 0.01)) ** 0.6)
            curves = mouths.open_mouth(rng, drawing, curves, inside, self.samples.curves[donor])
        return drawing, curves

    def __call__(self, rng: Generator) -> tuple[Array, ...]:
        """The network's input, the lips, their `across` coordinate, what is covered, and whether the label is exact."""
        row = int(rng.choice(len(self.odds), p=self.odds))
        exact, closed, sharp = self.outlined[row], self.gaps[row] < 3, self.samples.detail[row] > 0.9
        head, other_head = self.samples.head[[row, int(rng.choice(self.usable))]]
        drawing, curves = self.draw(rng, row, bool(closed) and rng.random() < (0.24 if exact else 0.1))
        if gap(curves) < 5 and rng.random() < (0.25 if exact else 0.1):
            mouths.deepen_line(rng, drawing, curves)
        if rng.random() < 0.2:
            mouths.wear_lipstick(rng, drawing)
            if gap(curves) < 5 and rng.random() < 0.22:
                mouths.take_lips_for_opening(rng, drawing)
        if (wide := gap(curves) > 22) and rng.random() < 0.45:
            mouths.add_lower_teeth(rng, drawing, curves)
        if wide and rng.random() < 0.4:
            mouths.miss_dropped_jaw(rng, drawing, curves)
        if gap(curves) > 5 and rng.random() < 0.09:
            (mouths.add_tongue if rng.random() < 0.8 else mouths.add_braces)(rng, drawing, curves)
        frontal = np.ptp(curves[0, :, 0]) > 62 and abs(curves[0, 20, 0] - curves[0, [0, -1], 0].mean()) < 5
        if profile := frontal and rng.random() < (0.09 if sharp else 0.02):
            shape = drawing.picture.shape
            backdrop = occluders.plain(rng, shape) if rng.random() < 0.6 else occluders.scrap(rng, other_head, shape)
            mouths.turn_to_profile(rng, drawing, curves, backdrop)
        alone = rng.random() < 0.2  # as in a picture of no whole face, which has no landmarks
        _reframe(
            rng,
            drawing,
            2.5 if profile else 1.4 if alone else 0.8,
            rng.uniform(1, 1.45) if wide and rng.random() < 0.4 else 1,
        )
        _mislead(rng, drawing, 0.5 if exact else 0.9, drop=profile or alone)
        beyond = occluders.frame(rng, drawing.lips) if rng.random() < (0.65 if alone else 0.04) else None
        chance = rng.random()
        if chance < (0.07 if alone else 0.02):
            lost = occluders.nose_or_eye(rng, head, self.samples.landmarks[row], drawing.picture.shape)
            drawing.cover(np.ones_like(drawing.lips), lost)
            drawing.outline *= rng.random() < 0.5
        elif chance < (0.15 if profile else 0.33):
            occluders.occlude(rng, drawing, head, other_head, whole=chance < 0.085)
        _photograph(rng, drawing, rng.uniform(1, 4) if sharp and rng.random() < 0.3 else rng.uniform(0.2, 1.4))
        if beyond is not None:
            drawing.cover(beyond, np.zeros(3, np.float32))
        labels = drawing.lips.clip(0, 1), drawing.across, np.asarray(drawing.covered)
        return network_input(drawing.picture, drawing.outline), *labels, np.array(exact, np.float32)


def _crispness(mouth: Array) -> float:
    """Fine contrast over coarse, in the middle of a stored mouth."""
    green = floats(mouth[50:110, 50:142, 1])
    soft = cv2.blur(green, (3, 3))
    return float(np.abs(green - soft).mean() / (np.abs(soft - cv2.blur(soft, (11, 11))).mean() + 1))


def _reframe(rng: Generator, drawing: mouths.Drawing, slack: float, taller: float) -> None:
    """Crops to the network's size, with a random flip, turn, stretch, smile and wobble. A scream is `taller`."""
    x, y = pixel_grid(SIZE[::-1])
    x = (x - (SIZE[0] - 1) / 2 + rng.normal(0, 3.5 * slack)) * rng.choice([-1, 1]).item()
    y = y - (SIZE[1] - 1) / 2 + rng.normal(0, 3.5 * slack)
    x, y = x * taller**0.45, y / taller**0.55
    zoom, turn = np.exp(rng.normal(0, 0.08 * min(slack, 1.4))), rng.normal(0, 0.08 * slack)
    wobble = smooth_noise(rng, (*SIZE[::-1], 2), 5) * rng.uniform(0, 1.3)
    source_x = (x - turn * y) * zoom + wobble[..., 0]
    source_y = (y + turn * x + x * x * rng.normal(0.0005, 0.0015)) * zoom * np.exp(rng.normal(0, 0.1)) + wobble[..., 1]
    drawing.remap(source_x + (MOUTH_SIZE[0] - 1) / 2, source_y + (MOUTH_SIZE[1] - 1) / 2)


def _mislead(rng: Generator, drawing: mouths.Drawing, pixels: float, drop: bool) -> None:
    """Moves the outline off the label, as landmarks are off the lips, so that the network cannot just copy it."""
    x, y = pixel_grid(SIZE[::-1])
    shift = smooth_noise(rng, (*SIZE[::-1], 2), 6) * (pixels * (3.5 if rng.random() < 0.18 else rng.uniform(0.3, 1.5)))
    drawing.outline = cv2.remap(drawing.outline, x + shift[..., 0], y + shift[..., 1], cv2.INTER_LINEAR) * (not drop)


def _photograph(rng: Generator, drawing: mouths.Drawing, shrink: float) -> None:
    picture = drawing.picture.clip(1e-4, 1)
    if (chance := rng.random()) < 0.17:
        picture = picture * occluders.shadow(rng, picture.shape)
    elif chance < 0.6:
        field = smooth_noise(rng, (*picture.shape[:2], 1), int(rng.integers(2, 5)))
        picture = picture * np.exp(rng.uniform(0, 0.25) * np.tanh(field * rng.choice([1, 1, 8]).item()))
    picture = saturate(
        picture ** float(np.exp(rng.normal(0, 0.15))), 0 if rng.random() < 0.06 else rng.uniform(0.6, 1.4)
    )
    gain = np.exp(rng.normal(-0.1, 0.25) + rng.normal(0, 0.5 if rng.random() < 0.1 else 0.05, 3))
    drawing.picture = degrade(rng, picture * floats(gain * (0.3 if rng.random() < 0.05 else 1)), shrink)
