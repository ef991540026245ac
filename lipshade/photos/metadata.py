"""What is kept of a photo's metadata: its artist, copyright and resolution. Nothing else is ever copied."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree import ElementTree

from PIL import Image, IptcImagePlugin
from PIL.ExifTags import IFD, Base

type Tags = dict[int, Any]
"""EXIF values by tag, from any of its directories."""

_LONGEST = 16_000  # bytes of one text, so that all fit the 64 kB that JPEG has for EXIF
_DUBLIN_CORE, _RDF = "{http://purl.org/dc/elements/1.1/}", "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_WANTED = {
    None: "Orientation Artist Copyright XPAuthor XResolution YResolution ResolutionUnit WhitePoint"
    " PrimaryChromaticities",
    IFD.Exif: "ColorSpace Gamma",
    IFD.Interop: "InteropIndex",
}


class Metadata(NamedTuple):
    artist: bytes = b""
    """Bytes, as is `copyright`, since EXIF does not say how its text is encoded."""
    copyright: bytes = b""
    dpi: tuple[float, float] | None = None

    def exif(self) -> Image.Exif:
        exif = Image.Exif()
        exif.update(
            {tag: text for tag, text in {Base.Artist: self.artist, Base.Copyright: self.copyright}.items() if text}
        )
        if self.dpi:
            exif.update({Base.XResolution: self.dpi[0], Base.YResolution: self.dpi[1], Base.ResolutionUnit: 2})
        return exif


NO_METADATA = Metadata()


def readable_tags(read: Callable[[], Image.Exif]) -> Tags:
    """Those that lipshade uses. A damaged tag costs only itself; Pillow raises errors of every kind for one."""
    tags: Tags = {}
    with suppress(Exception):
        exif = read()
        for directory, names in _WANTED.items():
            for tag in (Base[name] for name in names.split()) if exif else ():
                with suppress(Exception):
                    tags[tag] = (exif if directory is None else exif.get_ifd(directory))[tag]
    return tags


def tags_in(data: bytes | None) -> Tags:
    def read() -> Image.Exif:
        (exif := Image.Exif()).load(data or b"")
        return exif

    return readable_tags(read)


def metadata_of(tags: Tags, info: dict[Any, Any]) -> Metadata:
    """From EXIF, or else from the XMP, PNG text or IPTC in Pillow's `info`."""
    found = {"artist": b"", "copyright": b""}
    for texts in _exif_texts(tags), _xmp_texts(info), _png_texts(info), _iptc_texts(info):
        with suppress(Exception):  # as for tags
            for field, text in texts:
                found[field] = found[field] or text.strip(b" \0")[:_LONGEST]
    return Metadata(found["artist"], found["copyright"], _dpi(tags, info))


def _exif_texts(tags: Tags) -> Iterator[tuple[str, bytes]]:
    for field, tag in ("artist", Base.Artist), ("copyright", Base.Copyright):
        if isinstance(text := tags.get(tag), str | bytes):
            # Pillow decodes the bytes as Latin-1. Only text that a program has set since goes beyond that.
            yield (
                field,
                text if isinstance(text, bytes) else text.encode("utf-8" if max(text + " ") > "ÿ" else "latin-1"),
            )
    yield "artist", tags.get(Base.XPAuthor, b"").decode("utf-16-le").encode()


def _xmp_texts(info: dict[Any, Any]) -> Iterator[tuple[str, bytes]]:
    root = ElementTree.fromstring(info["xmp"].rstrip(b"\0 \n"))
    for field, name, most in ("artist", "creator", None), ("copyright", "rights", 1):  # rights are translations
        items = root.findall(f".//{_DUBLIN_CORE}{name}//{_RDF}li")[:most]
        yield field, "; ".join(item.text for item in items if item.text).encode()


def _png_texts(info: dict[Any, Any]) -> Iterator[tuple[str, bytes]]:
    yield "artist", info.get("Author", "").encode()
    yield "copyright", info.get("Copyright", "").encode()


def _iptc_texts(info: dict[Any, Any]) -> Iterator[tuple[str, bytes]]:
    for field, key in ("artist", (2, 80)), ("copyright", (2, 116)):
        text = info["iptc"].get(key, b"")
        yield field, b"; ".join(text) if isinstance(text, list) else text


def iptc_of(image: Image.Image) -> Any:
    with suppress(Exception):  # as for tags
        return IptcImagePlugin.getiptcinfo(image)  # type: ignore[arg-type]
    return None


def _dpi(tags: Tags, info: dict[Any, Any]) -> tuple[float, float] | None:
    with suppress(ArithmeticError, KeyError, TypeError, ValueError):
        # These are what programs fill in when they know no better, so EXIF outranks them.
        filler = info.get("dpi") == (1, 1) or (info.get("dpi") == (72, 72) and Base.XResolution in tags)
        if "dpi" in info and not filler:
            x, y = map(float, info["dpi"])
        else:
            scale = {2: 1, 3: 2.54}[tags.get(Base.ResolutionUnit, 2)]
            x = scale * float(tags[Base.XResolution])
            y = scale * float(tags[Base.YResolution]) if Base.YResolution in tags else x
        if 1 <= x < 65535 and 1 <= y < 65535:
            # PNG and BMP count whole pixels per metre, which makes 300 into 299.9994.
            x, y = (round(value) if abs(value - round(value)) < 0.02 else value for value in (x, y))
            return x, y
    return None
