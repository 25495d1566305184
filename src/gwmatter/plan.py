"""From a config to everything that a run needs. What cannot work is refused here."""

import inspect
import logging
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import TypeAdapter, ValidationError
from sklearn.base import is_regressor
from sklearn.model_selection import StratifiedKFold

from gwmatter import __version__
from gwmatter.config import CHOICES
from gwmatter.errors import InputError, require
from gwmatter.files.cache import fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.metrics import loss_name
from gwmatter.learn.model import QUANTILES
from gwmatter.learn.splits import Fold, benchmark
from gwmatter.learn.tuning import Tuner
from gwmatter.tracking.pyfunc import install_origin
from gwmatter.tracking.registry import check_name
from gwmatter.tracking.runs import DESCRIPTION

# A run's name tells these already, or they do not change its result.
_LEFT_OUT_OF_NAMES = (
    *CHOICES,
    "dataset.classifier",
    "dataset.max_mass",
    "dataset.maps",
    "explain",
    "register",
    "tracking.experiment",
)
_log = logging.getLogger(__name__)


@dataclass
class Plan:
    """``flaw`` says why the split cannot make a champion; ``name`` is None if nothing registers."""

    config: dict[str, Any]
    choices: dict[str, str]
    data: Dataset
    recipe: Recipe
    tuner: Tuner | None
    folds: list[Fold]
    flaw: str
    name: str | None

    @property
    def interface(self) -> dict[str, Any]:
        return {"inputs": self.data.layout, "outputs": list(self.data.classes or QUANTILES)}

    @property
    def key(self) -> str:
        """The same for two jobs that would give the same result."""
        source = inspect.getsourcefile(type(self.recipe.estimator))
        return fingerprint(
            self.config | {"tracking": None, "command": self.choices},
            self.data.fingerprint,
            __version__,
            source and Path(source),
        )

    @property
    def run_name(self) -> str:
        named = [self.data.name, self.choices["model"], self.choices["split"]]
        named += [
            self.choices[step] for step in ("balance", "tune") if self.choices[step] != "none"
        ]
        for override in self.config["command"]["overrides"]:
            key, _, value = override.partition("=")
            if key not in _LEFT_OUT_OF_NAMES:
                named.append(f"{key.rpartition('.')[2]}={value.rstrip('/').rpartition('/')[2]}")
        return " ".join(named)

    @property
    def about(self) -> dict[str, str]:
        steps = ", ".join(f"{step}={self.choices[step]}" for step in CHOICES[1:])
        ranges = self.data.settings.get("ranges", {})
        return {
            "data": self.data.description,
            "protocol": f"{steps}, seed={self.recipe.seed}; {len(self.folds)} held-out fold(s)",
            "valid range": "; ".join(
                f"{name} {low:.4g} to {high:.4g}" for name, (low, high) in ranges.items()
            )
            or "not stated",
        }

    def params(self) -> dict[str, Any]:
        sections = {name: self.config[name] for name in ("dataset", "split", "tune")}
        sections["model"] = self.config["model"]["estimator"]
        return self.choices | {"seed": self.recipe.seed} | dict(_flattened(sections, ""))

    def tags(self) -> dict[str, str]:
        return {
            "benchmark": benchmark(self.data, self.folds),
            "name": self.data.name,
            "data": self.data.description,
            "dataset_fingerprint": self.data.fingerprint,
            "loss_name": loss_name(self.data.classes),
            "version": __version__,
            "commit": _commit(),
            "gwmatter.job": self.key,
            DESCRIPTION: "\n\n".join(
                f"**{label.capitalize()}:** {text}" for label, text in self.about.items()
            ),
        } | ({"flaw": self.flaw} if self.flaw else {})


def make_plan(config: dict[str, Any]) -> Plan:
    choices = dict(config["command"]["choices"])
    recipe = _recipe(config)
    tuner = _settings(config, "tune") if config["tune"] else None
    if tuner is not None:
        tuner.space = config["model"].get("search") or {}
        tuner.check(recipe)
    split = _settings(config, "split")
    require(isinstance(config["explain"], bool), "explain is true or false")

    data = _settings(config, "dataset").load(regression=is_regressor(recipe.estimator))
    recipe.check(data)
    require(data.is_table or not config["explain"], "explain=true is for tables, not maps")

    was_chosen = any(override.startswith("split=") for override in config["command"]["overrides"])
    if split.by and split.by not in data.rows and not was_chosen:
        _log.info("With no %s, the split is stratified and its scores optimistic.", split.by)
        split = replace(split, splitter=StratifiedKFold(5, shuffle=True), by=None)
        choices["split"] = "stratified"
    name = _registry_name(config["register"], data)
    folds = split.draw(data)
    return Plan(config, choices, data, recipe, tuner, folds, split.flaw(data, folds), name)


def _recipe(config: dict[str, Any]) -> Recipe:
    seed, model = config["seed"], f"model={config['command']['choices']['model']}"
    require(type(seed) is int and 0 <= seed < 2**24, "seed is a whole number up to 16 million")
    require("estimator" in config["model"], f"{model} has no `estimator` key")
    estimator = _build(config["model"]["estimator"], model)
    require(hasattr(estimator, "__sklearn_tags__"), f"{model} is not a scikit-learn estimator")
    balance = _build(config["balance"], "balance")
    return Recipe(estimator, balance.get("sampler"), balance.get("class_weights", False), seed)


def _registry_name(register: Any, data: Dataset) -> str | None:
    if register is None or register is False:
        return None
    name = data.name if register is True else str(register)
    check_name(name, data.name)
    return name


def _build(node: Mapping[str, Any], section: str) -> Any:
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        raise InputError(f"{section}: {str(error.__cause__ or error).splitlines()[0]}") from None


def _settings(config: dict[str, Any], section: str) -> Any:
    """A section's dataclass, with each value checked against the type of its field."""
    built = _build(config[section], section)
    try:
        return TypeAdapter(type(built)).validate_python(vars(built))
    except ValidationError as error:
        fault = error.errors()[0]
        setting = f"{section}.{fault['loc'][0]}"
        raise InputError(f"{setting} is {fault['input']!r}: {fault['msg'].lower()}") from None


def _flattened(node: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif key != "_target_" and value is not None:
            yield f"{prefix}{key}", value


@cache
def _commit() -> str:
    checkout = Path(__file__).parents[2]
    if (checkout / ".git").exists():
        command = [
            "git",
            "-C",
            str(checkout),
            "describe",
            "--always",
            "--dirty",
            "--abbrev=40",
            "--exclude=*",
        ]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    return install_origin().get("vcs_info", {}).get("commit_id", "unknown")
