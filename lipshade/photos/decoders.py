"""A file's pixels at their full depth, with whatever it says about them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base

from lipshade_kernels import forking

from .._util.arrays import Array
from ..errors import import_extra
from .containers import stated_info
from .metadata import Tags, iptc_of, readable_tags, tags_in
from .pixels import check_size, checked_pixels, unpremultiplied, widened
from .sources import HEAD, format_in

_limit_lock = forking.lock()


class Decoded(NamedTuple):
    picture: Image.Image | Array
    """An image of 8 bits, or H x W x 3 or 4 pixels."""
    info: dict[Any, Any]
    """As in Pillow, with what `stated_info` adds."""
    tags: Tags
    upright: bool = False
    """Whether the decoder has already turned it as `tags` say."""


def decode_file(file: BinaryIO) -> Decoded:
    format = format_in(file.read(HEAD))
    file.seek(0)
    if format is None:
        raise UnidentifiedImageError
    stated = stated_info(file, format)
    if format == "HEIF":
        return _heic(file, stated)
    if format == "TIFF":
        from .tiff import read_tiff  # tifffile is slow to import

        if found := read_tiff(file):
            return Decoded(*found)
    file.seek(0)
    if ImageFile.LOAD_TRUNCATED_IMAGES:
        file = _Unpadded(file.read())
    with _without_pillows_limit():
        image = _Jpeg(file) if format == "JPEG" else Image.open(file, formats=[format])
    if isinstance(file, _Unpadded):
        file.decoding = format != "JPEG2000"  # whose decoder always reads to the end, so its end marker is sought
        if not file.decoding and b"\xff\xd9" not in file.getvalue().rpartition(b"\xff\x90\0\x0a")[2]:
            raise EOFError("truncated")
    decoded = _loaded(image, stated)
    if format == "JPEG" and _ends_early(file, image):
        raise EOFError("truncated")
    if (bits := stated.get("bit_depth", 8)) > 8 and image.mode in ("L", "RGB", "RGBA"):
        return decoded._replace(picture=_deep(file, image, bits))
    return decoded


def decode_image(image: Image.Image) -> Decoded:
    """Colour codes, which Pillow leaves out, come from the image's file while that can be reached."""
    stated: dict[str, Any] = {}
    with suppress(OSError, ValueError):
        if file := getattr(image, "fp", None):
            stated = stated_info(file, image.format)
        elif name := getattr(image, "filename", None):
            with Path(name).open("rb") as file:
                stated = stated_info(file, image.format)
    return _loaded(image, stated)


def _loaded(image: Image.Image, stated: dict[str, Any]) -> Decoded:
    check_size(*image.size)
    if isinstance(image, _Jpeg):
        image.decodermaxblock = 1 << 22  # between blocks the decoder waits for any other thread that runs Python
    before = readable_tags(image.getexif) if image.format == "TIFF" else {}  # loading turns a TIFF, and closes it
    # Some of Pillow's decoders check its limit again, AVIF's at half.
    large = 2 * image.width * image.height > (Image.MAX_IMAGE_PIXELS or np.inf)
    with _without_pillows_limit() if large else nullcontext():
        image.load()
    tags = readable_tags(lambda: Image.Image.getexif(image))
    if "exif" in stated:  # Pillow rewrites a turned AVIF's, with its orientation, but with ASCII text only
        tags |= tags_in(stated["exif"]) | {Base.Orientation: tags.get(Base.Orientation)}
    info = stated | image.info | {"format": image.format, "iptc": iptc_of(image)}
    decoded = Decoded(image, info, before | tags, image.format == "TIFF")
    if not image.mode.startswith(("I", "F")):
        return decoded
    samples = np.asarray(image)
    if image.mode == "I" and samples.min() >= 0 and samples.max() <= 65535:  # how Pillow holds a 16-bit PGM
        samples = samples.astype(np.uint16)
    return decoded._replace(picture=checked_pixels(samples))


def _ends_early(file: BinaryIO, image: Image.Image) -> bool:
    """Whether a JPEG's end marker comes before its last block. libjpeg then fills the rest with mid grey, silently.

    Bytes put in before the marker are skipped in a whole file, and change the picture of a cut one.
    """
    if np.abs(np.subtract(image.getpixel((image.width - 1, image.height - 1)) or 0, 127.5)).max() > 1:
        return False
    file.seek(0)
    data, marker, _ = file.read().rpartition(b"\xff\xd9")
    return _Jpeg(io.BytesIO(data + bytes(range(64)) + marker)).tobytes() != image.tobytes()


def _deep(file: BinaryIO, image: Image.Image, bits: int) -> Image.Image | Array:
    """Pillow keeps only the top 8 bits of colour. Those stand where OpenCV was built without AVIF."""
    file.seek(0)
    data, shape = np.frombuffer(file.read(), np.uint8), image.size[::-1]
    if image.format == "PNG":
        image.close()  # to free its memory early
    pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.shape[:2] != shape or pixels.dtype != np.uint16:
        if image.format == "PNG":
            raise OSError("its 16-bit pixels do not decode")
        return image
    pixels = checked_pixels(pixels if bits == 16 else widened(pixels, bits))
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, dst=pixels)


def _heic(file: BinaryIO, stated: dict[str, Any]) -> Decoded:
    heif = import_extra("pillow_heif", "heic", "HEIC").open_heif(file, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    check_size(*heif.size)
    samples, info = np.array(heif), stated | heif.info
    pixels = checked_pixels(widened(samples, info["bit_depth"]) if samples.itemsize > 1 else samples)
    pixels = unpremultiplied(pixels) if heif.premultiplied_alpha else pixels
    return Decoded(pixels, info, tags_in(info.get("exif")), upright=True)


class _Jpeg(JpegImagePlugin.JpegImageFile):
    """Pillow looks into EXIF while it opens a JPEG, and refuses the whole file if a tag there is damaged."""

    def getexif(self) -> Image.Exif:
        return Image.Exif()

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        if self.info.get("jfif_unit") not in (1, 2):
            self.info.pop("dpi", None)


class _Unpadded(io.BytesIO):
    """Fails at its end. Any library in the process can tell Pillow to fill the rest of a cut file with grey."""

    decoding = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not (data := super().read(size)) and self.decoding and self.tell() >= len(self.getvalue()):
            raise EOFError("truncated")
        return data


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Pillow's limit is below ours and global, so it is lifted only for a moment."""
    with _limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
