"""Muon for convolutions. torch's own takes only matrices, and works in bfloat16, which most CPUs emulate."""

from collections.abc import Iterable

import torch
from torch import Tensor


class ConvMuon(torch.optim.Optimizer):
    """Nesterov momentum whose update is made near-orthogonal (Jordan et al. 2024), scaled to share AdamW's rate."""

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel)).lerp_(kernel.grad, 0.07)
                update = kernel.grad.lerp(momentum, 0.93).flatten(1)
                update = update / (update.norm() + 1e-9)
                for _ in range(5):  # Newton-Schulz
                    gram = update @ update.T
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.view(kernel.shape), alpha=group["lr"] * 0.2 * max(update.shape) ** 0.5)
