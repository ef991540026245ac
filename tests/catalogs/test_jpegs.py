import gc
import io
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import DISPLAY_P3, needs_llvm
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import lipshade
from lipshade.catalogs.jpegs import PatchedJpegs
from lipshade.face.face import Box
from lipshade.photos.metadata import NO_METADATA, Metadata
from lipshade.photos.write import encode_picture, jpegs_with


def spans(most):
    """A length, and where a part of it starts and ends."""
    return st.lists(st.integers(0, most), min_size=3, max_size=3).map(sorted).map(lambda x: (x[2] + 1, x[0], x[1] + 1))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(spans(40), spans(200), st.integers(1, 100), st.booleans())
def test_a_patched_jpeg_opens_as_pillows_of_the_whole_picture_does(across, down, quality, labelled):
    (width, left, right), (height, top, bottom), rng = across, down, np.random.default_rng(quality)
    photo, box = rng.integers(0, 256, (height, width, 3), np.uint8), Box(left, top, right, bottom)
    # The texts hold the bytes of markers.
    icc, metadata = (
        (DISPLAY_P3, Metadata(b"\xff\xdb", b"\xff\xda\xff\xd0", (300, 300))) if labelled else (None, NO_METADATA)
    )
    patched = PatchedJpegs(jpegs := jpegs_with(icc, quality, metadata), photo, box)
    for _ in range(2):
        (whole := photo.copy())[box.slices] = patch = rng.integers(0, 256, photo[box.slices].shape, np.uint8)
        encode_picture(whole, file := io.BytesIO(), "JPEG", icc, quality, metadata)
        expected = Image.open(file)
        for content in patched.encoded(patch), jpegs.encoded(whole):
            found = Image.open(io.BytesIO(content))
            assert found.info == expected.info and np.array_equal(found, expected)


@pytest.mark.parametrize("shape", [(1701, 1703), (47, 65500), (65500, 47), (4096, 3001)])
def test_a_large_jpeg_opens_as_pillows_does_here_and_in_opencv(shape):
    picture = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    ours, pillows, settings = io.BytesIO(), io.BytesIO(), (DISPLAY_P3, 80, Metadata(b"\xff\xc0", b"", (300, 300)))
    encode_picture(picture, ours, "JPEG", *settings)
    encode_picture(Image.fromarray(picture), pillows, "JPEG", *settings)
    found, expected = Image.open(ours), Image.open(pillows)
    assert ours.getvalue() != pillows.getvalue() and found.info == expected.info and np.array_equal(found, expected)
    assert np.array_equal(cv2.imdecode(np.frombuffer(ours.getvalue(), np.uint8), cv2.IMREAD_COLOR_RGB), expected)


@pytest.mark.parametrize("crop", [False, True])
def test_a_catalogues_jpegs_show_what_saved_renders_do(shop, crop):
    Image.open("photos/grace.png").save("photos/grace.png", icc_profile=DISPLAY_P3, dpi=(300, 300))
    lipshade.render_catalog("shades.csv", "photos/grace.png", "out", crop=crop)
    lipshade.save(lipshade.render("photos/grace.png", {"color": "#b0172a"}, crop=crop), "a.jpg", quality=90)
    found, expected = Image.open("out/photos/grace/A2.jpg"), Image.open("a.jpg")
    assert found.info == expected.info and np.array_equal(found, expected)


@needs_llvm
def test_a_job_leaves_the_shaders_threads_and_the_collector_as_they_were(shop):
    threads = sys.modules["drjit"].thread_count()
    lipshade.render_catalog("shades.csv", "photos", "out", workers=2)
    Path("shades.csv").write_text("sku,hex\n1,none such")
    with pytest.raises(lipshade.LipshadeError):
        lipshade.read_catalog("shades.csv")
    assert sys.modules["drjit"].thread_count() == threads and gc.isenabled()
