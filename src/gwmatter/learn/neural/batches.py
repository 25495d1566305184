"""A network's training rows, shuffled into batches."""

from collections.abc import Iterator
from typing import NamedTuple

import torch

# A row with a lower loss than this is easy: its class has a probability of over 90%.
_EASY_LOSS = 0.1
# Even the easiest row has this chance to be in an epoch, so that the network cannot forget it.
_LEAST_CHANCE = 0.1


class Batch(NamedTuple):
    """(row, *shape) ``inputs``, their (row, output) ``targets``, and (row,) numbers and weights."""

    inputs: torch.Tensor
    targets: torch.Tensor
    rows: torch.Tensor
    weights: torch.Tensor


class Batches:
    """Slices of whole tensors, where a DataLoader collates rows one by one.

    With ``skip_easy_rows``, an epoch draws each row with a chance that follows its latest loss, and
    weights it by the inverse of that chance. This is importance sampling: each step's gradient has
    the same mean as with every row, and an epoch has as many steps.
    """

    def __init__(
        self,
        inputs: torch.Tensor,
        targets: torch.Tensor,
        size: int,
        skip_easy_rows: bool,
        has_batch_norm: bool,
    ) -> None:
        self.inputs, self.targets, self.size = inputs, targets, size
        # Batch normalisation would learn its statistics from the hard rows alone, and it fails on
        # a last batch of one row.
        self.skip_easy_rows = skip_easy_rows and not has_batch_norm
        self.count = len(inputs) - (has_batch_norm and len(inputs) % size == 1)
        self.losses = torch.full([len(inputs)], torch.inf, device=inputs.device)

    def __len__(self) -> int:
        return -(-self.count // self.size)

    def __iter__(self) -> Iterator[Batch]:
        order = torch.randperm(len(self.inputs))[: self.count].to(self.inputs.device)
        chance = (self.losses / _EASY_LOSS).nan_to_num(1).clamp(_LEAST_CHANCE, 1)
        if self.skip_easy_rows and (chance < 1).any():
            drawn = order[torch.rand(len(order)).to(order.device) < chance[order]]
            if len(drawn) >= len(self):
                for rows in drawn.tensor_split(len(self)):
                    yield self._batch(rows, len(self) / self.count / chance[rows])
                return
        for rows in order.split(self.size):
            yield self._batch(rows, torch.full_like(chance[rows], 1 / len(rows)))

    def record(self, batch: Batch, losses: torch.Tensor) -> None:
        """Note the (row,) losses that the network has just had."""
        self.losses[batch.rows.to(self.losses.device)] = losses.detach().to(self.losses.device)

    def _batch(self, rows: torch.Tensor, weights: torch.Tensor) -> Batch:
        return Batch(self.inputs[rows].float(), self.targets[rows], rows, weights)
