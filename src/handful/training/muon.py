"""Muon (Jordan et al., 2024) for a network's inner matrices, and AdamW for the rest."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.93
_QUINTIC = (3.4445, -4.775, 2.0315)


class MuonAdamW(torch.optim.AdamW):
    """One optimizer, as Lightning's automatic mode needs. Both halves take the same rate."""

    def __init__(
        self, weights: Iterable[Tensor], matrices: list[Tensor], rate: float, decay: float
    ) -> None:
        others = [weight for weight in weights if not any(weight is m for m in matrices)]
        groups = [{"params": others}, {"params": matrices}]
        super().__init__(groups, rate, weight_decay=decay, foreach=True)

    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        group = self.param_groups[1]
        with torch.no_grad():
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                self.state[matrix].setdefault("step", torch.tensor(0.0))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=0.2 * max(matrix.shape) ** 0.5 * group["lr"])
                # AdamW passes over whatever has no gradient.
                matrix.grad = None
        super().step()
        return loss


def _orthogonal(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (float(x.norm()) + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = _QUINTIC[0] * x + (_QUINTIC[1] * gram + _QUINTIC[2] * gram @ gram) @ x
    return x.T if tall else x
