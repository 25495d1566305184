"""From a config to everything that a run needs. What cannot work is refused here."""

import logging
from dataclasses import dataclass, replace
from typing import cast, get_type_hints

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import TypeAdapter, ValidationError
from sklearn.base import is_regressor
from sklearn.model_selection import StratifiedKFold

from gwmatter.config import CHOICES, Config, Section
from gwmatter.errors import InputError, require
from gwmatter.learn.dataset import Dataset, DatasetSource
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.interface.contracts import Sampler
from gwmatter.learn.interface.records import About
from gwmatter.learn.model import QUANTILES
from gwmatter.learn.neural import NetworkEstimator
from gwmatter.learn.splits import Fold, Split
from gwmatter.learn.tuning import Entry, Tuner
from gwmatter.provenance import flattened, run_tags, short_overrides
from gwmatter.tracking.registry import Interface, check_name

_log = logging.getLogger(__name__)


@dataclass
class Plan:
    """``caveat`` says why it cannot make a champion. ``name`` is None if nothing registers."""

    config: Config
    choices: dict[str, str]
    data: Dataset
    recipe: Recipe
    tuner: Tuner | None
    folds: list[Fold]
    caveat: str
    name: str | None

    @property
    def interface(self) -> Interface:
        return {"inputs": self.data.layout, "outputs": list(self.data.classes or QUANTILES)}

    @property
    def run_name(self) -> str:
        named = [self.data.name, self.choices["model"], self.choices["split"]]
        named += [
            self.choices[step] for step in ("balance", "tune") if self.choices[step] != "none"
        ]
        return " ".join([*named, *short_overrides(self.config)])

    @property
    def about(self) -> About:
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

    def params(self) -> dict[str, object]:
        config = self.config
        sections = {"dataset": config["dataset"], "split": config["split"], "tune": config["tune"]}
        sections["model"] = config["model"]["estimator"]
        params = {**self.choices, "seed": self.recipe.seed, **dict(flattened(sections))}
        # Tuning replaces these, and what it finds is logged later.
        searched = {model_param(name) for name in (self.tuner.space if self.tuner else ())}
        return {name: value for name, value in params.items() if name not in searched}

    def tags(self) -> dict[str, str]:
        return run_tags(self.data, self.folds, self.about, self.caveat)


def model_param(name: str) -> str:
    """A run's name for an estimator's parameter."""
    return f"model.{name.replace('__', '.')}"


def dataset_source(config: Config) -> DatasetSource:
    return cast(DatasetSource, _settings(config["dataset"], "dataset"))


def make_plan(config: Config) -> Plan:
    choices = dict(config["command"]["choices"])
    recipe = make_recipe(config)
    tuner = cast(Tuner, _settings(config["tune"], "tune")) if config["tune"] else None
    if tuner is not None:
        tuner.space = cast(dict[str, Entry], config["model"].get("search") or {})
        tuner.check(recipe)
    split = cast(Split, _settings(config["split"], "split"))
    require(isinstance(config["explain"], bool), "explain is true or false")

    data = dataset_source(config).load(regression=is_regressor(recipe.estimator))
    recipe.check(data)
    for example in tuner.examples() if tuner else ():
        recipe.with_params(example).check(data)
    require(data.is_table or not config["explain"], "explain=true is for tables, not maps")
    require(data.classes or not config["explain"], "explain=true is for classifiers")

    was_chosen = any(override.startswith("split=") for override in config["command"]["overrides"])
    if split.by and split.by not in data.rows and not was_chosen:
        _log.info("With no %s, the split is stratified and its scores optimistic.", split.by)
        split = replace(split, splitter=StratifiedKFold(5, shuffle=True), by=None)
        choices["split"] = "stratified"
    name = _registry_name(config["register"], data)
    folds = split.draw(data)
    return Plan(config, choices, data, recipe, tuner, folds, split.caveat(data, folds), name)


def make_recipe(config: Config) -> Recipe:
    seed, model = config["seed"], f"model={config['command']['choices']['model']}"
    require(type(seed) is int and 0 <= seed < 2**24, "seed is a whole number up to 16 million")
    require("estimator" in config["model"], f"{model} has no `estimator` key")
    estimator = _build(config["model"]["estimator"], model)
    require(hasattr(estimator, "__sklearn_tags__"), f"{model} is not a scikit-learn estimator")
    if isinstance(estimator, NetworkEstimator):
        # A network's file need not repeat the trainer's settings.
        node = config["model"]["estimator"]
        node |= config["trainer"] | node
        estimator = _build(node, model)
    sampler = cast(Section | None, config["balance"].get("sampler"))
    built = cast(Sampler, _build(sampler, "balance")) if sampler else None
    return Recipe(estimator, built, bool(config["balance"].get("class_weights")), seed)


def _registry_name(register: bool | str | None, data: Dataset) -> str | None:
    if register is None or register is False:
        return None
    name = data.name if register is True else str(register)
    check_name(name)
    if name != data.name:
        from gwmatter.remnant.models import NAMES as REMNANT_NAMES
        from gwmatter.supernova.models import NAMES as SUPERNOVA_NAMES

        require(
            name not in REMNANT_NAMES | SUPERNOVA_NAMES,
            f"the name {name} has other inputs or classes than this run's; use "
            f"register={data.name} or a new name",
        )
    return name


def _build(node: Section, section: str) -> object:
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        raise InputError(f"{section}: {str(error.__cause__ or error).splitlines()[0]}") from None


def _settings(node: Section, section: str) -> object:
    """A section's dataclass, with each plain value checked against the type of its field."""
    built = _build(node, section)
    for name, kind in get_type_hints(type(built)).items():
        if name in node and not (isinstance(value := node[name], dict) and "_target_" in value):
            try:
                setattr(built, name, TypeAdapter(kind).validate_python(value))
            except ValidationError as error:
                fault = error.errors()[0]
                cause = fault["msg"].lower()
                raise InputError(f"{section}.{name} is {fault['input']!r}: {cause}") from None
    return built
