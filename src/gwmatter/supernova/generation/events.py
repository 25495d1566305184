"""Events on the short grid: the paper's five classes of signal, as likelihood maps."""

import numpy as np
import pandas as pd

from gwmatter.progress import progress
from gwmatter.supernova.conditioning.maps import compact, map_of
from gwmatter.supernova.generation.batches import (
    BATCH,
    Batch,
    arrive,
    batches,
    load_noises,
    threads,
)
from gwmatter.supernova.generation.noise import Noise
from gwmatter.supernova.generation.settings import EventSettings
from gwmatter.supernova.physics.axes import EOS_SLOPES, MAP_FREQUENCIES, MAP_TIMES, SHORT, TIMES
from gwmatter.supernova.physics.detectors import respond, sky_positions
from gwmatter.supernova.physics.waveforms import FAMILIES
from gwmatter.supernova.readers.simulations import Simulation
from gwmatter.supernova.search import detection

_BACKGROUND_BATCHES = 48


def generate(settings: EventSettings, library: list[Simulation]) -> tuple[np.ndarray, pd.DataFrame]:
    """(event, frequency, time) compact maps, and a table that describes each event."""
    noises, blocks = load_noises(settings, SHORT)
    dealt = list(batches(settings, _deal(settings, library, blocks), noises))
    maps = np.empty((settings.events, len(MAP_FREQUENCIES), len(MAP_TIMES)), "f2")

    def threshold(setup: tuple[int, tuple[str, ...], bool]) -> float:
        window, network, sky_known = setup
        rng = np.random.default_rng([settings.seed, 2])
        noise = noises[window, network]
        return detection.threshold(
            np.concatenate(
                [
                    _noise_maps(settings, noise, network, sky_known, rng)
                    for _ in range(_BACKGROUND_BATCHES)
                ]
            )
        )

    def fill(batch: Batch) -> pd.DataFrame:
        maps[batch.rows.index], rows = _simulate(settings, library, batch)
        return rows.assign(detected=rows["statistic"] > thresholds[batch.setup].result())

    with threads() as pool:
        thresholds = {s: pool.submit(threshold, s) for s in {batch.setup for batch in dealt}}
        parts = list(progress(pool.map(fill, dealt), "event batches", len(dealt)))
    return maps, pd.concat(parts).sort_index()


def fixed_realisations(settings: EventSettings) -> list[Simulation]:
    """A few generated waveforms, to be injected again and again as the paper's are."""
    labels = np.repeat(list(EOS_SLOPES), settings.realisations or 0)
    slopes = np.array([EOS_SLOPES[label] for label in labels])
    strains = FAMILIES[settings.family](slopes, np.random.default_rng([settings.seed, 3]))
    span = (TIMES[0], TIMES[-1])
    return [
        Simulation(f"{label}-{k}", str(label), str(k), slope, np.stack([h, 0 * h]), span, None)
        for k, (label, slope, h) in enumerate(zip(labels, slopes, strains, strict=True))
    ]


def _deal(settings: EventSettings, library: list[Simulation], blocks: int) -> pd.DataFrame:
    """Each event's label, slope, block and, if it has one, its place in the library."""
    rng, count = np.random.default_rng([settings.seed, 0]), settings.events
    fractions = settings.class_fractions(library)
    edges = np.cumsum(list(fractions.values()))
    labels = rng.permutation(
        np.array(list(fractions))[np.searchsorted(edges, (np.arange(count) + 0.5) / count)]
    )
    if not library:
        slopes = np.array([EOS_SLOPES[label] for label in labels])
        if settings.slopes is not None:
            slopes, labels = (
                rng.uniform(min(settings.slopes), max(settings.slopes), count),
                np.full(count, ""),
            )
        return pd.DataFrame({"label": labels, "slope": slopes, "group": np.arange(count) % blocks})

    block_of: dict[str, int] = {}
    picks = np.empty(count, int)
    for label in fractions:
        own = [k for k, simulation in enumerate(library) if simulation.label == label]
        groups = list(dict.fromkeys(library[k].group for k in own))
        for group in groups:
            # Spread each class over as many blocks as it can reach.
            taken = np.bincount([block_of[g] for g in groups if g in block_of], minlength=blocks)
            block_of.setdefault(group, int(taken.argmin()))
        picks[labels == label] = rng.choice(own, np.sum(labels == label))
    waveforms = pd.DataFrame(
        [(s.label, s.slope, block_of.get(s.group, 0), s.name) for s in library],
        columns=["label", "slope", "group", "waveform"],
    )
    return waveforms.iloc[picks].reset_index(names="library_index")


def _simulate(
    settings: EventSettings, library: list[Simulation], batch: Batch
) -> tuple[np.ndarray, pd.DataFrame]:
    rng = np.random.default_rng(batch.seed)
    if library:
        strain = np.array([library[k].strain for k in batch.rows["library_index"]])
    else:
        strain = FAMILIES[settings.family](batch.rows["slope"].to_numpy(), rng)[:, None]
    draw, response, rows = arrive(settings, batch, strain, rng)
    maps = map_of(draw.whitened, draw.gains, response)
    return compact(maps), rows.assign(statistic=detection.statistic(maps))


def _noise_maps(
    settings: EventSettings,
    noise: Noise,
    network: tuple[str, ...],
    sky_known: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    whitened, gps, gains, _ = noise.draw(BATCH, rng)
    sky = sky_positions(settings.ra_deg, settings.dec_deg, BATCH, rng)
    return map_of(whitened, gains, respond(network, sky, gps) if sky_known else None)
