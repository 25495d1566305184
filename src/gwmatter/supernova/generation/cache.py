"""Generated events, made once and kept under an identity that follows from their settings."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gwmatter.files.cache import cached, fingerprint, read_arrays, source_fingerprint
from gwmatter.supernova.generation import events, long_events
from gwmatter.supernova.generation.noise import noise_files
from gwmatter.supernova.generation.settings import Conditions, EventSettings, LongSettings
from gwmatter.supernova.readers.simulations import Simulation

# Part of every event's id, and so of every benchmark. Change it only if the same settings come to
# give other events, because runs from before and after can then no longer be compared.
_EVENTS_SINCE = "0.1.0"
Events = tuple[np.ndarray, pd.DataFrame]


def cached_events(settings: EventSettings, library: list[Simulation]) -> Events:
    """(event, frequency, time) compact maps, and a table that gives each event an id."""
    # These only choose among the events, and were always part of the identity.
    choices = dict.fromkeys(("maps", "undetected", "window"))
    key = _identity(settings, EventSettings, library, choices)
    return _cached(key, partial(events.generate, settings, library))


def cached_long_events(
    settings: LongSettings, library: list[Simulation], to_measure: bool
) -> Events:
    """As ``cached_events``, with long maps of energy."""
    glitches = fingerprint(Path(settings.glitches)) if settings.glitches else None
    key = _identity(
        settings, LongSettings, library, {"glitches": glitches, "to_measure": to_measure}
    )
    return _cached(key, partial(long_events.generate, settings, library, to_measure))


def _cached(key: str, generate: Callable[[], Events]) -> Events:
    def write(path: Path) -> None:
        maps, rows = generate()
        columns = {name: np.array(rows[name].tolist()) for name in rows if name != "library_index"}
        np.savez(path, allow_pickle=False, maps=maps, **columns)

    source = source_fingerprint(Path(__file__).parents[1])
    stored = cached(f"supernovae/{key}-{source}.npz", write, read_arrays)
    maps = stored.pop("maps")
    return maps, pd.DataFrame({"id": [f"{key}-{k}" for k in range(len(maps))], **stored})


def _identity(
    settings: Conditions,
    kind: type[Conditions],
    library: list[Simulation],
    more: Mapping[str, object],
) -> str:
    chosen = {field.name: getattr(settings, field.name) for field in fields(kind)}
    # The waveforms count by their content.
    chosen |= {"waveforms": None, **more}
    chosen["distance_kpc"] = np.asarray(settings.distance_kpc, float).tolist()
    waveforms = [(s.label, s.name, s.slope, fingerprint(s.strain)) for s in library]
    groups = pd.factorize(np.array([s.group for s in library]))[0]
    paths = [
        path
        for name in settings.noises
        for network in settings.networks
        for path in noise_files(name, network)
    ]
    return fingerprint(_EVENTS_SINCE, chosen, waveforms, groups, *paths)
