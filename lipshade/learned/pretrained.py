"""ImageNet weights from the timm organisation on Hugging Face, or from the user's own folder."""

from pathlib import Path

import huggingface_hub.constants
import safetensors
import torch
from torch import Tensor

from lipshade_kernels import forking

from ..errors import LipshadeError
from ..networks.runner import weights_path

REVISIONS = {
    "resnet18": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "resnet50": "767268603ca0cb0bfe326fa87277f19c419566ef",
    "inception_v3": "393d84cc85c467d8fbc0dc81a65c04e87a32572c",
    "vgg16": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}
"""Commits, so that scores and pictures do not change with a repository. Other models follow their main branch."""

# Every request reads this flag. Its environment variable counts only if it is set before the hub's first import.
huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
# Some machines set this to years, which overflows the wait for a connection in httpcore2. A day is as good.
huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT = min(huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT, 86_400)


@forking.in_children
def _one_torch_thread() -> None:
    """Once a network has run here, a child would wait for OpenMP's threads. `DataLoader`'s workers do the same."""
    torch.set_num_threads(1)


def pretrained(name: str, prefix: str = "") -> dict[str, Tensor]:
    """The tensors of timm's model of that name, in torchvision's layout, whose keys start with `prefix`."""
    path = weights_path(f"{name}.safetensors")
    path = path if path.exists() else _downloaded(name)
    try:
        with safetensors.safe_open(path, "pt") as file:
            return {key: file.get_tensor(key) for key in file.keys() if key.startswith(prefix)}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise LipshadeError(f"cannot read {str(path)!r} as safetensors; fetch it again") from error


def _downloaded(name: str) -> Path:
    recipe = "a1" if name in ("resnet18", "resnet50") else "tv"
    repository, file, revision = f"timm/{name}.{recipe}_in1k", "model.safetensors", REVISIONS.get(name)
    # For a branch, `hf_hub_download` would check a cached file against the server on every run.
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(repository, file, revision=revision), str):
        return Path(cached)
    try:
        return Path(huggingface_hub.hf_hub_download(repository, file, revision=revision, token=False))
    except (OSError, ValueError) as error:
        raise LipshadeError(
            f"cannot download {repository} from Hugging Face ({type(error).__name__}); save its model.safetensors as "
            f"{name}.safetensors in a folder, and name that folder in LIPSHADE_WEIGHTS"
        ) from error
