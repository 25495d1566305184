"""A fitted model with all that is needed to use it, and its folder on disk."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self, cast

import numpy as np

from gwmatter import __version__
from gwmatter.errors import Diverged, parsing, reading, require
from gwmatter.learn.interface.contracts import (
    Classifier,
    Ensemble,
    Inputs,
    Layout,
    Predictor,
    Regressor,
)
from gwmatter.learn.interface.features import column_names, flat, named_columns
from gwmatter.learn.interface.records import About, Settings, Uncertainty
from gwmatter.learn.storage import Stored, load_estimator, save_estimator

FORMAT_VERSION = 2
QUANTILES = {"low": 0.05, "median": 0.5, "high": 0.95}
# The same points of a standard normal variable.
NORMAL_POINTS = np.array([-1.6448536, 0, 1.6448536])


@dataclass
class Model:
    """A fitted estimator, with all that is needed to use it.

    estimator, name: the fitted object, and the name that it registers under.
    layout: the columns of the table that it takes, or the shape of one map.
    classes, seen: its classes, and the positions of those that it was trained on. With no classes
        it is a regressor.
    flatten: whether the estimator gets each map as one row of numbers.
    settings, uncertainty: the range of its training data, and how far to trust its probabilities.
    about: its data, protocol and held-out scores, in words.
    origins: fingerprints of its training rows, where it records them.
    """

    estimator: Predictor
    name: str
    layout: Layout
    classes: list[str]
    seen: list[int]
    flatten: bool = False
    settings: Settings = field(default_factory=Settings)
    uncertainty: Uncertainty = field(default_factory=Uncertainty)
    about: About = field(default_factory=About)
    origins: list[str] | None = None

    @property
    def outputs(self) -> list[str]:
        return self.classes or list(QUANTILES)

    @property
    def takes_table(self) -> bool:
        return isinstance(self.layout[0], str)

    def predict(self, inputs: Inputs) -> np.ndarray:
        """(row, class) probabilities, or a regressor's (row, 3) low, median and high points.

        inputs: a DataFrame or mapping with the columns of ``layout``, masses in solar masses; or
            a (row, 1, frequency, time) array of maps.
        """
        inputs = self._arrange(inputs)
        if self.classes:
            given = self._widen(cast(Classifier, self.estimator).predict_proba(inputs))
        else:
            given = np.asarray(cast(Regressor, self.estimator).predict(inputs), float)
            require(
                given.shape[1:] == (len(QUANTILES),),
                "a regressor must predict three columns: low, median and high",
            )
        if not np.isfinite(given).all():
            raise Diverged(
                "the model predicts NaN; try other settings, such as a lower learning rate"
            )
        return given

    @property
    def has_draws(self) -> bool:
        """Whether it is an ensemble that carries its own uncertainty."""
        return isinstance(self.estimator, Ensemble)

    def draws(self, inputs: Inputs) -> np.ndarray:
        """Each ensemble member's (member, row, class) probabilities, for the same ``inputs``."""
        return self._widen(cast(Ensemble, self.estimator).draws(self._arrange(inputs)))

    def save(self, folder: Path) -> None:
        """Write it into ``folder``, as JSON and arrays or text, and never as a pickle."""
        import sklearn

        folder.mkdir(parents=True, exist_ok=True)
        save_estimator(self.estimator, folder)
        versions = {
            "format_version": FORMAT_VERSION,
            "gwmatter_version": __version__,
            "scikit_learn_version": sklearn.__version__,
        }
        card = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "estimator"}
        (folder / "model.json").write_text(json.dumps(versions | card) + "\n")

    @classmethod
    def load(cls, folder: str | Path, trust: bool = False) -> Self:
        """Open an exported ``folder``. With ``trust`` it may import classes of your own."""
        folder = Path(folder)
        with reading(folder):
            require(
                (folder / "model.json").is_file(),
                "is not a model folder; make one with `gwmatter models export`",
            )
            with parsing("a model"):
                card = json.loads((folder / "model.json").read_text())
                require(
                    card["format_version"] <= FORMAT_VERSION,
                    f"was saved by gwmatter {card['gwmatter_version']}; upgrade to open it",
                )
                card.setdefault("origins", None)
                known = {f.name: card[f.name] for f in fields(cls) if f.name != "estimator"}
            return cls(load_estimator(folder, trust), **known)

    def _arrange(self, inputs: Inputs) -> Inputs:
        if not self.takes_table:
            array = np.asarray(inputs)
            require(
                list(array.shape[1:]) == self.layout,
                f"{self.name} takes rows of shape {tuple(self.layout)}, not {array.shape[1:]}",
            )
            require(np.isfinite(array).all(), "the maps hold NaN or infinity")
            return flat(array) if self.flatten else array
        columns = named_columns(inputs, list(map(str, self.layout)))
        for name, usual in self.settings.get("optional", {}).items():
            given = inputs[name] if name in (column_names(inputs) or ()) else usual
            columns[name] = np.zeros_like(columns[str(self.layout[0])]) + np.asarray(given, float)
        for name, column in columns.items():
            require(np.isfinite(column).all(), f"{name} holds NaN or infinity")
            low, high = self.settings.get("limits", {}).get(name, (-np.inf, np.inf))
            require(
                ((low <= column) & (column <= high)).all(),
                f"{name} must lie between {low:g} and {high:g}",
            )
        if isinstance(self.estimator, Stored):
            return columns
        import pandas as pd

        return pd.DataFrame(columns)

    def _widen(self, probabilities: np.ndarray) -> np.ndarray:
        if len(self.seen) == len(self.classes):
            return np.asarray(probabilities, float)
        wide = np.zeros((*probabilities.shape[:-1], len(self.classes)))
        wide[..., self.seen] = probabilities
        return wide


def histogram_quantiles(histograms: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(row, 3) low, median and high points of (row, bin) probabilities."""
    below = np.pad(histograms.cumsum(axis=1), ((0, 0), (1, 0)))
    return np.array([np.interp(list(QUANTILES.values()), row, edges) for row in below])
