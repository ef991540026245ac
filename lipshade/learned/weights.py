"""Trained modules as safetensors files."""

import copy
from pathlib import Path
from typing import ClassVar, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from .._util.files import PathLike, atomic_write
from ..errors import LipshadeError
from ..networks.runner import weights_path

FORMAT_VERSION = "2"
"""Format 1 differs only in that its corrector has no layers for wear."""


class Stored(nn.Module):
    """A network that is kept in `NAME.safetensors`."""

    name: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()
    """Attributes that are stored with the weights, and are the constructor's arguments. Older files lack some."""
    stored_as: ClassVar[torch.dtype] = torch.float16

    @classmethod
    def load(cls, path: PathLike | None = None) -> Self:
        """From the safetensors file that training writes; by default, the one in LIPSHADE_WEIGHTS or the package."""
        tensors, settings = read_weights(path, cls.name)
        try:
            module = cls(**{key: value for key, value in settings.items() if key in cls.settings})
            module.load_state_dict(tensors)
        except RuntimeError as error:
            file = str(path or weights_path(f"{cls.name}.safetensors"))
            raise LipshadeError(f"the layers in {file!r} are not those of the {cls.name} network") from error
        return module.eval()

    def save(self, path: Path) -> Path:
        settings = {key: getattr(self, key) for key in self.settings}
        return save_weights(copy.deepcopy(self).to(self.stored_as), path, self.name, **settings)


def save_weights(module: nn.Module, path: Path, network: str, **settings: str) -> Path:
    tensors = {key: value.cpu().contiguous() for key, value in module.state_dict().items()}
    with atomic_write(path) as file:
        file.write(
            safetensors.torch.save(tensors, {"lipshade_weights": FORMAT_VERSION, "network": network, **settings})
        )
    return path


def read_weights(path: PathLike | None, network: str) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors and settings in `path`, or by default in the shipped file."""
    path = weights_path(f"{network}.safetensors") if path is None else Path(path)
    try:
        with safetensors.safe_open(path, "pt") as file:
            settings = file.metadata() or {}
            if settings.get("lipshade_weights") not in ("1", FORMAT_VERSION) or settings.get("network") != network:
                raise LipshadeError(f"{str(path)!r} holds no {network} weights of format 1 or {FORMAT_VERSION}")
            return {key: file.get_tensor(key) for key in file.keys()}, settings  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise LipshadeError(
            f"cannot read {str(path)!r} as safetensors; `lipshade train {network}` writes it"
        ) from error
