"""A digest of all that decides how a picture looks. The version number alone does not change with each of those."""

import hashlib
from functools import cache
from pathlib import Path

import lipshade_kernels
import lipshade_scenes

from ..networks.runner import weights_digest, weights_path
from .names import digest

_PACKAGE = Path(__file__).parent.parent
# Named by what is left out, so that a new module counts unless someone decides otherwise.
_PAINT_NOTHING = {"baselines", "catalogs", "cli", "datasets", "evaluation", "pages", "studio", "training", "video"}


def renderer_digest() -> str:
    """Of the code and the networks, the user's own included."""
    weights = (weights_path(file.name) for file in sorted((_PACKAGE / "weights").glob("*.*")))
    return digest(_code_digest(), weights_digest(), *(hashlib.sha256(x.read_bytes()).hexdigest() for x in weights))


@cache
def _code_digest() -> str:
    """Once for each process, as the code is loaded once."""
    own = [file for file in _PACKAGE.rglob("*.py") if file.relative_to(_PACKAGE).parts[0] not in _PAINT_NOTHING]
    files = [*own, *(_PACKAGE / "catalogs" / name for name in ("jpegs.py", "tasks.py", "thumbnails.py", "writing.py"))]
    files += [file for module in (lipshade_kernels, lipshade_scenes) for file in Path(module.__path__[0]).rglob("*.py")]
    return digest(*sorted(hashlib.sha256(file.read_bytes().replace(b"\r", b"")).hexdigest() for file in files))
