"""A small network's reading of a lipstick's finish, from its highlights alone."""

import cv2
import numpy as np

from .._util.arrays import Array, floats, to_unit
from ..lipstick import FINISHES, Lipstick
from ..networks import runner
from ..photos.photo import similarity, warp

SIZE = (176, 96)
ROUGHNESSES = np.linspace(0, 1, 21)


def framed(picture: Array, mask: Array) -> tuple[Array, Array]:
    """Both at `SIZE`, with the lipstick filling the frame. The mask loses its very edge, where no matte is exact."""
    left, top, width, height = cv2.boundingRect(np.uint8(mask > 0.5))
    centre = np.array([left + (width - 1) / 2, top + (height - 1) / 2])
    affine = similarity(centre, max(width, height * SIZE[0] / SIZE[1], 1), 0.0, SIZE)
    return warp(picture, affine, SIZE), cv2.erode(np.uint8(warp(floats(mask), affine, SIZE) > 0.5), None, iterations=2)


def network_input(picture: Array, mask: Array) -> Array:
    """From upright 8-bit sRGB and a mask of the lipstick: its variation about its mean colour, and that colour."""
    picture, inside = framed(picture, mask)
    colours = to_unit(picture)
    mean = np.array(cv2.mean(colours, inside)[:3], np.float32)
    level = np.broadcast_to(np.array([mean.max(), mean.min()])[:, None, None], (2, *inside.shape))
    return np.concatenate([5 * (colours - mean).transpose(2, 0, 1), level + 0.5]) * inside


def read_finish(picture: Array, mask: Array) -> Lipstick:
    """An opaque lipstick of the nearest named finish, whose colour is yet to be found."""
    channels = network_input(picture, mask)
    output = np.mean([runner.run("finish", view).ravel() for view in (channels, channels[..., ::-1])], axis=0)
    # A trace of metal or glitter is the network's noise, and would show on every face that wears the result.
    values = dict(zip(("metallic", "shimmer"), np.where(output[:2] > 0.2, output[:2].clip(0, 1), 0).tolist()))
    odds = np.exp(output[2:] - output[2:].max()).cumsum()
    values["roughness"] = float(ROUGHNESSES[np.searchsorted(odds, odds[-1] / 2)])  # the median errs least
    values = {name: round(value, 2) for name, value in values.items()}
    presets = [Lipstick(None, name) for name in FINISHES if "opacity" not in FINISHES[name]]
    nearest = min(presets, key=lambda preset: sum(abs(getattr(preset, name) - x) for name, x in values.items()))
    return Lipstick("black", nearest.finish, opacity=1, **values)
