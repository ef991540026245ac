"""A translucent film of pigment over the lip."""

from .ops import Array


def over(pigment: Array, substrate: Array, opacity: Array) -> Array:
    """The reflectance of a film on `substrate`; `pigment` is that of a film too thick to see through.

    Kubelka's 1948 two-flux solution. As in Li, Zhou and Lin 2015, one number sets the thickness in all channels:
    exp(-bSX) = 1 - opacity.
    """
    through = (1 - opacity) * (1 - opacity)
    seen = (substrate - pigment) * through
    # Only a white pigment on a white substrate needs the small constant.
    return pigment + seen * (1 - pigment * pigment) / (1 - pigment * substrate + pigment * seen + 1e-7)
