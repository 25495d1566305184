"""Events on the long grid: realistic signals, what else might be there, and noise alone."""

from pathlib import Path

import numpy as np
import pandas as pd

from gwmatter.progress import progress
from gwmatter.supernova.conditioning import maps
from gwmatter.supernova.conditioning.glitches import glitch_columns
from gwmatter.supernova.generation.artefacts import add_glitch, read_glitches
from gwmatter.supernova.generation.batches import (
    Batch,
    arrive,
    batches,
    load_noises,
    log_uniform,
    threads,
)
from gwmatter.supernova.generation.settings import LongSettings
from gwmatter.supernova.physics import lines
from gwmatter.supernova.physics.axes import HOP, KNOT_COLUMNS, KNOT_TIMES, LONG
from gwmatter.supernova.physics.realistic import FRAME_TIMES, Signals, decoys, realistic
from gwmatter.supernova.readers.simulations import Simulation

# What the decoys of a set to measure are: a supernova whose bounce time is wrong, another signal,
# and nothing.
_DECOYS = {"wrong bounce": 0.4, "no ridge": 0.5, "noise": 0.1}
_WRONG_BY_SECONDS = (0.07, 0.33)
# In a set to measure, a few events lose a stretch of this many columns, as they do to a gate.
_GATED_FRACTION, _GATE_COLUMNS = 0.05, (4, 20)
_LOUDEST_PIXEL = float(np.finfo("f2").max)


def generate(
    settings: LongSettings, library: list[Simulation], to_measure: bool
) -> tuple[np.ndarray, pd.DataFrame]:
    """(event, frequency, time) energy, and a table that describes each event.

    Half of a set to detect is noise. A set ``to_measure`` is supernovae and decoys.
    """
    noises, blocks = load_noises(settings, LONG)
    real = read_glitches(Path(settings.glitches)) if settings.glitches else None
    dealt = list(batches(settings, _deal(settings, library, blocks, to_measure), noises))
    energy = np.empty((settings.events, *LONG.layout[1:]), "f2")

    def fill(batch: Batch) -> pd.DataFrame:
        energy[batch.rows.index], rows = _simulate(settings, library, real, batch)
        return rows

    with threads() as pool:
        parts = list(progress(pool.map(fill, dealt), "event batches", len(dealt)))
    return energy, pd.concat(parts).sort_index()


def true_slopes(made: Signals) -> np.ndarray:
    """(event,) in Hz/s, fitted to the noise-free signals."""
    span = LONG.first_sample + lines.COLUMNS[0] * HOP, len(lines.COLUMNS)
    scaled = made.strain / np.abs(made.strain).max(axis=(1, 2), keepdims=True)
    amplitudes = maps.pixels(scaled, np.zeros(scaled.shape[:2]), LONG, span)
    ridges = [np.interp(LONG.map_times[lines.COLUMNS], FRAME_TIMES, ridge) for ridge in made.ridge]
    return lines.fitted_slopes(maps.power(amplitudes).sum(axis=1), np.array(ridges))


def _deal(
    settings: LongSettings, library: list[Simulation], blocks: int, to_measure: bool
) -> pd.DataFrame:
    rng, count = np.random.default_rng([settings.seed, 0]), settings.events
    fractions = {"noise": 0.5}
    if to_measure:
        # A file cannot be asked for another bounce time.
        fractions = {
            kind: settings.decoy_fraction * part * (not library) for kind, part in _DECOYS.items()
        }
    kinds = rng.choice(
        [*fractions, "supernova"], count, p=[*fractions.values(), 1 - sum(fractions.values())]
    )
    late = rng.choice([-1, 1], count) * rng.uniform(*_WRONG_BY_SECONDS, count)
    plan = pd.DataFrame(
        {
            "kind": kinds,
            "has_ridge": np.isin(kinds, ("supernova", "wrong bounce")),
            "group": np.arange(count) % blocks,
            "glitch": rng.random(count) < settings.glitch_fraction,
            "gated": rng.random(count)
            < _GATED_FRACTION * (to_measure and settings.decoy_fraction > 0),
            "bounce_late": late * (kinds == "wrong bounce"),
        }
    )
    if not library:
        return plan.assign(slope=log_uniform(settings.slopes, count, rng))
    picks = rng.integers(len(library), size=count)
    waveforms = pd.DataFrame(
        [(s.slope, s.name) for s in library], columns=["slope", "waveform"]
    ).iloc[picks]
    waveforms = waveforms.reset_index(names="library_index")
    # One simulation stays in one block.
    own = pd.factorize(np.array([s.group for s in library]))[0][picks] % blocks
    return plan.join(waveforms).assign(
        group=np.where(kinds == "noise", plan["group"], own),
        waveform=waveforms["waveform"].where(kinds != "noise", ""),
    )


def _simulate(
    settings: LongSettings, library: list[Simulation], real: np.ndarray | None, batch: Batch
) -> tuple[np.ndarray, pd.DataFrame]:
    rng, count, kinds = (
        np.random.default_rng(batch.seed),
        len(batch.rows),
        batch.rows["kind"].to_numpy(),
    )
    strain = np.zeros((count, 2, LONG.samples), "f4")
    slopes, knots = (
        batch.rows["slope"].to_numpy(copy=True),
        np.full((count, len(KNOT_TIMES)), np.nan),
    )
    if (own := batch.rows["has_ridge"].to_numpy()).any():
        if library:
            strain[own] = [library[k].strain for k in batch.rows["library_index"][own]]
        else:
            made = realistic(slopes[own], rng, batch.rows["bounce_late"].to_numpy()[own])
            strain[own], slopes[own] = made.strain, true_slopes(made)
            knots[own] = [np.interp(KNOT_TIMES, FRAME_TIMES, ridge) for ridge in made.ridge]
    if (other := kinds == "no ridge").any():
        strain[other] = decoys(other.sum(), rng)

    def spoil(whitened: np.ndarray) -> None:
        for event in np.flatnonzero(batch.rows["glitch"]):
            add_glitch(whitened[event, rng.integers(len(batch.detectors))], real, rng)

    draw, response, rows = arrive(settings, batch, strain, rng, spoil)
    delays = np.zeros(draw.whitened.shape[:2]) if response is None else response.delays
    amplitudes = maps.pixels(draw.whitened, delays, LONG) / draw.levels
    excess, whitened = maps.power(amplitudes) - 1, draw.whitened
    live = ~glitch_columns(
        excess, LONG.map_times, whitened, LONG.first_sample, batch.detectors, delays
    )
    for event in np.flatnonzero(rows["gated"]):
        first = rng.integers(len(LONG.columns))
        live[event, :, first : first + rng.integers(*_GATE_COLUMNS)] = False
    energy, layers = maps.layered(amplitudes, draw.gains, response, live.swapaxes(1, 2))
    chosen = energy[layers, *np.indices(layers.shape)].swapaxes(1, 2)
    rows = rows.assign(slope=slopes, **dict(zip(KNOT_COLUMNS, knots.T, strict=True)))
    rows.loc[kinds == "noise", ["snr", "distance_kpc"]] = np.nan
    return np.minimum(chosen, _LOUDEST_PIXEL), rows
