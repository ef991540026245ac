import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipshade.photos.photo import similarity, transform, warp

COORDINATES = np.dstack(np.meshgrid(np.arange(900, dtype=np.float32), np.arange(800, dtype=np.float32)))


@given(st.floats(8, 500), st.floats(-4, 4), st.floats(380, 420))
def test_a_crop_shows_the_place_that_its_affine_says(width, roll, x):
    affine = similarity(np.array([x, 400.3]), width, roll, (16, 12))
    shown = transform(warp(COORDINATES, affine, (16, 12)), affine)
    assert shown == pytest.approx(COORDINATES[:12, :16], abs=0.05)


def test_shrinking_does_not_alias():
    stripes = COORDINATES[..., 0] % 2
    assert warp(stripes, similarity(np.array([450, 400]), 400, 0.0, (50, 50)), (50, 50)) == pytest.approx(0.5, abs=0.01)
