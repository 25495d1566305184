"""The ``supernovae`` dataset: generated events, as one kind of map."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gwmatter.errors import require
from gwmatter.files.cache import fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.model import Model
from gwmatter.supernova.conditioning.maps import model_input
from gwmatter.supernova.generation.cache import cached_events
from gwmatter.supernova.generation.events import fixed_realisations
from gwmatter.supernova.generation.noise import is_real, noise_files
from gwmatter.supernova.generation.settings import Conditions, EventSettings
from gwmatter.supernova.models import SupernovaSettings, model_name, settings_of
from gwmatter.supernova.physics.axes import EOS_SLOPES, MAP_FREQUENCIES, MAP_KINDS, MAP_TIMES
from gwmatter.supernova.readers.simulations import Simulation, read_manifest


@dataclass
class Supernovae(EventSettings):
    """conf/dataset/supernovae.yaml explains each setting."""

    maps: str = "image"
    undetected: str = "keep"
    window: int | None = None

    def load(self, regression: bool = False) -> Dataset:
        """Maps with each event's class or, for a regressor, its slope."""
        self.check()
        require(
            regression or self.slopes is None,
            "dataset.slopes=[LOW,HIGH] draws signals with no class, so it needs a slope model",
        )
        library = (
            read_manifest(Path(self.waveforms)) if self.waveforms else fixed_realisations(self)
        )
        classes = tuple(self.class_fractions(library))
        maps, rows = self._kept(*cached_events(self, library))
        signals = f"phenomenological signals ({self.family})"
        if self.waveforms:
            signals = f"{len(library)} simulated waveforms"
        rows["origin"], inputs = self._origins(rows, library), model_input(maps, self.maps)
        labels = rows["label"].to_numpy()[:, None] == np.array(classes)
        return Dataset(
            name=model_name(self.maps, regression, not regression and classes != tuple(EOS_SLOPES)),
            inputs=inputs,
            targets=rows["slope"].to_numpy() if regression else labels,
            classes=() if regression else classes,
            rows=rows,
            description=f"{len(rows)} {self.maps} maps of {signals} {describe_conditions(self)}",
            settings=SupernovaSettings(
                problem="supernova",
                maps=self.maps,
                signals=signals,
                class_slopes=rows[rows["label"] != ""].groupby("label")["slope"].mean().to_dict(),
                ranges={name: rows[name].agg(["min", "max"]).tolist() for name in ("slope", "snr")},
            ),
            axes=("snr", "distance_kpc"),
            coordinates=_coordinates(inputs.shape[2:]),
            quantity="slope (Hz/s)",
            figures=partial(spectrograms, library) if self.waveforms else None,
        )

    def view_for(self, model: Model) -> dict[str, str]:
        kind = settings_of(model).get("maps")
        return {"maps": kind} if kind in MAP_KINDS else {}

    def check(self) -> None:
        super().check()
        require(self.maps in MAP_KINDS, f"dataset.maps must be one of {', '.join(MAP_KINDS)}")
        require(self.undetected in ("keep", "drop"), "dataset.undetected must be one of keep, drop")
        require(
            self.window is None or 1 <= self.window <= len(self.noises),
            f"dataset.window must lie between 1 and {len(self.noises)}",
        )

    def _kept(self, maps: np.ndarray, rows: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
        rows = rows.assign(answered=rows["detected"])
        require(rows["detected"].any(), "no event is detected; lower dataset.distance_kpc")
        kept = rows["detected"] | (self.undetected == "keep")
        kept &= self.window is None or rows["window"] == self.window
        return (maps, rows) if kept.all() else (maps[kept], rows[kept].reset_index(drop=True))

    def _origins(self, rows: pd.DataFrame, library: list[Simulation]) -> pd.Series | str:
        """One seed draws the same signals and noise at any distance. A waveform that is injected
        again and again is the same under any seed."""
        if not library:
            return f"seed {self.seed}"
        return rows["waveform"].map({s.name: fingerprint(s.strain) for s in library})


def describe_conditions(settings: Conditions) -> str:
    noise = " and ".join(
        f"{'real' if is_real(noise_files(name, settings.networks[0])) else 'Gaussian'} noise "
        f"({Path(name).name})"
        for name in dict.fromkeys(settings.noises)
    )
    loudness = f"SNR {settings.snr}" if settings.by_snr else f"{settings.distance_kpc} kpc"
    return f"at {loudness} in {noise}"


def _coordinates(shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    """The middle of each row and column, which a smaller map spreads over the same span."""
    fine = {"frequency_hz": MAP_FREQUENCIES, "time_after_bounce_s": MAP_TIMES}
    return {
        name: np.repeat(values, size).reshape(size, -1).mean(axis=1)
        for (name, values), size in zip(fine.items(), shape, strict=True)
    }


def spectrograms(library: list[Simulation]) -> Iterator[tuple[str, Figure]]:
    from gwmatter.supernova.plots import simulation_figure

    for number, simulation in enumerate(library, 1):
        yield f"waveform_{number}_{simulation.name}", simulation_figure(simulation)
