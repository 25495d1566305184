"""Muon (Jordan et al. 2024): a layer's step is its momentum, made orthogonal.

A layer's gradient is dominated by a few directions. Giving all of them the same length lets the
rest be learnt too, in about a third of AdamW's epochs. torch's own Muon takes no convolutions, and
computes in bf16 even where the hardware is slow at it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

# Lower than is usual for language models, since a fit here has only a few hundred steps.
_MOMENTUM = 0.7
# Three rounds of Jordan's polynomial bring singular values from 0.02 up to between 0.68 and 1.2.
# His five learn hardly better here, and would magnify the rounding errors of a Gram matrix.
_ROUNDS, _POLYNOMIAL = 3, (3.4445, -4.775, 2.0315)
# The rounds cost the cube of a matrix's shorter side, and past this more than they save.
_WIDEST = 256
_LAYERS = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)


class Muon(torch.optim.AdamW):
    """For the weights of linear and convolutional layers. Everything else is left to AdamW."""

    def __init__(
        self, network: nn.Module, rate: float, weight_decay: float, bf16: bool = False
    ) -> None:
        weights = [part.weight for part in network.modules() if isinstance(part, _LAYERS)]
        own = {id(each) for each in weights if min(len(each), each[0].numel()) <= _WIDEST}
        groups = [
            {"params": [each for each in network.parameters() if (id(each) in own) == is_own]}
            for is_own in (True, False)
        ]
        super().__init__(groups, rate, weight_decay=weight_decay, fused=True)
        self._precision = torch.bfloat16 if bf16 else torch.float32

    def step(self, closure: Callable[[], float] | None = None) -> Any:
        loss, group = closure and closure(), self.param_groups[0]
        for weight in group["params"]:
            if weight.grad is not None:
                self._move(weight, weight.grad, group["lr"], group["weight_decay"])
                # AdamW passes over what has no gradient.
                weight.grad = None
        super().step()
        return loss

    @torch.no_grad()
    def _move(
        self, weight: torch.Tensor, gradient: torch.Tensor, rate: float, decay: float
    ) -> None:
        if not (state := self.state[weight]):
            # AdamW expects a `step` in every state that it loads.
            state |= {"momentum": torch.zeros_like(weight), "step": torch.zeros(())}
        ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
        direction = orthogonalised(ahead.flatten(1).to(self._precision))
        # Each weight then moves by about the learning rate, as in AdamW's first steps.
        length = rate * max(direction.shape) ** 0.5
        weight.mul_(1 - rate * decay).sub_(direction.reshape(weight.shape), alpha=length)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """With the same singular vectors, and singular values near one.

    The Newton-Schulz rounds work on its small Gram matrix, so it is itself multiplied only twice.
    """
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    gram = matrix @ matrix.T
    # The norm is at least the largest eigenvalue, and the polynomial needs none to pass one.
    scale = gram.norm() + 1e-18
    gram /= scale
    product = factor = _factor(gram)
    for _ in range(_ROUNDS - 1):
        gram = factor @ gram @ factor
        factor = _factor(gram)
        product = factor @ product
    return product / scale.sqrt() @ matrix


def _factor(gram: torch.Tensor) -> torch.Tensor:
    constant, linear, square = _POLYNOMIAL
    factor = torch.addmm(gram, gram, gram, beta=linear, alpha=square)
    factor.diagonal().add_(constant)
    return factor
