"""A network's training rows, shuffled into batches."""

from collections.abc import Iterator

import torch

# With `batch_size: auto`, few rows get small batches, so that an epoch still has this many steps.
_STEPS_AN_EPOCH, _SMALLEST, _LARGEST = 50, 8, 128


class Batches:
    """(row, *shape) inputs and (row, output) targets, as slices of whole tensors, where a
    DataLoader collates rows one by one."""

    def __init__(
        self, inputs: torch.Tensor, targets: torch.Tensor, size: int | str, has_batch_norm: bool
    ) -> None:
        self.inputs, self.targets = inputs, targets
        automatic = min(max(len(inputs) // _STEPS_AN_EPOCH, _SMALLEST), _LARGEST)
        self.size = automatic if size == "auto" else int(size)
        # Batch normalisation fails on a last batch of one row.
        self.count = len(inputs) - (has_batch_norm and len(inputs) % self.size == 1)

    def __len__(self) -> int:
        return -(-self.count // self.size)

    def __iter__(self) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        order = torch.randperm(len(self.inputs))[: self.count].to(self.inputs.device)
        for rows in order.split(self.size):
            yield self.inputs[rows].float(), self.targets[rows]
