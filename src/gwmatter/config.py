"""A run's config as plain values, with a record of how it was asked for."""

import os
import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import NotRequired, TypeAlias, TypedDict, cast

from hydra import compose, initialize_config_module
from hydra.conf import HydraConf
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from gwmatter.errors import InputError, require
from gwmatter.tracking.credentials import redact

PACKAGE = "gwmatter.conf"
CHOICES = ("dataset", "model", "split", "balance", "tune")
_FORMAT_VERSION = 2
_FIRST_NETWORK_DEFAULTS: dict[str, object] = {
    "width": 32,
    "dropout": 0.0,
    "batch_size": 64,
    "max_epochs": 12,
    "patience": 4,
    "accelerator": "auto",
    "precision": "auto",
    "optimizer": "adamw",
}
# Names and paths, in which 1.10 is not 1.1.
_TEXT_KEYS = (
    "register",
    "tracking.experiment",
    "tracking.uri",
    "dataset.path",
    "dataset.waveforms",
)

# A node of YAML, which Hydra builds if it has a ``_target_``.
Section: TypeAlias = dict[str, object]


class Command(TypedDict):
    """How a run was asked for: the file chosen in each group, the overrides, and from where."""

    choices: dict[str, str]
    overrides: list[str]
    folder: str
    format_version: NotRequired[int]


class Tracking(TypedDict):
    uri: str | None
    experiment: str


class Config(TypedDict):
    """conf/config.yaml and the files of its groups explain each setting."""

    dataset: Section
    model: dict[str, Section]
    split: Section
    balance: Section
    tune: Section
    trainer: Section
    tracking: Tracking
    seed: int
    explain: bool
    register: bool | str | None
    command: Command


def plain_config(config: DictConfig, hydra: HydraConf) -> Config:
    """``hydra`` is the node that Hydra keeps beside the config."""
    job = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    plain = cast(Config, OmegaConf.to_container(job, resolve=True, throw_on_missing=True))
    for key in _TEXT_KEYS:
        value = OmegaConf.select(job, key)
        require(
            not isinstance(value, float), f"{key} is read as the number {value}; put it in quotes"
        )
    plain["command"] = {
        "choices": {group: str(hydra.runtime.choices[group]) for group in CHOICES},
        "overrides": shown_overrides(typed_overrides(hydra)),
        "folder": str(Path.cwd()),
        "format_version": _FORMAT_VERSION,
    }
    return plain


def compose_config(*overrides: str) -> Config:
    """What ``gwmatter train`` would run with these overrides."""
    with initialize_config_module(PACKAGE, version_base="1.3"):
        config = compose("config", list(map(as_typed, overrides)), return_hydra_config=True)
    return plain_config(config, config.hydra)


def upgraded(stored: Config) -> Config:
    """A stored config of any release, in a form that runs the same today."""
    config, version = deepcopy(stored), stored["command"].get("format_version", 1)
    config["command"]["format_version"] = _FORMAT_VERSION
    if version > 1:
        return config
    dataset = config["dataset"]
    # Format 1 had one embedded table of mergers, and read no table's gravity.
    if str(dataset.get("_target_")).endswith(".Mergers"):
        if dataset.get("path") in (None, "embedded"):
            dataset["path"] = "embedded:mergers"
        dataset["columns"] = {"gravity": "ignore"} | cast(Section, dataset.get("columns") or {})
    split = config["split"]
    # It drew each repeat from the seed plus the repeat's number.
    if split.get("seed") and split.get("repeats", 1) != 1:
        split |= {"seed": 0, "offset": split["seed"]}
    if config["tune"]:
        config["tune"]["own_first"] = False
    _add_first_network_defaults(config["model"])
    return config


def _add_first_network_defaults(node: object) -> None:
    """Format 1's networks had these where their file named none, whatever the trainer's."""
    if isinstance(node, dict) and str(node.get("_target_")).startswith("gwmatter.learn.neural."):
        node |= _FIRST_NETWORK_DEFAULTS | node
    elif isinstance(node, dict | list):
        for part in node.values() if isinstance(node, dict) else node:
            _add_first_network_defaults(part)


def typed_overrides(hydra: HydraConf) -> list[str]:
    """Reading Hydra's list would fill in any ``${...}``, such as a variable that holds a secret."""
    return cast(list[str], OmegaConf.to_container(hydra.overrides.task))


def shown_overrides(overrides: list[str]) -> list[str]:
    """Without the store's address, which changes no result and may hold a password."""
    return [redact(text) for text in overrides if not re.match(r"\+*tracking(\.uri=|={)", text)]


def as_typed(override: str) -> str:
    """Quote a value that Hydra cannot parse, or would take for a number where text is meant."""
    key, equals, value = override.partition("=")
    if not equals or override.startswith("-") or value.startswith(("[", "{", "'", '"')):
        return override
    if key.lstrip("+") in _TEXT_KEYS:
        override = f"{key}=" + re.sub(r"(?<![^,])([-+]?[\d.][-+\d._eE]*)(?![^,])", r"'\1'", value)
    try:
        OverridesParser.create().parse_overrides([override])
    except HydraException:
        return f"{key}='" + value.replace("'", r"\'") + "'"
    return override


def without_secrets(override: str) -> list[str]:
    """Overrides that mean the same, with a store's password left in the environment, because
    Hydra saves its overrides."""
    if redact(override) == override:
        return [override]
    key, _, value = override.partition("=")
    settings: object = {"uri": value.strip("'\"")} if key.lstrip("+") == "tracking.uri" else None
    if key.lstrip("+") == "tracking":
        with suppress(HydraException):
            settings = OverridesParser.create().parse_override(override).value()
    if not (isinstance(settings, dict) and "uri" in settings):
        raise InputError(f"{key} holds a password; give a store's address as tracking.uri=URI")
    os.environ["GWMATTER_TRACKING_URI"] = OmegaConf.create({"uri": settings.pop("uri")}).uri
    others = [f"++tracking.{name}='{text}'" for name, text in settings.items()]
    return ["++tracking.uri=${oc.env:GWMATTER_TRACKING_URI}", *others]
