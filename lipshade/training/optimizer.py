"""The optimizers and their schedule."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from .task import Recipe

_WARM_UP = 100  # steps


def optimizers_for(module: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    weights = [weight for weight in module.parameters() if weight.requires_grad]
    if recipe.optimizer == "adam":
        return [torch.optim.Adam(weights, recipe.rate, betas=(0.0, 0.9), weight_decay=1e-5)]
    if recipe.optimizer == "rmsprop":
        return [torch.optim.RMSprop(weights, recipe.rate, alpha=0.9)]
    hidden = [layer.weight for layer in module.modules() if isinstance(layer, nn.Conv2d) and layer.bias is None][1:]
    others = [weight for weight in weights if not any(weight is kernel for kernel in hidden)]
    return [ConvMuon(hidden, recipe.rate, 0.05), torch.optim.AdamW(others, recipe.rate, weight_decay=0)]


def rate_at(recipe: Recipe, step: int) -> float:
    if recipe.optimizer != "muon":
        return recipe.rate
    return recipe.rate * min(1, (step + 1) / _WARM_UP, (1 - step / recipe.steps) / 0.7)


class ConvMuon(torch.optim.Optimizer):
    """Nesterov momentum whose update is made near-orthogonal (Jordan et al. 2024), scaled to share AdamW's rate.

    torch's own takes only matrices, and works in bfloat16, which most CPUs emulate.
    """

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in (kernel for kernel in group["params"] if kernel.grad is not None):
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel)).lerp_(kernel.grad, 0.07)
                update = kernel.grad.lerp(momentum, 0.93).flatten(1)
                update = update / (update.norm() + 1e-9)
                for _ in range(5):  # Newton-Schulz
                    gram = update @ update.T
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.view(kernel.shape), alpha=group["lr"] * 0.2 * max(update.shape) ** 0.5)
