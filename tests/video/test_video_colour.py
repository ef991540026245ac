"""A shade looks the same whatever the video's primaries and curve. The expected values are colour-science's."""

import os

import numpy as np
import pytest
from helpers import delta_e, enlarged, lip_colour, needs, to_linear, to_srgb

import lipshade

av = needs("av", "video")
colour = needs("colour", "test")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:colour")
RED = {"color": "#b0172a", "finish": "matte", "opacity": 1}
SRGB, PQ, HLG = 13, 16, 18
PRIMARIES = {1: "ITU-R BT.709", 9: "ITU-R BT.2020", 12: "Display P3"}
HLG_WHITE = colour.models.oetf_inverse_BT2100_HLG(0.75)
# To and from light in which diffuse white is 1 (ITU-R BT.2408).
CURVES = {
    SRGB: (colour.models.eotf_inverse_sRGB, colour.models.eotf_sRGB),
    PQ: (lambda x: colour.models.eotf_inverse_ST2084(203 * x), lambda x: colour.models.eotf_ST2084(x) / 203),
    HLG: (
        lambda x: colour.models.oetf_BT2100_HLG(HLG_WHITE * x),
        lambda x: colour.models.oetf_inverse_BT2100_HLG(x) / HLG_WHITE,
    ),
}
HDR10 = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300"


def film(path, light, primaries, transfer, settings=""):
    """Two lossless 10-bit frames of linear sRGB `light`."""
    signal = CURVES[transfer][0](colour.RGB_to_RGB(light, "sRGB", PRIMARIES[primaries]).clip(1e-9))
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "x265-params": f"log-level=none:lossless=1:bframes=0:{settings}"}
        stream = container.add_stream("libx265", 30, options)
        context, matrix = stream.codec_context, 9 if primaries == 9 else 1
        (context.height, context.width), context.pix_fmt = light.shape[:2], "yuv420p10le"
        context.colorspace, context.color_range = matrix, 1
        context.color_primaries, context.color_trc = primaries, transfer
        for _ in range(2):
            frame = av.VideoFrame.from_ndarray(np.uint16(np.rint(signal.clip(0, 1) * 65535)), "rgb48le")
            frame.colorspace = matrix
            container.mux(stream.encode(frame.reformat(format="yuv420p10le", dst_colorspace=matrix, dst_color_range=1)))
        container.mux(stream.encode(None))
    return path


def last_frame(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))[-1]


def light_of(frame):
    signal = frame.to_ndarray(format="rgb48le", src_colorspace=frame.colorspace, src_color_range=1) / 65535
    return colour.RGB_to_RGB(CURVES[frame.color_trc][1](signal), PRIMARIES[frame.color_primaries], "sRGB")


def planes(frame):
    return [np.frombuffer(x, np.uint16).reshape(x.height, -1)[:, : x.width] for x in frame.planes]


def tags(frame):
    return frame.format.name, frame.colorspace, frame.color_range, frame.color_primaries, frame.color_trc


@pytest.fixture(scope="module")
def portrait(photo):
    return lipshade.Face.from_image(picture := enlarged(photo[130:340, 170:360], 2)), to_linear(picture)


@pytest.mark.parametrize(
    ("primaries", "transfer", "suffix"),
    [(12, SRGB, "mp4"), (9, SRGB, "webm"), (9, HLG, "mov"), (9, HLG, "webm"), (12, HLG, "mp4"), (9, PQ, "mkv")],
)
def test_the_shade_is_as_in_srgb_and_the_rest_is_untouched(tmp_path, capfd, portrait, primaries, transfer, suffix):
    (face, light), output = portrait, tmp_path / f"b.{suffix}"
    source = film(tmp_path / "a.mov", light, primaries, transfer)
    capfd.readouterr()
    assert lipshade.render_video(source, output, RED, crf=0) == (2, 2)
    assert not capfd.readouterr().err
    before, after = last_frame(source), last_frame(output)
    assert tags(after) == tags(before)
    for was, becomes in zip(planes(before), planes(after)):
        assert np.array_equal(was[: len(was) // 2], becomes[: len(was) // 2])
    assert delta_e(lip_colour(to_srgb(light_of(after)), face), lip_colour(lipshade.render(face, RED), face)) < 1.5


@pytest.mark.parametrize("transfer", [HLG, PQ])
def test_a_face_brighter_than_diffuse_white_wears_a_shade_as_bright(tmp_path, portrait, transfer):
    face, light = portrait
    lipshade.render_video(film(tmp_path / "a.mp4", 3 * light, 9, transfer), tmp_path / "b.mp4", RED, crf=0)
    shown = to_srgb(light_of(last_frame(tmp_path / "b.mp4")) / 3)
    assert delta_e(lip_colour(shown, face), lip_colour(lipshade.render(face, RED), face)) < 3


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_hdr10_keeps_its_mastering_display_and_light_levels(tmp_path, portrait, suffix):
    source, output = film(tmp_path / "a.mp4", portrait[1], 9, PQ, HDR10), tmp_path / f"b.{suffix}"
    lipshade.render_video(source, output, RED)
    with av.open(str(output)) as container:
        data, tag = next(container.decode(video=0)).side_data, container.streams.video[0].codec_context.codec_tag
        ratios = np.frombuffer(bytes(data["MASTERING_DISPLAY_METADATA"]), np.int32)[:20]
        assert list(np.frombuffer(bytes(data["CONTENT_LIGHT_LEVEL"]), np.uint32)) == [900, 300]
    wanted = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329, 0.005, 1000]
    assert ratios[::2] / ratios[1::2] == pytest.approx(wanted, abs=1e-4)
    assert tag == "hvc1" or suffix == "webm"


def test_writing_av1_leaves_the_threads_priority_alone(tmp_path, portrait):
    policy = getattr(os, "sched_getscheduler", lambda _: None)
    source, before = film(tmp_path / "a.mov", portrait[1], 9, HLG), policy(0)
    lipshade.render_video(source, tmp_path / "b.webm", RED)
    assert policy(0) == before
