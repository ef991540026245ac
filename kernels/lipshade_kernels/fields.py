"""The shader on named fields, each of which may be the same for a whole picture or vary over it. Pictures are sRGB."""

from collections.abc import Mapping, Sequence

from . import ops
from .ops import Array
from .records import AnyRecord, Correction, Lamp, Material, Stage, Surface, widths
from .shader import Features, shade

PIXEL_FIELDS = {"removal" if name == "bare" else name: n for name, n in (widths(Surface) | widths(Correction)).items()}
"""The number of channels in each. They are those of a `Surface` and a `Correction`, but for three changes.

`removal` is `bare` less `photo`, so that a new photo shows. `cover` and `bleed` are shares of `matte`, so that a new
matte moves the lipstick. Where `matte` is 0 the result is the photo.
"""
REMOVED_AT = 0.005
"""From this matte up, a lipstick that is already worn is taken off in full."""


def shade_fields(columns: Mapping[str, Sequence[Array]], features: Features) -> Array:
    """The finished pixels, 3 x N, from a list of channels for each name.

    The names are `PIXEL_FIELDS`, the fields of a `Material`, and `ambient`, `exposure`, `cast` and `key`. If there are
    lamps, then `directions`, `colors` and `radii` hold their channels, one lamp after another.
    """
    values = {name: ops.vector(*channels) if len(channels) == 3 else channels[0] for name, channels in columns.items()}

    def record[Record: AnyRecord](kind: type[Record]) -> Record:
        return kind(*(values[name] for name in kind._fields))

    matte = values["matte"]
    values["bare"] = values["photo"] + values["removal"] * ops.smoothstep(0.0, REMOVED_AT, matte)
    values["cover"], values["bleed"] = values["cover"] * matte, values["bleed"] * matte
    values["gain"] = values["exposure"] * values["cast"]
    directions, colors = (columns.get(name, ()) for name in ("directions", "colors"))
    lamps = [
        Lamp(ops.vector(*directions[3 * n : 3 * n + 3]), ops.vector(*colors[3 * n : 3 * n + 3]), radius)
        for n, radius in enumerate(columns.get("radii", ()))
    ]
    return shade(record(Surface), record(Material), lamps, record(Stage), None, features, record(Correction))
