"""Generated events, made once and kept under an identity that follows from their settings."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from gwmatter.files.cache import cached, fingerprint, read_arrays, source_fingerprint
from gwmatter.supernova.generation.events import generate
from gwmatter.supernova.generation.noise import noise_files
from gwmatter.supernova.generation.settings import EventSettings
from gwmatter.supernova.readers.simulations import Simulation

# Part of every event's id, and so of every benchmark. Change it only if the same settings come to
# give other events, because runs from before and after can then no longer be compared.
_EVENTS_SINCE = "0.1.0"


def cached_events(
    settings: EventSettings, library: list[Simulation]
) -> tuple[np.ndarray, pd.DataFrame]:
    """(event, frequency, time) compact maps, and a table that gives each event an id."""

    def write(path: Path) -> None:
        maps, rows = generate(settings, library)
        columns = {name: np.array(rows[name].tolist()) for name in rows if name != "stock"}
        np.savez(path, allow_pickle=False, maps=maps, **columns)

    key, source = _identity(settings, library), source_fingerprint(Path(__file__).parents[1])
    stored = cached(f"supernovae/{key}-{source}.npz", write, read_arrays)
    maps = stored.pop("maps")
    return maps, pd.DataFrame({"id": [f"{key}-{k}" for k in range(len(maps))], **stored})


def _identity(settings: EventSettings, library: list[Simulation]) -> str:
    chosen = {field.name: getattr(settings, field.name) for field in fields(EventSettings)}
    # The waveforms count by their content, and the other three only choose among the events.
    chosen |= dict.fromkeys(("waveforms", "maps", "undetected", "window"))
    chosen["distance_kpc"] = np.asarray(settings.distance_kpc, float).tolist()
    stock = [(s.label, s.name, s.slope, fingerprint(s.strain)) for s in library]
    groups = pd.factorize(np.array([s.group for s in library]))[0]
    paths = [
        path
        for name in settings.noises
        for network in settings.networks
        for path in noise_files(name, network)
    ]
    return fingerprint(_EVENTS_SINCE, chosen, stock, groups, *paths)
