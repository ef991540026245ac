"""A video file that is being written."""

import os
import struct
from typing import Any

import av

from .frames import Frames
from .source import Source
from .tracks import add_tracks

MUXERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}


class Writer:
    """For the video of `source`, whose first decoded frame is `first`, and its other tracks."""

    def __init__(self, container: Any, source: Source, first: av.VideoFrame, crf: int) -> None:
        self._container, self._time_base, muxer = container, source.video.time_base, container.format.name
        self.frames = frames = Frames(first, any_size=muxer == "webm")
        codec = _codec(muxer, frames)
        self._stream = stream = container.add_stream(codec, source.rate, _options(codec, crf, first))
        context = stream.codec_context
        (context.width, context.height), context.pix_fmt = frames.size, frames.format
        context.time_base = stream.time_base = self._time_base
        context.colorspace, context.color_range = frames.colorspace, frames.color_range
        context.color_primaries, context.color_trc = first.color_primaries, first.color_trc
        if "420" in first.format.name:
            context.chroma_sample_location = first.chroma_location
        context.thread_type = "AUTO"
        context.max_b_frames = 0  # with uneven timestamps, reordered frames give MP4 a wrong length
        if codec == "libx265" and muxer != "matroska":
            context.codec_tag = "hvc1"  # Apple's players take no other
        if source.video.sample_aspect_ratio:
            context.sample_aspect_ratio = source.video.sample_aspect_ratio
        if codec == "libsvtav1":
            _open_at_usual_priority(context)
        stream.set_display_matrix(frames.orientation.matrix)
        stream.disposition = av.stream.Disposition.default.value
        self._tracks, self.left_out = add_tracks(container, source)
        container.set_chapters([_titled(chapter) for chapter in source.container.chapters()])
        self._durations: dict[int, int] = {}
        self._step, self._shift = (
            max(round(1 / (source.rate * self._time_base)), 1),
            -round(source.start / self._time_base),
        )
        self._last: int | None = None

    def pass_on(self, packet: Any) -> None:
        """A packet of another track."""
        if track := self._tracks.get(packet.stream.index):
            self._container.mux(track.packets(packet))

    def encode(self, frame: av.VideoFrame, decoded: av.VideoFrame) -> None:
        """`frame` is shown when `decoded` was."""
        pts = None if decoded.pts is None else decoded.pts + self._shift
        if pts is None or (self._last is not None and pts <= self._last):  # as in AVI files, which keep no times
            due = 0 if self._last is None else self._last + self._step
            if pts is not None and (due - pts) * self._time_base > 0.5:  # recordings joined end to end
                self._shift += due - pts
            pts = due
        frame.pts, frame.time_base, frame.pict_type = pts, self._time_base, av.video.frame.PictureType.NONE
        self._last, self._durations[pts] = pts, decoded.duration or self._step
        self._mux(self._stream.encode(frame))

    def flush(self) -> None:
        self._mux(self._stream.encode(None))
        for track in self._tracks.values():
            self._container.mux(track.packets(None))

    def _mux(self, packets: list[Any]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, self._step)
            self._container.mux(packet)


def _open_at_usual_priority(context: Any) -> None:
    """As root on Linux, SVT-AV1 makes the thread that opens it real-time, and so every process that it later starts."""
    before = (os.sched_getscheduler(0), os.sched_getparam(0)) if hasattr(os, "sched_getscheduler") else None
    try:
        context.open()
    finally:
        if before:
            os.sched_setscheduler(0, *before)


def _titled(chapter: Any) -> Any:
    return chapter | {"metadata": {k: v for k, v in chapter.get("metadata", {}).items() if k == "title"}}


def _codec(muxer: str, frames: Frames) -> str:
    if muxer == "webm":  # PyAV's wheels encode VP9 at 8 bits only
        return "libsvtav1" if "10" in frames.format else "libvpx-vp9"
    return "libx265" if frames.hdr else "libx264"  # phones and browsers do not play HDR as H.264


def _options(codec: str, crf: int, first: av.VideoFrame) -> dict[str, str]:
    if codec == "libsvtav1":
        os.environ.setdefault("SVT_LOG", "1")  # the only way to keep it from printing its settings
        settings = [f"lossless={int(not crf)}", *_mastering(first, "mastering-display", "content-light", (1, 1))]
        return {"preset": "10", "crf": str(max(crf, 1)), "svtav1-params": ":".join(settings)}
    if codec == "libvpx-vp9":
        return {"cpu-used": "5", "row-mt": "1", "b": "0", "crf": str(crf), "lossless": str(int(not crf))}
    if codec == "libx265":
        settings = [
            "log-level=none",
            f"lossless={int(not crf)}",
            *_mastering(first, "master-display", "max-cll", (50_000, 10_000)),
        ]
        return {"preset": "superfast", "crf": str(crf), "x265-params": ":".join(settings)}
    # At ten bits, only a qp of 0 is lossless. Interlaced video stays marked so, or players would show it combed.
    quality = {"crf": str(crf)} if crf else {"qp": "0"}
    return {"preset": "veryfast", **quality, **({"flags": "+ildct+ilme"} if first.interlaced_frame else {})}


def _mastering(frame: av.VideoFrame, display_key: str, levels_key: str, units: tuple[int, int]) -> list[str]:
    """HDR10's display and light levels, which screens fit their tone curve to. `units` scale colours and luminance."""
    settings = []
    if (display := frame.side_data.get("MASTERING_DISPLAY_METADATA")) is not None:
        *ratios, has_primaries, has_luminance = struct.unpack_from("=22i", bytes(display))
        scales = [units[0]] * 8 + [units[1]] * 2
        values = [scale * top / (bottom or 1) for scale, top, bottom in zip(scales, ratios[::2], ratios[1::2])]
        texts = [f"{value:.{0 if scale > 1 else 5}f}" for scale, value in zip(scales, values)]
        if has_primaries and has_luminance:
            settings.append(display_key + "=G({2},{3})B({4},{5})R({0},{1})WP({6},{7})L({9},{8})".format(*texts))
    if (levels := frame.side_data.get("CONTENT_LIGHT_LEVEL")) is not None:
        settings.append(levels_key + "={},{}".format(*struct.unpack_from("=2I", bytes(levels))))
    return settings
