"""Decoded frames, to upright RGB and back."""

import struct
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from .._util.arrays import Array, frozen
from ..face.face import Box
from ..photos import cicp
from ..photos.photo import Photo
from .hdr import Hdr

# swscale's BILINEAR, ACCURATE_RND, FULL_CHR_H_INT and FULL_CHR_H_INP. PyAV names the last three only from version 18.
_EXACT = 0x2 | 0x40000 | 0x2000 | 0x4000
_RGB, _UNSPECIFIED, _BT2020 = 0, 2, 9  # values of a frame's `colorspace`


class Orientation(NamedTuple):
    """How a stored frame is shown: transposed or not, and then each axis reversed or not."""

    matrix: tuple[int, ...] | None = None
    transposed: bool = False
    down: int = 1
    right: int = 1

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        if (data := frame.side_data.get("DISPLAYMATRIX")) is None:
            return cls()
        matrix = struct.unpack("=9i", bytes(data))
        a, b, _, c, d, *_ = matrix  # shown x = a x + c y, and y = b x + d y (ISO/IEC 14496-12, 6.2.2)
        transposed = abs(b) > abs(a)
        return cls(matrix, transposed, *(1 if x >= 0 else -1 for x in ((b, c) if transposed else (d, a))))

    def upright(self, stored: Array) -> Array:
        """From H x W x 3 as stored. OpenCV turns a picture several times as fast as NumPy copies a turned view."""
        picture = cv2.transpose(stored) if self.transposed else stored
        flip = {(-1, 1): 0, (1, -1): 1, (-1, -1): -1}.get((self.down, self.right))
        return np.ascontiguousarray(picture) if flip is None else cv2.flip(picture, flip)

    def stored(self, upright: Array) -> Array:
        """The inverse of `upright`, as a view."""
        picture = upright[:: self.down, :: self.right]
        return picture.swapaxes(0, 1) if self.transposed else picture

    def stored_box(self, box: Box, size: tuple[int, int]) -> Box:
        """From a box in the upright picture, of `size`."""
        left, right = (box.left, box.right) if self.right > 0 else (size[0] - box.right, size[0] - box.left)
        top, bottom = (box.top, box.bottom) if self.down > 0 else (size[1] - box.bottom, size[1] - box.top)
        return Box(top, left, bottom, right) if self.transposed else Box(left, top, right, bottom)


class Frames:
    """For the frames of one stream, of which `first` is one. `any_size` is whether the encoder halves odd sizes."""

    def __init__(self, first: av.VideoFrame, any_size: bool) -> None:
        is_hdr, primaries = first.color_trc in cicp.HDR_TRANSFERS, first.color_primaries
        if primaries == _UNSPECIFIED and (is_hdr or first.colorspace == _BT2020):
            primaries = cicp.BT2020
        self.hdr = Hdr(primaries, first.color_trc) if is_hdr else None
        self._space = self.hdr.space if self.hdr else cicp.space_of(primaries, first.color_trc)
        self.orientation, self.size = Orientation.of(first), (first.width, first.height)
        was_rgb = first.format.is_rgb or first.format.has_palette or first.colorspace == _RGB
        self.colorspace = (_BT2020 if is_hdr else int(Colorspace.ITU709)) if was_rgb else first.colorspace
        self.color_range = 1 if was_rgb else 2 if "yuvj" in first.format.name else first.color_range
        # Players take untagged video to be BT.709 from 720 lines up, and BT.601 below.
        untagged = _BT2020 if is_hdr else Colorspace.ITU709 if min(self.size) >= 720 else Colorspace.ITU601
        self._matrix = untagged if self.colorspace == _UNSPECIFIED else self.colorspace
        chroma = "444" if (first.width % 2 or first.height % 2) and not any_size else "420"
        self.format = f"yuv{chroma}p" + "10le" * (first.format.components[0].bits > 8)
        self._reformatters = [VideoReformatter() for _ in range(3)]

    def working_copy(self, frame: av.VideoFrame) -> av.VideoFrame:
        """In `format`, and safe to paint on."""
        if frame.format.name != self.format or (frame.width, frame.height) != self.size:
            options = {"dst_colorspace": self._matrix, "dst_color_range": self.color_range}
            if not frame.format.is_rgb:
                options |= {"src_colorspace": self._matrix, "src_color_range": self.color_range}
            frame = self._reformatters[0].reformat(frame, *self.size, self.format, **options)
        frame.make_writable()  # the decoder may still predict from it
        return frame

    def rgb(self, frame: av.VideoFrame) -> Array:
        """Upright H x W x 3 in 8 bits, with the video's own primaries and curve."""
        options: dict[str, Any] = {"src_colorspace": self._matrix, "src_color_range": self.color_range}
        if self.hdr:  # whose steep curves would magnify the fast conversion's errors
            options["interpolation"] = _EXACT
        return self.orientation.upright(self._reformatters[1].reformat(frame, format="rgb24", **options).to_ndarray())

    def photo(self, rgb: Array) -> Photo:
        """What the lipstick is rendered on."""
        return Photo(frozen(self.hdr.as_sdr(rgb) if self.hdr else rgb), self._space)

    def paint(self, frame: av.VideoFrame, rgb: Array, box: Box, lips: Array) -> None:
        """Puts `lips`, a render of `photo(rgb)`, in `box`. Only the change is converted, so the rest stays exact."""
        left, top, right, bottom = place = self.orientation.stored_box(box, rgb.shape[1::-1])
        whole = Box(left - left % 2, top - top % 2, right + right % 2, bottom + bottom % 2)
        window = whole.slices
        before, painted = self.orientation.stored(rgb)[window], self.orientation.stored(lips)
        inner = place.within(whole).slices
        if self.hdr:
            before, painted = before * np.uint16(257), self.hdr.painted(before[inner], painted)
        after = before.copy()
        after[inner] = painted
        options = {"dst_colorspace": self._matrix, "dst_color_range": self.color_range, "interpolation": _EXACT}
        old, new = (
            _planes(self._reformatters[2].reformat(_rgb_frame(x), format=self.format, **options))
            for x in (before, after)
        )
        for plane, was, becomes in zip(_planes(frame), old, new):
            step = 2 if "420" in self.format and was is not old[0] else 1
            part = plane[window[0].start // step :, window[1].start // step :][: was.shape[0], : was.shape[1]]
            part[:] = (becomes.astype(np.int32) - was + part).clip(0, 255 if plane.itemsize == 1 else 1023)


def _rgb_frame(pixels: Array) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24" if pixels.itemsize == 1 else "rgb48le")


def _planes(frame: av.VideoFrame) -> list[Array]:
    dtype = np.uint16 if frame.format.components[0].bits > 8 else np.uint8
    return [np.frombuffer(plane, dtype).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes]
