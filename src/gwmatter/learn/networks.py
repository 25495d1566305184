"""Plain torch networks, which keep the ``Network`` contract, and a trained one as arrays."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypedDict, cast

import numpy as np
import torch
from torch import nn

from gwmatter.errors import require
from gwmatter.learn.devices import device_for
from gwmatter.learn.interface.contracts import Inputs, Network
from gwmatter.learn.model import histogram_quantiles
from gwmatter.learn.storage import Stored, import_class

_PREDICTION_BATCH = 256


class PaperCNN(nn.Sequential):
    """Table 5 of the supernova paper: 355,589 parameters for a 28 by 28 image and five classes."""

    def __init__(self, shape: list[int], outputs: int, width: int = 32, dropout: float = 0) -> None:
        channels, rows, columns = shape
        layers: list[nn.Module] = []
        for filters in (width, 2 * width, 4 * width):
            # Pooling commutes with the activation, which then has a quarter of the work.
            convolution = nn.Conv2d(channels, filters, 3, padding=1)
            layers += [convolution, nn.MaxPool2d(2, ceil_mode=True), nn.LeakyReLU(0.1)]
            channels, rows, columns = filters, -(-rows // 2), -(-columns // 2)
        super().__init__(
            *layers,
            nn.Flatten(),
            nn.Dropout(dropout),
            nn.Linear(channels * rows * columns, 4 * width),
            nn.LeakyReLU(0.1),
            nn.Linear(4 * width, outputs),
        )


class Dense(nn.Sequential):
    """Three hidden layers on the flattened map."""

    def __init__(self, shape: list[int], outputs: int, width: int = 32, dropout: float = 0) -> None:
        sizes = [int(np.prod(shape)), 8 * width, 4 * width, 2 * width]
        layers: list[nn.Module] = [nn.Flatten()]
        for before, after in pairwise(sizes):
            layers += [nn.Linear(before, after), nn.LeakyReLU(0.1), nn.Dropout(dropout)]
        super().__init__(*layers, nn.Linear(sizes[-1], outputs))


class Arguments(TypedDict):
    """A network's own options stand beside these."""

    shape: list[int]
    outputs: int


def build(path: str, arguments: Arguments) -> nn.Module:
    """With its channels last in memory, which is faster, unless its ``view`` calls forbid that."""
    network = cast(Network, import_class(path))(**arguments)
    require(isinstance(network, nn.Module), f"{path} is not a torch.nn.Module")
    try:
        logits(
            network.to(memory_format=torch.channels_last),
            torch.zeros(2, *arguments["shape"]),
            "cpu",
        )
    except Exception:
        network.to(memory_format=torch.contiguous_format)
    return network.train()


@dataclass
class TrainedNetwork(Stored):
    """``edges`` bound the bins over which a regressor's outputs spread its belief."""

    network: str
    arguments: Arguments
    weights: dict[str, np.ndarray]
    temperature: float = 1.0
    edges: np.ndarray | None = None
    accelerator: str = "auto"

    def named_classes(self) -> list[str]:
        return [self.network]

    def predict_proba(self, X: Inputs) -> np.ndarray:
        network = build(self.network, self.arguments)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        maps = torch.from_numpy(np.require(np.asarray(X), requirements=["C", "W"]))
        device = device_for(self.accelerator if len(maps) > _PREDICTION_BATCH else "cpu")
        network.to(device)
        outputs = logits(network, maps, device)
        return torch.softmax(outputs.double() / self.temperature, dim=1).cpu().numpy()

    def predict(self, X: Inputs) -> np.ndarray:
        """(row, quantile) values."""
        assert self.edges is not None
        return histogram_quantiles(self.predict_proba(X), self.edges)


@torch.no_grad()
def logits(network: nn.Module, inputs: torch.Tensor, device: torch.device | str) -> torch.Tensor:
    network.eval()
    batches = inputs.split(_PREDICTION_BATCH)
    return torch.cat([network(batch.to(device, torch.float32)).float() for batch in batches])
