"""A batch of mouths as tensors, for rendering inside a training loop."""

import multiprocessing.context
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lipshade_kernels.fields import PIXEL_FIELDS

from .._util.arrays import Array, floats
from .._util.memory import check_memory
from .._util.tensors import is_tensor
from ..errors import SettingError, import_extra, unknown_name, whole_number
from ..face.face import Face, as_face
from ..light import AXES, Light
from ..photos.read import Source
from .on_device import light_tensors, on_device
from .resampling import PLAIN, Placement, cropped, pasted

if TYPE_CHECKING:
    from torch import Tensor

_METHODS = ("analytic", "corrected")
_LONGEST = 4096


class Mouths:
    """Upright crops of B mouths: all that the shader reads, as float32 tensors of B x h x w x channels on one device.

    Made with `from_faces`, or from a `photo` and any other fields, which default to a flat, fully covered surface.
    Indexing gives a smaller batch, and a `DataLoader` joins batches. Needs the torch extra.
    """

    photo: "Tensor"
    matte: "Tensor"
    normal: "Tensor"
    albedo: "Tensor"
    shading: "Tensor"

    _tensors: dict[str, "Tensor"]
    """The fields, those of the light, and `key`: towards the lamp that the corrector saw. The first axis is B."""
    _method: str | None
    _placements: tuple[Placement, ...] | None

    def __init__(self, photo: "Tensor", *, light: Light | Mapping[str, Any] | None = None, **fields: "Tensor") -> None:
        _torch()
        if not is_tensor(photo) or photo.ndim != 4 or not photo.numel():
            raise SettingError(f"photo must be a tensor of B x h x w x 3, not {_described(photo)}; see from_faces")
        given = {name: _checked(name, value, photo) for name, value in (fields | {"photo": photo}).items()}
        for name in PIXEL_FIELDS.keys() - given.keys():
            planes = given["photo"].new_tensor(PLAIN[name])[:, None, None, None].repeat(1, *photo.shape[:3])
            given[name] = planes.movedim(0, -1)
        lights = _light_fields(Light() if light is None else light, photo)
        first = lights["directions"][:, :1].sum(1).detach()  # zero if there is no lamp
        self._tensors = {name: given[name] for name in PIXEL_FIELDS} | lights
        self._tensors["key"] = _torch().nn.functional.normalize(first)
        self._method, self._placements = None, None

    @classmethod
    def from_faces(
        cls,
        faces: Face | Iterable[Face | Source],
        size: tuple[int, int] = (128, 64),
        *,
        method: str = "corrected",
        keep_photos: bool = True,
    ) -> "Mouths":
        """From faces of any photos, or from photos. `size` is the crops' width and height.

        `method` is "corrected" or "analytic". Without `keep_photos` the batch is lighter, and cannot `paste`.
        """
        torch = _torch()
        if method not in _METHODS:
            raise unknown_name("method for Mouths", method, _METHODS)
        if not isinstance(size, Sequence | np.ndarray) or len(size) != 2:
            raise SettingError(f"size must be a width and a height, such as (128, 64), not {size!r}")
        width, height = (whole_number("each side of size", side, 2, _LONGEST) for side in size)
        one = isinstance(faces, str | bytes) or not isinstance(faces, Iterable) or getattr(faces, "ndim", 0) in (2, 3)
        if not (sources := [faces] if one or hasattr(faces, "read") else list(faces)):  # type: ignore[arg-type]
            raise SettingError("the list of faces is empty; give at least one")
        shape, lights, placements = (len(sources), height, width), [], []
        check_memory(
            4 * sum(PIXEL_FIELDS.values()) * int(np.prod(shape)), "these mouths", "take fewer, or a smaller size"
        )
        planes = {
            name: torch.empty(count, *shape, dtype=torch.float32, device="cpu") for name, count in PIXEL_FIELDS.items()
        }
        for n, source in enumerate(sources):
            fields, light, placement = cropped(as_face(source), (width, height), method)  # type: ignore[arg-type]
            for name, field in fields.items():
                planes[name][:, n] = torch.from_numpy(field.transpose(2, 0, 1))
            lights.append(light)
            placements += [placement] * keep_photos
        tensors = {name: field.movedim(0, -1) for name, field in planes.items()}
        tensors |= {name: torch.from_numpy(floats([getattr(light, name) for light in lights])) for name in AXES}
        tensors["key"] = torch.nn.functional.normalize(tensors["directions"][:, 0])
        return _made(tensors, method, tuple(placements) or None)

    @property
    def fields(self) -> dict[str, "Tensor"]:
        """Every B x h x w x channels field, by name. Each is an attribute too."""
        return {name: self._tensors[name] for name in PIXEL_FIELDS}

    @property
    def light(self) -> Light:
        """Each face's own, as a batch, in the crop's axes."""
        return Light(**{name: self._tensors[name] for name in AXES})

    @property
    def size(self) -> tuple[int, int]:
        """The crops' width and height."""
        return self.photo.shape[-2], self.photo.shape[-3]

    @property
    def affines(self) -> Array:
        """B x 2 x 3: from each photo's pixels to its crop's, as `cv2.warpAffine` takes them."""
        return np.array([placement.affine for placement in self._placed()])

    @property
    def device(self) -> Any:
        return self.photo.device

    def replace(self, **fields: Any) -> "Mouths":
        """New mouths with these fields, or this `light`. Each field has the shape and device of the one it replaces."""
        lights = _light_fields(fields.pop("light"), self.photo) if "light" in fields else {}
        changed = {name: _checked(name, value, self.photo) for name, value in fields.items()}
        return _made(self._tensors | lights | changed, self._method, self._placements)

    def to(self, device: Any, non_blocking: bool = False) -> "Mouths":
        """On that device. The fields stay float32."""
        if isinstance(device, _torch().dtype):
            raise SettingError("Mouths are always float32; give a device, such as 'cuda'")
        return self._each(lambda x: x.to(device=device, non_blocking=non_blocking))

    def pin_memory(self) -> "Mouths":
        """What a `DataLoader` with `pin_memory=True` calls."""
        return self._each(lambda x: x.pin_memory())

    def paste(self, results: "Tensor") -> list[Array]:
        """The whole photos, as `render(face, ...)` gives them, with B x h x w x 3 `results` in place of the crops."""
        if not is_tensor(results) or results.shape != self.photo.shape or not results.is_floating_point():
            raise SettingError(f"results must be floats of shape {tuple(self.photo.shape)}, not {_described(results)}")
        if not np.isfinite(crops := results.detach().float().cpu().numpy()).all():
            raise SettingError("results must be finite, and these hold NaN or infinity")
        return [pasted(crop, placement) for crop, placement in zip(crops, self._placed())]

    def _placed(self) -> tuple[Placement, ...]:
        if self._placements is None:
            raise SettingError("these mouths have no photos; make them with from_faces and keep_photos")
        return self._placements

    def _each(self, change: Callable[["Tensor"], "Tensor"]) -> "Mouths":
        return _made({name: change(x) for name, x in self._tensors.items()}, self._method, self._placements)

    def __getattr__(self, name: str) -> "Tensor":
        if name not in PIXEL_FIELDS:
            raise AttributeError(f"Mouths has no field {name!r}")
        return self._tensors[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"Mouths do not change; use replace({name}=...)")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self.photo)

    def __getitem__(self, index: Any) -> "Mouths":
        """A number gives a batch of one."""
        if isinstance(index, tuple):
            raise SettingError("Mouths are indexed by item alone; to cut a crop, index its fields")
        chosen = np.arange(len(self))[index.cpu().numpy() if is_tensor(index) else index].reshape(-1).tolist()
        if not chosen:
            raise SettingError("that index leaves no mouths; a batch holds at least one")
        run = slice(chosen[0], chosen[-1] + 1)
        items = run if chosen == list(range(run.start, run.stop)) else chosen  # a slice copies nothing
        tensors = {name: _items_first(_planar(name, x)[:, items], name) for name, x in self._tensors.items()}
        return _made(tensors, self._method, self._placements and tuple(self._placements[n] for n in chosen))

    def __iter__(self) -> Iterator["Mouths"]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        """As one tensor, since each that comes from a `DataLoader`'s worker holds a file open."""
        parts = {name: _planar(name, x.detach()) for name, x in self._tensors.items()}
        shapes = {name: tuple(x.shape) for name, x in parts.items()}
        values: Any = _torch().cat([x.flatten() for x in parts.values()])
        if multiprocessing.context.get_spawning_popen() and values.is_cpu:
            # torch would hand a starting process this tensor's file, which is closed before that process gets it.
            values = values.numpy()
        return _unpacked, (values, shapes, self._method, self._placements)

    def __repr__(self) -> str:
        return f"<Mouths: {len(self)} of {self.size[0]} x {self.size[1]} on {self.device}>"


def _made(tensors: dict[str, "Tensor"], method: str | None, placements: tuple[Placement, ...] | None) -> Mouths:
    mouths = object.__new__(Mouths)
    mouths._tensors, mouths._method, mouths._placements = tensors, method, placements
    return mouths


def _planar(name: str, tensor: "Tensor") -> "Tensor":
    """With the items on the second axis. A field is stored a channel at a time, which a CPU reads fastest."""
    return tensor.movedim(-1, 0) if name in PIXEL_FIELDS else tensor[None]


def _items_first(tensor: "Tensor", name: str) -> "Tensor":
    """The inverse of `_planar`."""
    return tensor.movedim(0, -1) if name in PIXEL_FIELDS else tensor[0]


def _unpacked(values: "Tensor | Array", shapes: dict[str, tuple[int, ...]], *rest: Any) -> Mouths:
    parts = _torch().as_tensor(values).split([int(np.prod(shape)) for shape in shapes.values()])
    return _made({name: _items_first(x.view(shapes[name]), name).detach() for name, x in zip(shapes, parts)}, *rest)


def _joined(batches: Sequence[Mouths], **_: Any) -> Mouths:
    kinds = {(x.size, x._method, x._tensors["radii"].shape[1], str(x.device)) for x in batches}
    if len(kinds) > 1:
        raise SettingError(f"mouths in one batch need one size, method, number of lamps and device, not {kinds}")
    tensors = {
        name: _items_first(_torch().cat([_planar(name, x._tensors[name]) for x in batches], 1), name)
        for name in batches[0]._tensors
    }
    placements = tuple(placement for x in batches for placement in x._placements or ())
    return _made(tensors, batches[0]._method, placements if len(placements) == len(tensors["photo"]) else None)


@cache
def _torch() -> Any:
    """Torch, taught to collate `Mouths`, and to look inside them in `torch.func`."""
    torch = import_extra("torch", "torch", "Mouths")
    from torch.utils._pytree import SUPPORTED_NODES, register_pytree_node
    from torch.utils.data._utils.collate import default_collate_fn_map

    default_collate_fn_map[Mouths] = _joined
    if Mouths not in SUPPORTED_NODES:  # two threads may both get here
        register_pytree_node(
            Mouths,
            lambda mouths: (
                list(mouths._tensors.values()),
                (tuple(mouths._tensors), mouths._method, mouths._placements),
            ),
            lambda leaves, rest: _made(dict(zip(rest[0], leaves)), *rest[1:]),
        )
    return torch


def _described(value: Any) -> str:
    return f"{value.dtype} of {tuple(value.shape)}" if is_tensor(value) else type(value).__name__


def _checked(name: str, value: Any, photo: "Tensor") -> "Tensor":
    if name not in PIXEL_FIELDS:
        raise unknown_name("field of Mouths", name, [*PIXEL_FIELDS, "light"])
    shape = (*photo.shape[:-1], PIXEL_FIELDS[name])
    if not is_tensor(value) or value.shape != shape or not value.is_floating_point():
        raise SettingError(f"{name} must be a tensor of floats with shape {shape}, not {_described(value)}")
    return on_device(name, value, photo.device)


def _light_fields(light: Light | Mapping[str, Any], photo: "Tensor") -> dict[str, "Tensor"]:
    if photo.ndim == 3:  # one item, under vmap
        return {name: x[0] for name, x in light_tensors(light, 1, photo.device).items()}
    return {
        name: x.expand(len(photo), *x.shape[1:]) for name, x in light_tensors(light, len(photo), photo.device).items()
    }
