"""The light on a face, in linear RGB and camera axes: x right, y up, z toward the viewer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from lipshade_kernels.ops import normalize
from lipshade_kernels.records import Lamp
from lipshade_scenes.rigs import lamps_from_envmap

from ._util import versioned
from ._util.arrays import Array, floats
from ._util.files import PathLike, as_path
from ._util.tensors import extremes, is_tensor
from .errors import PhotoError, SettingError

FORMAT_VERSION = 1
MAX_LAMPS = 32
AXES = {"directions": 2, "colors": 2, "radii": 1, "ambient": 1, "exposure": 0, "cast": 1}
"""How many axes each field has in one light. A tensor with one more is a batch."""


@dataclass(frozen=True)
class Light:
    """Distant lamps and even ambient light, all multiplied by `exposure * cast`.

    Intensities are what a white surface shows, facing the lamp. `Light()` is the even white light under which a
    lipstick shows its `color`. Any field may be a torch tensor; other values are read back as tuples of floats.
    A tensor may have a batch axis before its whole shape, as in B x N x 3 directions, B x N radii or B exposures.
    """

    directions: Any = ()
    """Toward each lamp: N x 3, of any length."""
    colors: Any = 1.0
    """N x 3, or one grey level per lamp, or one for all."""
    radii: Any = 0.15
    """Each lamp's angular radius, in radians. A larger lamp gives a wider, dimmer highlight."""
    ambient: Any = None
    """RGB or a grey level. 1 if there are no lamps, else 0."""
    exposure: Any = 1.0
    cast: Any = 1.0

    def __post_init__(self) -> None:
        directions = _as_given("directions", self.directions)
        if directions.shape in ((0,), (3,)):  # no lamp, or one
            directions = directions.reshape(len(directions) // 3, 3)
        if directions.ndim < 2 or directions.shape[-1] != 3:
            raise SettingError(f"the light's directions must have shape N x 3, not {tuple(directions.shape)}")
        if (count := directions.shape[-2]) > MAX_LAMPS:
            raise SettingError(f"a light has at most {MAX_LAMPS} lamps, not {count}; put the rest in ambient")
        if self.ambient is None:
            object.__setattr__(self, "ambient", 0.0 if count else 1.0)
        for name, shape in zip(AXES, [(count, 3), (count, 3), (count,), (3,), (), (3,)]):
            values = directions if name == "directions" else _as_given(name, getattr(self, name))
            _check_range(name, values := _expanded(name, values, shape))
            object.__setattr__(self, name, values if is_tensor(values) else _tuples(values.tolist()))
        if len(sizes := self._batch_sizes() - {1}) > 1:
            raise SettingError(f"the light's batch sizes differ: {sorted(sizes)}; give one size, or single values")

    def _batch_sizes(self) -> set[int]:
        return {len(x) for name, axes in AXES.items() if is_tensor(x := getattr(self, name)) and x.ndim > axes}

    @property
    def batched(self) -> bool:
        """Whether some tensor has a batch axis, which makes this several lights."""
        return bool(self._batch_sizes())

    def _check_for_batch(self, count: int) -> None:
        """Refuses a batch of another size, and a tensor that could be meant for the lamps or for the `count` items."""
        if sizes := self._batch_sizes() - {1, count}:
            raise SettingError(f"the light is a batch of {sizes.pop()}, but what it lights is a batch of {count}")
        for name, parts in {"directions": "lamp", "colors": "lamp", "radii": "lamp", "ambient": "channel"}.items():
            x = getattr(self, name)
            # One that was expanded from a single value has a stride of 0, and means the same either way.
            if is_tensor(x) and x.ndim == AXES[name] and len(x) == count > 1 and x.stride(0):
                raise SettingError(
                    f"the light's {name} could be one for each {parts} or one for each of the {count} items; "
                    f"give {name}[None] for the first, or {name}[:, None] for the second"
                )

    @property
    def illuminant(self) -> Array:
        return np.multiply(self.cast, self.exposure)

    def lamps(self) -> list[Lamp]:
        """As the shader's functions take them: unit directions, and a trailing axis to broadcast over pixels."""
        lamps = (Lamp(*(floats(x)[..., None] for x in lamp)) for lamp in zip(self.directions, self.colors, self.radii))
        return [lamp._replace(direction=normalize(lamp.direction)) for lamp in lamps]

    @classmethod
    def from_envmap(cls, source: PathLike | Array, lamps: int = 6, exposure: float | None = None) -> "Light":
        """From a latitude-longitude map: a Radiance .hdr file, or linear H x W x 3 floats.

        The middle of the map is behind the camera. By default the exposure is the one at which a white surface
        facing the camera shows white.
        """
        found, ambient = lamps_from_envmap(read_envmap(source, 128), lamps)
        if exposure is None:
            frontal = ambient + sum(lamp.color * max(lamp.direction[2], 0) for lamp in found)
            exposure = 1 / max(float(frontal.mean()), 1e-9)
        directions, colors, radii = ([lamp[field] for lamp in found] for field in range(3))
        # The shader expects lights near 1, with the exposure as the photo's own.
        return cls(directions, np.reshape(colors, (-1, 3)) * exposure, radii, ambient * exposure)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Light":
        return cls(**versioned.known_fields(fields, cls.__dataclass_fields__, "light", FORMAT_VERSION))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Light":
        return cls.from_dict(versioned.parse(text, "light"))

    def to_json(self) -> str:
        if self.batched:
            raise SettingError("a batch of lights has no JSON form; store one light at a time")
        fields = {name: _numbers(name, getattr(self, name)).tolist() for name in self.__dataclass_fields__}
        return versioned.dump(fields, FORMAT_VERSION)


def as_light(light: Light | Mapping[str, Any]) -> Light:
    return light if isinstance(light, Light) else Light.from_dict(light)


def _as_given(name: str, value: Any) -> Any:
    """A tensor stays as it is, and so on its device."""
    return value if is_tensor(value) else _numbers(name, value)


def _expanded(name: str, values: Any, shape: tuple[int, ...]) -> Any:
    """An array broadcast to `shape`, or a tensor to that or to a batch of it."""
    given, tensor = tuple(values.shape), is_tensor(values)
    if name == "colors" and given == shape[:1]:  # a grey level for each lamp
        values = values[:, None]
    batch = given[:1] if tensor and len(given) == len(shape) + 1 and given[0] else ()
    try:
        return values.expand(batch + shape) if tensor else np.broadcast_to(values, shape)
    except (ValueError, RuntimeError):
        batched = " x ".join(["B", *map(str, shape)])
        raise SettingError(
            f"the light's {name} must have shape {shape}, or for a batch be a tensor of {batched}, not {given}"
        ) from None


def _check_range(name: str, values: Any) -> None:
    if 0 in values.shape:
        return
    if name == "directions":
        values = abs(values).sum(-1)
    low, high = extremes(values)
    if not math.isfinite(high - low):
        raise SettingError(f"the light's {name} must be finite")
    if name == "directions" and not low:
        raise SettingError("a lamp's direction cannot be zero; (0, 0, 1) is from the camera")
    if low < 0:
        raise SettingError(f"the light's {name} cannot be negative")
    if name == "radii" and high > math.pi / 2:
        raise SettingError("the light's radii are in radians, up to pi / 2")


def _numbers(name: str, value: Any) -> Array:
    try:
        values = np.asarray(value.detach().cpu() if is_tensor(value) else value, float)
    except (TypeError, ValueError, RuntimeError, OverflowError):
        raise SettingError(f"the light's {name} must be numbers, or one tensor") from None
    if not np.isfinite(values).all():
        raise SettingError(f"the light's {name} must be finite")
    return values


def _tuples(values: Any) -> Any:
    return tuple(map(_tuples, values)) if isinstance(values, list) else values


def read_envmap(source: PathLike | Array, width: int) -> Array:
    """Linear RGB, resampled to `width` by half that."""
    if isinstance(source, np.ndarray) or is_tensor(source):
        radiance = _numbers("environment map", source)
    else:
        try:
            decoded = cv2.imdecode(np.frombuffer(as_path(source).read_bytes(), np.uint8), cv2.IMREAD_UNCHANGED)
        except (OSError, cv2.error) as error:
            raise PhotoError(f"cannot read {str(source)!r}: {getattr(error, 'strerror', 'it is empty')}") from error
        if decoded is None or decoded.dtype.kind != "f":
            raise PhotoError(f"{str(source)!r} is no environment map; give a Radiance .hdr file")
        radiance = decoded[..., 2::-1]
    if radiance.ndim != 3 or radiance.shape[2] != 3 or not radiance.size:
        raise SettingError(f"an environment map is height x width x 3, not {radiance.shape}")
    return cv2.resize(
        np.ascontiguousarray(radiance.clip(0), np.float32), (width, width // 2), interpolation=cv2.INTER_AREA
    )
