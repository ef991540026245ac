import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipshade_kernels import color

RAMP = np.linspace(0, 1, 1001)


@pytest.fixture(scope="module")
def colour():
    with np.printoptions():  # importing it changes how NumPy prints
        colour = pytest.importorskip("colour")

    return colour


def test_srgb_is_colour_sciences(colour):
    assert color.decode(RAMP) == pytest.approx(colour.models.eotf_sRGB(RAMP), abs=1e-7)
    assert color.encode(RAMP) == pytest.approx(colour.models.eotf_inverse_sRGB(RAMP), abs=1e-6)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_shaders_fitted_srgb_is_within_half_a_16_bit_level_of_colour_sciences(colour, kind):
    ramp, to_encoded = np.linspace(0, 1, 65536), colour.models.eotf_inverse_sRGB
    assert np.abs(to_encoded(color.quick_decode(ramp.astype(kind))) - ramp).max() < 0.5 / 65535
    assert np.abs(color.quick_encode((1.2 * ramp**2).astype(kind)) - to_encoded(1.2 * ramp**2)).max() < 0.5 / 65535


def test_rec709_and_pure_gamma_are_colour_sciences(colour):
    assert color.encode(RAMP, color.REC709) == pytest.approx(colour.models.oetf_BT709(RAMP), abs=3e-4)
    assert color.decode(RAMP, color.Curve(1.8)) == pytest.approx(colour.gamma_function(RAMP, 1.8), abs=1e-9)


def test_luminance_is_colour_sciences(colour):
    assert color.luminance(np.eye(3)) == pytest.approx(colour.RGB_COLOURSPACES["sRGB"].matrix_RGB_to_XYZ[1], abs=1e-4)


@given(st.tuples(*[st.floats(0.08, 0.8)] * 3))
def test_the_tone_curve_only_subtracts_the_veil_from_middle_tones(rgb):
    """The guarantee in the Khronos PBR Neutral specification."""
    assert color.shoulder(color.toe(np.array(rgb))) == pytest.approx(np.array(rgb) - 0.04)


@given(st.tuples(*[st.floats(0, 5)] * 3))
def test_the_tone_curve_stays_in_range(rgb):
    shown = color.shoulder(color.toe(np.array(rgb)))
    assert shown.min() >= -1e-9 and shown.max() < 1
