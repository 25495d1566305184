"""Networks as scikit-learn estimators."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from gwmatter.errors import require
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.interface.contracts import Layout, OnEpoch, Predictor, Stopping, Validation
from gwmatter.learn.interface.estimators import MapEstimator, StoredClassifier, row_weights
from gwmatter.learn.storage import import_class

if TYPE_CHECKING:
    from gwmatter.learn.networks import Arguments, TrainedNetwork

BINS = 100
# For a network that needs them and has no defaults of its own.
_USUAL_OPTIONS = {"width": 32, "dropout": 0.0}


class NetworkEstimator(MapEstimator):
    """Trains a network on (row, channel, frequency, time) maps.

    network: the dotted path of an ``nn.Module``, which is built with ``shape`` and ``outputs``.
    options, width, dropout: its other arguments. The last two are passed only if they are set.
    learning_rate, weight_decay: the optimiser's. The rate warms up, holds, and then falls to zero.
    batch_size: the rows in a step. "auto" is a fiftieth of them, kept between 8 and 128.
    max_epochs: the length of that schedule.
    patience: how many epochs without a lower validation loss end the training.
    accelerator, precision: "auto", "cpu" or "cuda"; and "auto", 32 or "bf16".
    optimizer: "muon", or "adamw", which needs about three times as many epochs.
    random_state: seeds the weights and the batches.
    """

    _probe_outputs = 3

    def __init__(
        self,
        network: str = "gwmatter.learn.networks.PaperCNN",
        width: int | None = None,
        dropout: float | None = None,
        learning_rate: float = 0.002,
        weight_decay: float = 0.01,
        batch_size: int | str = "auto",
        max_epochs: int = 4,
        patience: int = 6,
        accelerator: str = "auto",
        precision: str | int = "auto",
        random_state: int = 0,
        options: Mapping[str, object] | None = None,
        optimizer: str = "muon",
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
        self.options = options
        self.optimizer = optimizer

    def check_layout(self, layout: Layout) -> None:
        counts = (
            1 if self.width is None else self.width,
            1 if self.batch_size == "auto" else self.batch_size,
            self.max_epochs,
            self.patience,
        )
        require(
            all(isinstance(count, int) and count > 0 for count in counts),
            "a network's width, batch_size, max_epochs and patience are whole numbers above zero",
        )
        require(str(self.precision) in ("auto", "32", "bf16"), "precision is auto, 32 or bf16")
        require(self.accelerator in ("auto", "cpu", "cuda"), "accelerator is auto, cpu or cuda")
        require(self.optimizer in ("muon", "adamw"), "optimizer is muon or adamw")
        require(isinstance(self.options, Mapping | None), "options has the form {depth: 3}")
        from gwmatter.learn.neural.probe import check_network

        check_network(self.network, self._arguments(list(map(int, layout)), self._probe_outputs))

    def _arguments(self, shape: list[int], outputs: int) -> Arguments:
        named = inspect.signature(import_class(self.network)).parameters
        given: dict[str, object] = {}
        for name, usual in _USUAL_OPTIONS.items():
            if (value := getattr(self, name)) is not None:
                given[name] = value
            elif name in named and named[name].default is inspect.Parameter.empty:
                given[name] = usual
        return cast(
            "Arguments", {"shape": shape, "outputs": outputs, **given, **(self.options or {})}
        )

    def _train(
        self,
        X: np.ndarray,
        targets: np.ndarray,
        validation: tuple[np.ndarray, np.ndarray] | None,
        on_epoch: OnEpoch | None,
        stopping: Stopping | None,
        checkpoints: Checkpoints | None,
    ) -> TrainedNetwork:
        """Fit (row, output) probabilities, then set the temperature on the validation rows."""
        from gwmatter.learn.networks import TrainedNetwork
        from gwmatter.learn.neural.loop import train

        arguments = self._arguments(list(X.shape[1:]), targets.shape[1])
        epochs = round(stopping["epochs"]) if stopping else self.max_epochs
        best = train(self, arguments, (X, targets), validation, on_epoch, epochs, checkpoints)
        temperature = stopping["temperature"] if stopping else 1.0
        if validation is not None:
            temperature = fitted_temperature(best.logits, validation[1])
        self.stopping_ = {"epochs": best.number + 1, "temperature": temperature}
        return TrainedNetwork(
            self.network, arguments, best.weights, temperature, accelerator=self.accelerator
        )


class NetworkClassifier(StoredClassifier, NetworkEstimator):
    """Predicts (row, class) probabilities, calibrated by a temperature on the validation rows."""

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        validation: Validation = None,
        on_epoch: OnEpoch | None = None,
        stopping: Stopping | None = None,
        checkpoints: Checkpoints | None = None,
    ) -> Self:
        maps, y = self._training_rows(X, y)
        targets = self._label_sets(y, None) * row_weights(sample_weight, len(y))[:, None]
        aside = validation and (self._rows(validation[0]), validation[1][:, None] == self.classes_)
        self.predictor_ = self._train(maps, targets, aside, on_epoch, stopping, checkpoints)
        return self


class NetworkRegressor(RegressorMixin, NetworkEstimator):
    """Learns a histogram of the target and predicts its 5, 50 and 95% points.

    Unlike three fitted quantiles, a histogram cannot cross itself, and it teaches the network from
    the whole of each answer. Its bins span the targets and a margin, or the network's own ``SPAN``.
    """

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        validation: Validation = None,
        on_epoch: OnEpoch | None = None,
        stopping: Stopping | None = None,
        checkpoints: Checkpoints | None = None,
    ) -> Self:
        maps, y = self._training_rows(X, y)
        y = y.astype(float)
        margin = 0.1 * np.ptp(y) or 1.0
        low, high = getattr(
            import_class(self.network), "SPAN", (y.min() - margin, y.max() + margin)
        )
        require(low <= y.min() <= y.max() <= high, f"this network covers {low:g} to {high:g} only")
        edges = np.linspace(low, high, BINS + 1)

        def histograms(values: np.ndarray) -> np.ndarray:
            distance = (values[:, None] - (edges[1:] + edges[:-1]) / 2) / (edges[1] - edges[0])
            near = np.maximum(1 - np.abs(distance), 1e-12)
            return near / near.sum(axis=1, keepdims=True)

        aside = validation and (self._rows(validation[0]), histograms(validation[1]))
        self.predictor_ = self._train(maps, histograms(y), aside, on_epoch, stopping, checkpoints)
        self.predictor_.edges = edges
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict(self._rows(X))

    def fitted_predictor(self) -> Predictor:
        """A subclass that predicts in its own way has to be kept whole."""
        return self.predictor_ if type(self).predict is NetworkRegressor.predict else self


def fitted_temperature(logits: np.ndarray, targets: np.ndarray) -> float:
    """The divisor of the logits that gives the least log loss.

    It is bounded because a few rows that are all classified rightly would drive it to zero.
    """

    def loss(temperature: float) -> float:
        return float(-(targets * log_softmax(logits / temperature, axis=1)).sum())

    return float(minimize_scalar(loss, bounds=(0.5, 5), method="bounded").x)
