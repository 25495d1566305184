"""Sweeps over plain values, such as ``seed=range(100)``, filled into one composed config.

Hydra would compose each of those jobs afresh, twice, which takes a tenth as long as a small job.
"""

from collections.abc import Iterator
from itertools import product

from hydra.conf import HydraConf
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from omegaconf import DictConfig, OmegaConf

from gwmatter.config import Config, plain_config, shown_overrides, typed_overrides

# By its key, an override for each value.
ValueSweeps = dict[str, list[Override]]


def take_value_sweeps(config: DictConfig, typed: list[str]) -> ValueSweeps:
    """Leave Hydra only the first value of each, with which it still checks that the key exists."""
    parser = OverridesParser.create()
    overrides, sweeps, runtime = parser.parse_overrides(typed), {}, config.hydra.runtime
    # A setting may read Hydra's record of its job, such as its number, and so may a user's file.
    if "${hydra:" in str(typed) or any(each.schema == "file" for each in runtime.config_sources):
        return {}
    settings = [
        override.key_or_group
        for override in overrides
        if override.key_or_group not in runtime.choices or "{" in str(override.input_line)
    ]
    for place, override in enumerate(overrides):
        key = override.key_or_group
        is_alone = sum(_overlap(key, other) for other in settings) == 1
        if is_alone and override.is_discrete_sweep() and _sets_a_value(override, config):
            jobs = parser.parse_overrides([f"{key}={v}" for v in override.sweep_string_iterator()])
            if jobs and not any(isinstance(job.value(), dict) for job in jobs):
                sweeps[key], config.hydra.overrides.task[place] = jobs, jobs[0].input_line
    return sweeps


def jobs_within(config: DictConfig, hydra: HydraConf, sweeps: ValueSweeps) -> Iterator[Config]:
    """The config that Hydra composed, with each combination of the values in turn."""
    typed = typed_overrides(hydra)
    for combination in product(*sweeps.values()):
        for override in combination:
            OmegaConf.update(config, override.key_or_group, override.value())
        lines = {override.key_or_group: str(override.input_line) for override in combination}
        job, own = plain_config(config, hydra), [lines.get(t.partition("=")[0], t) for t in typed]
        job["command"]["overrides"] = shown_overrides(own)
        yield job


def _sets_a_value(override: Override, config: DictConfig) -> bool:
    """And chooses no file: a group's name has no dot."""
    key = override.key_or_group
    is_setting = "." in key or (key in config and key not in config.hydra.runtime.choices)
    return is_setting and override.type is OverrideType.CHANGE and override.package is None


def _overlap(key: str, other: str) -> bool:
    """Whether one lies within the other, so that their order matters."""
    return f"{key}.".startswith(f"{other}.") or f"{other}.".startswith(f"{key}.")
