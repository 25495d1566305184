"""Networks as scikit-learn estimators."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from gwmatter.errors import require
from gwmatter.learn.base import MapEstimator, StoredClassifier, Validation
from gwmatter.learn.storage import import_class

BINS = 100


class _Network(MapEstimator):
    """``network`` is the dotted path of an ``nn.Module``; ``precision`` is auto, 32 or bf16."""

    def __init__(
        self,
        network: str = "gwmatter.learn.networks.PaperCNN",
        width: int = 32,
        dropout: float = 0.0,
        learning_rate: float = 0.002,
        weight_decay: float = 0.01,
        batch_size: int = 64,
        max_epochs: int = 12,
        patience: int = 4,
        accelerator: str = "auto",
        precision: str | int = "auto",
        random_state: int = 0,
    ) -> None:
        self.network = network
        self.width = width
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.patience = patience
        self.accelerator = accelerator
        self.precision = precision
        self.random_state = random_state

    def check_layout(self, layout: list[Any]) -> None:
        counts = (self.width, self.batch_size, self.max_epochs, self.patience)
        require(
            all(isinstance(count, int) and count > 0 for count in counts),
            "a network's width, batch_size, max_epochs and patience are whole numbers above zero",
        )
        require(str(self.precision) in ("auto", "32", "bf16"), "precision is auto, 32 or bf16")
        require(self.accelerator in ("auto", "cpu", "cuda"), "accelerator is auto, cpu or cuda")
        import_class(self.network)(layout, 2, self.width, self.dropout)

    def _train(
        self, X: np.ndarray, shares: np.ndarray, weight: Any, validation: Any, on_epoch: Any
    ) -> Any:
        """Fit (row, output) target shares, then set the temperature on the validation rows."""
        from gwmatter.learn.networks import TrainedNetwork
        from gwmatter.learn.training import train

        arguments = {
            "shape": list(X.shape[1:]),
            "outputs": shares.shape[1],
            "width": self.width,
            "dropout": self.dropout,
        }
        if weight is not None:
            shares = shares * weight[:, None]
        weights, logits = train(self, arguments, (X, shares), validation, on_epoch)
        temperature = 1.0 if validation is None else fitted_temperature(logits, validation[1])
        return TrainedNetwork(self.network, arguments, weights, temperature)


class NetworkClassifier(StoredClassifier, _Network):
    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        validation: Validation = None,
        on_epoch: Callable[[int, Mapping[str, float]], None] | None = None,
    ) -> "NetworkClassifier":
        shares = self._label_sets(y, None)
        if validation is not None:
            validation = (validation[0], validation[1][:, None] == self.classes_)
        self.predictor_ = self._train(X, shares, sample_weight, validation, on_epoch)
        return self


class NetworkRegressor(RegressorMixin, _Network):
    """Learns a histogram of the target and predicts its 5, 50 and 95% points.

    Unlike three fitted quantiles, a histogram cannot cross itself, and it teaches the network from
    the whole of each answer. Its bins span the targets and a margin, or the network's own ``SPAN``.
    """

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        validation: Validation = None,
        on_epoch: Callable[[int, Mapping[str, float]], None] | None = None,
    ) -> "NetworkRegressor":
        margin = 0.1 * np.ptp(y) or 1.0
        low, high = getattr(
            import_class(self.network), "SPAN", (y.min() - margin, y.max() + margin)
        )
        require(low <= y.min() <= y.max() <= high, f"this network covers {low:g} to {high:g} only")
        edges = np.linspace(low, high, BINS + 1)

        def shares(values: np.ndarray) -> np.ndarray:
            distance = (values[:, None] - (edges[1:] + edges[:-1]) / 2) / (edges[1] - edges[0])
            near = np.maximum(1 - np.abs(distance), 1e-12)
            return near / near.sum(axis=1, keepdims=True)

        if validation is not None:
            validation = (validation[0], shares(validation[1]))
        self.predictor_ = self._train(X, shares(y), None, validation, on_epoch)
        self.predictor_.edges = edges
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict(X)


def fitted_temperature(logits: np.ndarray, shares: np.ndarray) -> float:
    """The divisor of the logits that gives the least log loss.

    It is bounded because a few rows that are all classified rightly would drive it to zero.
    """

    def loss(temperature: float) -> float:
        return float(-(shares * log_softmax(logits / temperature, axis=1)).sum())

    return float(minimize_scalar(loss, bounds=(0.5, 5), method="bounded").x)
