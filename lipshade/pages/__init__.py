"""Self-contained HTML pages, in which all text is escaped."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from PIL import Image

from .._util.arrays import Array
from .._util.files import atomic_write


def _data_url(picture: Array) -> str:
    Image.fromarray(picture).save(encoded := io.BytesIO(), "JPEG", quality=93, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _inline(name: str) -> Markup:
    """One of the scripts or style sheets beside the templates, as it is."""
    return Markup(Path(__file__).with_name(name).read_text("utf-8"))


def write_page(path: Path, template: str, **values: Any) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"data_url": _data_url, "inline": _inline}
    with atomic_write(path) as file:
        environment.get_template(template).stream(values).dump(file, "utf-8", "replace")
