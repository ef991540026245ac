"""One range of a catalogue's shades, labelled for a sheet."""

import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from ..errors import SettingError
from ..lipstick import Lipstick
from .products import Product

_MOST = 120


def labelled_range(products: Sequence[Product], query: str = "") -> dict[str, Lipstick]:
    """Those whose name or SKU has every word of `query`, without the words that all their names start with."""
    wanted = _plain(query).split()
    chosen = [x for x in products if all(word in _plain(f"{x.name} {x.sku}") for word in wanted)]
    if not chosen:
        raise SettingError(f"no shade's name or SKU has {query!r}")
    if len(chosen) > _MOST:
        raise SettingError(f"a sheet holds up to {_MOST} shades, not {len(chosen)}; choose one range with --match")
    names = [x.name.split() for x in chosen]
    shared = len(list(takewhile(lambda same: len(set(same)) == 1 < len(same), zip(*(x[:-1] for x in names)))))
    labelled: dict[str, Lipstick] = {}
    for product, words in zip(chosen, names):
        label = name = " ".join(words[shared:]) or product.sku or product.lipstick.color or "clear"
        copies = 1
        while label in labelled:
            label = f"{name} ({(copies := copies + 1)})"
        labelled[label] = product.lipstick
    return labelled


def _plain(text: str) -> str:
    """Without case, accents or punctuation."""
    return "".join(x for x in unicodedata.normalize("NFKD", text).casefold() if x.isalnum() or x.isspace())
