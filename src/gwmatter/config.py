"""A run's config as plain values, with a record of how it was asked for."""

from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from omegaconf import DictConfig, OmegaConf

PACKAGE = "gwmatter.conf"
CHOICES = ("dataset", "model", "split", "balance", "tune")


def plain_config(config: DictConfig, hydra: Any) -> dict[str, Any]:
    """``hydra`` is the node that Hydra keeps beside the config."""
    job = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    plain: Any = OmegaConf.to_container(job, resolve=True, throw_on_missing=True)
    plain["command"] = {
        "choices": {group: str(hydra.runtime.choices[group]) for group in CHOICES},
        "overrides": [
            text for text in hydra.overrides.task if not text.startswith("tracking.uri=")
        ],
        "folder": str(Path.cwd()),
    }
    return plain


def compose_config(*overrides: str) -> dict[str, Any]:
    """What ``gwmatter train`` would run with these overrides."""
    with initialize_config_module(PACKAGE, version_base="1.3"):
        config = compose("config", list(overrides), return_hydra_config=True)
    return plain_config(config, config.hydra)
