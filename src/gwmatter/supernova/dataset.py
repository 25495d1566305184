"""The ``supernovae`` dataset: its settings, their checks, and its cache."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gwmatter import __version__
from gwmatter.errors import require
from gwmatter.files.cache import cached, fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.supernova.axes import EOS_SLOPES
from gwmatter.supernova.detectors import check_detectors, check_sky
from gwmatter.supernova.events import fixed_realisations, generate
from gwmatter.supernova.maps import KINDS, model_input
from gwmatter.supernova.noise import is_real, noise_files
from gwmatter.supernova.simulations import Simulation, read_manifest
from gwmatter.supernova.waveforms import FAMILIES

MAX_EVENTS = 2_000_000
MAX_REALISATIONS = 2000


@dataclass
class Supernovae:
    """conf/dataset/supernovae.yaml explains each setting."""

    events: int = 30000
    blocks: int = 40
    maps: str = "image"
    undetected: str = "keep"
    family: str = "plain"
    slopes: list[float] | None = None
    realisations: int | None = None
    waveforms: str | None = None
    shares: Mapping[str, float] | None = None
    distance_kpc: float | list[float] = 1.0
    snr: float | list[float] | None = None
    ra_deg: float | None = None
    dec_deg: float | None = None
    inclination_deg: float | None = 90.0
    noise: str | list[str] = "O3"
    window: int | None = None
    noise_scatter: float = 0.0
    detectors: list[Any] = field(default_factory=lambda: ["H1", "L1"])
    sky_known: float = 1.0
    bounce_error_ms: float = 0.0
    seed: int = 0

    @property
    def noises(self) -> list[str]:
        return [
            str(name) for name in (self.noise if isinstance(self.noise, list) else [self.noise])
        ]

    @property
    def networks(self) -> list[tuple[str, ...]]:
        nested = self.detectors and isinstance(self.detectors[0], list)
        return [tuple(network) for network in (self.detectors if nested else [self.detectors])]

    def class_shares(self, library: list[Simulation]) -> dict[str, float]:
        classes = list(dict.fromkeys(s.label for s in library) or EOS_SLOPES)
        shares = self.shares or dict.fromkeys(classes, 1.0)
        require(
            set(shares) == set(classes) and min(shares.values()) > 0,
            f"dataset.shares needs a positive share for each of {', '.join(classes)}",
        )
        # The paper's classes keep one order, whatever the manifest's.
        order = [name for name in EOS_SLOPES if name in classes] + sorted(
            set(classes) - set(EOS_SLOPES)
        )
        return {name: shares[name] / sum(shares.values()) for name in order}

    def load(self, regression: bool = False) -> Dataset:
        """Maps with each event's class or, for a regressor, its slope."""
        self._check(regression)
        library = (
            read_manifest(Path(self.waveforms)) if self.waveforms else fixed_realisations(self)
        )
        classes = tuple(self.class_shares(library))
        files = [[noise_files(name, network) for network in self.networks] for name in self.noises]
        key = self._key(library, files)
        maps, rows = self._events(key, library)
        rows = rows.drop(columns="stock", errors="ignore").assign(answered=rows["detected"])
        rows.insert(0, "id", [f"{key}-{k}" for k in range(len(rows))])
        require(rows["detected"].any(), "no event is detected; lower dataset.distance_kpc")
        kept = rows["detected"] | (self.undetected == "keep")
        kept &= self.window is None or rows["window"] == self.window
        if not kept.all():
            maps, rows = maps[kept], rows[kept].reset_index(drop=True)

        own_classes = not regression and classes != tuple(EOS_SLOPES)
        parts = [
            "supernova",
            self.maps != "image" and self.maps,
            regression and "slope",
            own_classes and "own",
        ]
        signals = (
            f"{len(library)} simulated waveforms"
            if self.waveforms
            else f"phenomenological signals ({self.family})"
        )
        noise = " and ".join(
            f"{'real' if is_real(own[0]) else 'Gaussian'} noise ({Path(name).name})"
            for name, own in dict(zip(self.noises, files, strict=True)).items()
        )
        loudness = f"{self.distance_kpc} kpc" if self.snr is None else f"SNR {self.snr}"
        return Dataset(
            name="-".join(part for part in parts if isinstance(part, str)),
            inputs=model_input(maps, self.maps),
            targets=rows["slope"].to_numpy()
            if regression
            else rows["label"].to_numpy()[:, None] == np.array(classes),
            classes=() if regression else classes,
            rows=rows,
            description=f"{len(rows)} {self.maps} maps of {signals} at {loudness} in {noise}",
            settings={
                "problem": "supernova",
                "maps": self.maps,
                "signals": signals,
                "class_slopes": rows.groupby("label")["slope"]
                .mean()
                .drop("", errors="ignore")
                .to_dict(),
                "ranges": {
                    name: [rows[name].min().item(), rows[name].max().item()]
                    for name in ("slope", "snr")
                },
            },
            figures=(lambda: _spectrograms(library)) if self.waveforms else None,
        )

    def _key(self, library: list[Simulation], files: list[list[list[Path]]]) -> str:
        """A fingerprint of the events, which are the same whatever kind of map shows them."""
        settings = asdict(self) | dict.fromkeys(("maps", "undetected", "window", "waveforms"))
        settings["distance_kpc"] = np.asarray(self.distance_kpc, float).tolist()
        stock = [(s.label, s.name, s.slope, fingerprint(s.strain)) for s in library]
        groups = pd.factorize(np.array([s.group for s in library]))[0]
        paths = [path for own in files for paths in own for path in paths]
        return fingerprint(__version__, settings, stock, groups, *paths)

    def _events(self, key: str, library: list[Simulation]) -> tuple[np.ndarray, pd.DataFrame]:
        def write(path: Path) -> None:
            maps, rows = generate(self, library)
            columns: dict[str, Any] = {name: np.array(rows[name].tolist()) for name in rows}
            np.savez(path, maps=maps, **columns)

        with np.load(cached(f"supernovae/{key}.npz", write)) as stored:
            return stored["maps"], pd.DataFrame({n: stored[n] for n in stored.files if n != "maps"})

    def _check(self, regression: bool) -> None:
        for name, choices in (
            ("maps", KINDS),
            ("undetected", ("keep", "drop")),
            ("family", FAMILIES),
        ):
            require(
                getattr(self, name) in choices,
                f"dataset.{name} must be one of {', '.join(choices)}",
            )
        for name, low, high in (
            ("events", 20, MAX_EVENTS),
            ("blocks", 1, MAX_EVENTS),
            ("realisations", 1, MAX_REALISATIONS),
            ("distance_kpc", 0.001, 1e9),
            ("snr", 1e-6, 1e5),
            ("slopes", 300, 3500),
            ("inclination_deg", 1, 179),
            ("window", 1, max(len(self.noises), 1)),
            ("noise_scatter", 0, 2),
            ("sky_known", 0, 1),
            ("bounce_error_ms", 0, 50),
        ):
            values = np.ravel(low if getattr(self, name) is None else getattr(self, name))
            require(
                1 <= len(values) <= 2 and ((low <= values) & (values <= high)).all(),
                f"dataset.{name} must lie between {low:g} and {high:g}",
            )
        require(self.noises, "dataset.noise is empty")
        require(
            not (self.waveforms and self.realisations),
            "dataset.realisations is for generated signals, not files",
        )
        require(
            self.slopes is None
            or (regression and len(self.slopes) == 2 and not (self.waveforms or self.realisations)),
            "dataset.slopes=[LOW,HIGH] draws fresh signals with no class, so it needs a "
            "slope model",
        )
        check_sky(self.ra_deg, self.dec_deg)
        for network in self.networks:
            check_detectors(network)


def _spectrograms(library: list[Simulation]) -> Iterator[tuple[str, Any]]:
    from gwmatter.supernova.plots import simulation_figure

    for number, simulation in enumerate(library, 1):
        yield f"waveform_{number}_{simulation.name}", simulation_figure(simulation)
