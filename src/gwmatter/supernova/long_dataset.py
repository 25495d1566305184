"""The ``supernovae_long`` dataset: realistic signals on long maps, to detect or to measure."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gwmatter.files.cache import fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.scoring.metrics import DETECTION_CLASSES
from gwmatter.supernova.dataset import describe_conditions, spectrograms
from gwmatter.supernova.generation.cache import cached_long_events
from gwmatter.supernova.generation.settings import LongSettings
from gwmatter.supernova.models import DETECTOR, TRACKER, SupernovaSettings
from gwmatter.supernova.physics.axes import LONG
from gwmatter.supernova.readers.simulations import read_manifest


@dataclass
class LongSupernovae(LongSettings):
    def load(self, regression: bool = False) -> Dataset:
        """Signals and noise or, for a regressor, each supernova's slope.

        A regressor's decoys are not answered: they can teach it, but they are not scored.
        """
        self.check()
        library = read_manifest(Path(self.waveforms), grid=LONG) if self.waveforms else []
        maps, rows = cached_long_events(self, library, regression)
        is_supernova = (rows["kind"] == "supernova").to_numpy()
        rows["answered"], rows["origin"] = is_supernova | (not regression), f"seed {self.seed}"
        if library:
            own = rows["waveform"].map({s.name: fingerprint(s.strain) for s in library})
            rows["origin"] = own.fillna(f"noise of seed {self.seed}")
        signals = (
            f"{len(library)} simulated waveforms" if library else "generated signals (realistic)"
        )
        glitches = f", with glitches from {Path(self.glitches).name}" if self.glitches else ""
        ranges = rows.loc[is_supernova, ["slope", "snr"]].agg(["min", "max"])
        if self.slopes and not library:
            # A few signals come out beyond the slopes that were aimed at.
            ranges["slope"] = min(self.slopes), max(self.slopes)
        return Dataset(
            name=TRACKER if regression else DETECTOR,
            inputs=maps[:, None],
            targets=rows["slope"].to_numpy() if regression else np.c_[is_supernova, ~is_supernova],
            classes=() if regression else DETECTION_CLASSES,
            rows=rows,
            description=f"{len(rows)} long maps of {signals} {describe_conditions(self)}{glitches}",
            settings=SupernovaSettings(
                problem="supernova", maps="long", signals=signals, ranges=ranges.to_dict("list")
            ),
            axes=("snr", "distance_kpc"),
            coordinates={
                "frequency_hz": LONG.map_frequencies,
                "time_after_bounce_s": LONG.map_times,
            },
            quantity="slope (Hz/s)",
            figures=partial(spectrograms, library) if library else None,
        )
