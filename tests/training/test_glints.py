import cv2
import numpy as np
import pytest

from lipshade.training.data.glints import apparent_finish


@pytest.mark.parametrize(("white", "finish"), [(0, "matte"), (90, "cream"), (220, "gloss")])
def test_the_brighter_a_glint_on_creased_lips_the_shinier_their_label(white, finish):
    mask = cv2.ellipse(np.zeros((120, 200), np.float32), (100, 60), (88, 40), 0, 0, 360, 1, -1)
    creases = 1 + 0.15 * np.sin(np.arange(200))[None, :, None]
    glint = cv2.ellipse(np.zeros((120, 200, 1), np.float32), (100, 75), (14, 4), 0, 0, 360, 1, -1)
    picture = np.uint8((np.array([170, 30, 40]) * creases + white * glint).clip(0, 255))
    assert apparent_finish(picture, mask) == finish
