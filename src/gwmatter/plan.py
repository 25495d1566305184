"""From a config to everything that a run needs. What cannot work is refused here."""

import inspect
import logging
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace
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
        told = (
            *CHOICES,
            "dataset.classifier",
            "dataset.max_mass",
            "dataset.maps",
            "explain",
            "register",
            "tracking.experiment",
        )
        overrides = (override.partition("=") for override in self.config["command"]["overrides"])
        return " ".join(
            named
            + [
                f"{key.rpartition('.')[2]}={value}"
                for key, _, value in overrides
                if key not in told
            ]
        )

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
    seed, choices = config["seed"], dict(config["command"]["choices"])
    require(
        type(seed) is int and 0 <= seed < 2**24, "seed must be a whole number from 0 to 16 million"
    )
    require(isinstance(config["explain"], bool), "explain is true or false")
    require("estimator" in config["model"], f"model={choices['model']} has no `estimator` key")
    balance = _build(config["balance"], "balance")
    recipe = Recipe(
        _build(config["model"]["estimator"], "model"),
        balance["sampler"],
        balance["class_weights"],
        seed,
    )
    require(
        hasattr(recipe.estimator, "__sklearn_tags__"),
        f"model={choices['model']} is not a scikit-learn estimator",
    )
    tuner = _build(config["tune"], "tune") or None
    if tuner is not None:
        tuner = replace(tuner, space=config["model"].get("search") or {})
        tuner.check(recipe)
    split = _build(config["split"], "split")

    data = _build(config["dataset"], "dataset").load(regression=is_regressor(recipe.estimator))
    recipe.check(data)
    require(
        data.is_table or not config["explain"],
        "explain=true is for tables, and this dataset is maps",
    )
    was_chosen = any(override.startswith("split=") for override in config["command"]["overrides"])
    if split.by and split.by not in data.rows and not was_chosen:
        _log.info(
            "The table has no %s, so the split is stratified and its scores optimistic.", split.by
        )
        split, choices["split"] = (
            replace(split, splitter=StratifiedKFold(5, shuffle=True), by=None),
            "stratified",
        )
    name = {True: data.name, False: None, None: None}.get(
        config["register"], str(config["register"])
    )
    if name is not None:
        check_name(name, data.name)
    folds = split.draw(data)
    return Plan(config, choices, data, recipe, tuner, folds, split.flaw(data, folds), name)


def _build(node: Mapping[str, Any], section: str) -> Any:
    try:
        built = instantiate(node, _convert_="all")
        return (
            TypeAdapter(type(built)).validate_python(vars(built)) if is_dataclass(built) else built
        )
    except InstantiationException as error:
        raise InputError(f"{section}: {str(error.__cause__ or error).splitlines()[0]}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{section}.{fault['loc'][0]} is {fault['input']!r}: {fault['msg'].lower()}"
        ) from None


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
