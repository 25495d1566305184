"""What decides a set of generated events."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gwmatter.errors import require
from gwmatter.supernova.physics.axes import EOS_SLOPES
from gwmatter.supernova.physics.detectors import check_detectors, check_sky
from gwmatter.supernova.physics.waveforms import FAMILIES
from gwmatter.supernova.readers.simulations import Simulation

MAX_EVENTS = 2_000_000
MAX_LONG_EVENTS = 600_000
MAX_REALISATIONS = 2000
_RANGES = {
    "events": (20, MAX_EVENTS),
    "blocks": (1, MAX_EVENTS),
    "realisations": (1, MAX_REALISATIONS),
    "distance_kpc": (0.001, 1e9),
    "snr": (1e-6, 1e5),
    "slopes": (300, 4000),
    "inclination_deg": (1, 179),
    "noise_scatter": (0, 2),
    "sky_known": (0, 1),
    "bounce_error_ms": (0, 50),
    "glitch_fraction": (0, 1),
    "decoy_fraction": (0, 0.9),
}


@dataclass
class Conditions:
    """What short and long events share. conf/dataset/supernovae.yaml explains each setting."""

    events: int = 30000
    blocks: int = 40
    slopes: list[float] | None = None
    waveforms: str | None = None
    distance_kpc: float | list[float] | None = 1.0
    snr: float | list[float] | None = None
    ra_deg: float | None = None
    dec_deg: float | None = None
    inclination_deg: float | None = 90.0
    noise: str | list[str] = "O3"
    noise_scatter: float = 0.0
    detectors: list[str] | list[list[str]] = field(default_factory=lambda: ["H1", "L1"])
    sky_known: float = 1.0
    bounce_error_ms: float = 0.0
    seed: int = 0

    @property
    def by_snr(self) -> bool:
        """Whether an event's SNR is drawn, and its distance follows."""
        return self.snr is not None

    @property
    def noises(self) -> list[str]:
        return list(map(str, self.noise if isinstance(self.noise, list) else [self.noise]))

    @property
    def networks(self) -> list[tuple[str, ...]]:
        nested = [tuple(network) for network in self.detectors if isinstance(network, list)]
        return nested or [tuple(map(str, self.detectors))]

    def check(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name, None)
            values = np.ravel(low if value is None else value)
            require(
                1 <= len(values) <= 2 and ((low <= values) & (values <= high)).all(),
                f"dataset.{name} must lie between {low:g} and {high:g}",
            )
        require(self.snr or self.distance_kpc, "give dataset.distance_kpc or dataset.snr")
        require(self.noises, "dataset.noise is empty")
        check_sky(self.ra_deg, self.dec_deg)
        for network in self.networks:
            check_detectors(network)


@dataclass
class EventSettings(Conditions):
    family: str = "plain"
    realisations: int | None = None
    shares: Mapping[str, float] | None = None

    def class_fractions(self, library: list[Simulation]) -> dict[str, float]:
        classes = list(dict.fromkeys(s.label for s in library) or EOS_SLOPES)
        given = self.shares or dict.fromkeys(classes, 1.0)
        require(
            set(given) == set(classes) and min(given.values()) > 0,
            f"dataset.shares needs a positive number for each of {', '.join(classes)}",
        )
        # The paper's classes keep one order, whatever the manifest's.
        order = [name for name in EOS_SLOPES if name in classes]
        order += sorted(set(classes) - set(order))
        return {name: given[name] / sum(given.values()) for name in order}

    def check(self) -> None:
        require(self.family in FAMILIES, f"dataset.family must be one of {', '.join(FAMILIES)}")
        super().check()
        require(
            not (self.waveforms and self.realisations),
            "dataset.realisations is for generated signals, not files",
        )
        require(
            self.slopes is None
            or (len(self.slopes) == 2 and not (self.waveforms or self.realisations)),
            "dataset.slopes=[LOW,HIGH] draws fresh signals, and takes no waveforms or realisations",
        )


@dataclass
class LongSettings(Conditions):
    """conf/dataset/supernovae_long.yaml explains each setting."""

    slopes: list[float] | None = field(default_factory=lambda: [500.0, 3500.0])
    snr: float | list[float] | None = field(default_factory=lambda: [5.0, 100.0])
    distance_kpc: float | list[float] | None = None
    glitch_fraction: float = 0.1
    glitches: str | None = None
    decoy_fraction: float = 0.3

    @property
    def by_snr(self) -> bool:
        return self.distance_kpc is None

    def check(self) -> None:
        super().check()
        require(self.waveforms or self.slopes, "dataset.slopes has the form [LOW,HIGH]")
        require(
            self.events <= MAX_LONG_EVENTS,
            f"dataset.events must be at most {MAX_LONG_EVENTS} for long maps",
        )
