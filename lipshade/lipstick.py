"""What a lipstick is: a colour, a finish and an opacity."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ._util import versioned
from ._util.colors import is_number, parse_color, unit_rgb
from ._util.tensors import extremes, is_tensor
from .errors import SettingError, unknown_name

FORMAT_VERSION = 2
_DEFAULTS = {"roughness": 0.3, "opacity": 0.8, "metallic": 0.0, "coat": 0.0, "shimmer": 0.0, "tint": 0.0}
FINISHES: dict[str, dict[str, float]] = {
    "matte": {"roughness": 0.7},
    "satin": {"roughness": 0.45},
    "cream": {},
    "gloss": {"roughness": 0.1},
    "sheer": {"roughness": 0.22, "opacity": 0.35},
    "metallic": {"roughness": 0.42, "metallic": 0.6},
    "shimmer": {"roughness": 0.32, "metallic": 0.15, "shimmer": 0.7},
    "balm": {"roughness": 0.28, "opacity": 0.25, "tint": 0.8},
    "oil": {"roughness": 0.08, "opacity": 0.25, "tint": 1.0},
    "stain": {"roughness": 0.5, "opacity": 0.4, "tint": 1.0},
}
SCALARS, COLORS = tuple(_DEFAULTS), ("color", "liner", "center")


@dataclass(frozen=True, init=False)
class Lipstick:
    """A finish is a preset: it fills in whichever of the scalars, all in 0..1, are not given.

    `color` is how the lipstick looks at full coverage under even white light. None leaves the lips their own colour,
    under a full clear coat unless `coat`, `liner` or `center` is given. `opacity` is how far the lips look moved from
    their own colour to that one. `tint` is the share of the colour that is dye, which darkens and never covers.
    Any attribute may be a torch tensor: one value, one for each item of a batch or, for `Mouths`, a map.
    """

    color: str | None
    finish: str
    roughness: float
    opacity: float
    metallic: float
    coat: float
    shimmer: float
    liner: str | None
    center: str | None
    tint: float

    def __init__(
        self,
        color: Any,
        finish: str | None = "cream",
        roughness: float | None = None,
        opacity: float | None = None,
        metallic: float | None = None,
        coat: float | None = None,
        shimmer: float | None = None,
        liner: Any = None,
        center: Any = None,
        tint: float | None = None,
    ) -> None:
        name = "cream" if finish is None else str(finish).strip().lower()
        if name not in FINISHES:
            raise unknown_name("finish", finish, FINISHES)
        shades = dict(zip(COLORS, (color, liner, center)))
        colors = {key: _color(key, shade) for key, shade in shades.items() if shade is not None}
        preset = _DEFAULTS | FINISHES[name] | ({} if colors else {"coat": 1.0})
        given = zip(SCALARS, (roughness, opacity, metallic, coat, shimmer, tint))
        scalars = {key: preset[key] if value is None else _unit_scalar(key, value) for key, value in given}
        self.__dict__.update(shades | colors, finish=name, **scalars)

    @classmethod
    def from_dict(cls, attrs: Mapping[str, Any]) -> "Lipstick":
        fields = versioned.known_fields(attrs, cls.__dataclass_fields__, "lipstick", FORMAT_VERSION)
        if "color" not in fields:
            raise SettingError("a lipstick needs a color, such as '#b0172a'; give None for a clear coat")
        lipstick = cls(**fields)
        return from_format_1(lipstick) if attrs.get("format_version") == 1 else lipstick

    @classmethod
    def from_json(cls, text: str | bytes) -> "Lipstick":
        return cls.from_dict(versioned.parse(text, "lipstick"))

    def to_json(self) -> str:
        if self.batched:
            raise SettingError("a batch of lipsticks, or a map, has no JSON form; store one lipstick at a time")
        plain = Lipstick(**{key: value.tolist() if is_tensor(value) else value for key, value in vars(self).items()})
        return versioned.dump({key: getattr(plain, key) for key in self.__dataclass_fields__}, FORMAT_VERSION)

    @property
    def batched(self) -> bool:
        """Whether some tensor has a leading axis, which makes this several lipsticks."""
        return any(is_tensor(value) and value.ndim > (key in COLORS) for key, value in vars(self).items())


type Attrs = Lipstick | Mapping[str, Any]


def as_lipstick(attrs: Attrs) -> Lipstick:
    return attrs if isinstance(attrs, Lipstick) else Lipstick.from_dict(attrs)


def from_format_1(lipstick: Lipstick) -> Lipstick:
    """In format 1, (1 - opacity)² of the lip's light came through. This is the lipstick that lets as much through."""
    from lipshade_kernels.layer import opacity_of

    return replace(lipstick, opacity=round(opacity_of((1 - lipstick.opacity) ** 2, _green(lipstick)), 4))


def format_1_opacity(lipstick: Lipstick) -> float:
    """The inverse of `from_format_1`, for networks and datasets of that format."""
    from lipshade_kernels.layer import transmitted

    return 1 - transmitted(lipstick.opacity, _green(lipstick)) ** 0.5


def _green(lipstick: Lipstick) -> float:
    return unit_rgb(lipstick.color or lipstick.center or lipstick.liner or "#000000")[1]


def _color(name: str, value: Any) -> Any:
    if not is_tensor(value):
        _refuse_array(name, value, 1)
        return parse_color(value, name)
    return _unit_tensor(name, value if value.is_floating_point() else value / 255, (3,))


def _refuse_array(name: str, value: Any, axes: int) -> None:
    if getattr(value, "ndim", 0) > axes:
        raise SettingError(f"{name} is an array of {value.shape}; give a batch or a map as a torch tensor")


def _unit_tensor(name: str, value: Any, shape: tuple[int, ...]) -> Any:
    """`shape` is that of one value."""
    channels = shape or (1,)
    if not shape and value.shape[1:] == (1,):  # as a network's last layer gives it
        value = value[:, 0]
    if not value.numel() or (shape not in (value.shape, value.shape[1:]) and value.shape[3:] != channels):
        shapes = "3, B x 3, or for a map B x h x w x 3" if shape else "(), B, or for a map B x h x w x 1"
        raise SettingError(f"{name} must have shape {shapes}, not {tuple(value.shape)}")
    low, high = extremes(value)
    if not 0 <= low <= high <= 1:
        raise SettingError(f"{name} must lie in 0..1; clamp the tensor, or pass it through a sigmoid")
    return value


def _unit_scalar(name: str, value: Any) -> Any:
    if is_tensor(value):
        return _unit_tensor(name, value, ())
    if not is_number(value):
        _refuse_array(name, value, 0)
        raise SettingError(f"{name} must be a number in 0..1, not {value!r}")
    if not 0 <= value <= 1:
        hint = f"; for {value:g}% give {value / 100:g}" if 1 < value <= 100 else ""
        raise SettingError(f"{name} must lie in 0..1, not {value}{hint}")
    return float(value)
