"""Deal signals and noise into blocks, and turn each event into a likelihood map."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import fft
from threadpoolctl import threadpool_limits

from gwmatter.cores import cores
from gwmatter.progress import progress
from gwmatter.supernova.conditioning.maps import compact, map_of
from gwmatter.supernova.conditioning.whitening import network_snr
from gwmatter.supernova.generation.noise import Noise, load_noise
from gwmatter.supernova.generation.settings import EventSettings
from gwmatter.supernova.physics.axes import EOS_SLOPES, MAP_FREQUENCIES, MAP_TIMES, TIMES
from gwmatter.supernova.physics.detectors import Response, respond, sky_positions
from gwmatter.supernova.physics.waveforms import FAMILIES
from gwmatter.supernova.readers.simulations import Simulation
from gwmatter.supernova.search import detection

_BATCH = 64
_BACKGROUND_BATCHES = 48


@dataclass
class _Batch:
    """Events that share a block, a network and a stretch of noise."""

    rows: pd.DataFrame
    window: int
    detectors: tuple[str, ...]
    sky_known: bool
    noise: Noise
    seed: tuple[int, ...]

    @property
    def setup(self) -> tuple[int, tuple[str, ...], bool]:
        return self.window, self.detectors, self.sky_known


def generate(settings: EventSettings, library: list[Simulation]) -> tuple[np.ndarray, pd.DataFrame]:
    """(event, frequency, time) compact maps, and a table that describes each event."""
    noises = {
        (window, network): load_noise(name, network, settings.noise_scatter)
        for window, name in enumerate(settings.noises)
        for network in settings.networks
    }
    blocks = min(
        settings.blocks, len(settings.noises) * min(noise.most_shares for noise in noises.values())
    )
    batches = list(_batches(settings, _deal(settings, library, blocks), noises))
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

    def fill(batch: _Batch) -> pd.DataFrame:
        maps[batch.rows.index], rows = _simulate(settings, library, batch)
        return rows.assign(detected=rows["statistic"] > thresholds[batch.setup].result())

    # NumPy and SciPy release the interpreter lock, so threads need no copies and no start-up.
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(cores())
        try:
            thresholds = {s: pool.submit(threshold, s) for s in {batch.setup for batch in batches}}
            parts = list(progress(pool.map(fill, batches), "event batches", len(batches)))
        finally:
            pool.shutdown(cancel_futures=True)
    return maps, pd.concat(parts).sort_index()


def fixed_realisations(settings: EventSettings) -> list[Simulation]:
    """A limited stock of generated waveforms, to be injected again and again as the paper's are."""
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
    shares = settings.class_shares(library)
    edges = np.cumsum(list(shares.values()))
    labels = rng.permutation(
        np.array(list(shares))[np.searchsorted(edges, (np.arange(count) + 0.5) / count)]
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
    for label in shares:
        own = [k for k, simulation in enumerate(library) if simulation.label == label]
        groups = list(dict.fromkeys(library[k].group for k in own))
        for group in groups:
            # Spread each class over as many blocks as it can reach.
            taken = np.bincount([block_of[g] for g in groups if g in block_of], minlength=blocks)
            block_of.setdefault(group, int(taken.argmin()))
        picks[labels == label] = rng.choice(own, np.sum(labels == label))
    stock = pd.DataFrame(
        [(s.label, s.slope, block_of.get(s.group, 0), s.name) for s in library],
        columns=["label", "slope", "group", "waveform"],
    )
    return stock.iloc[picks].reset_index(names="stock")


def _batches(
    settings: EventSettings, plan: pd.DataFrame, noises: dict[tuple[int, tuple[str, ...]], Noise]
) -> Iterator[_Batch]:
    blocks, windows = plan["group"].max() + 1, len(settings.noises)
    # A block keeps to one window unless there are more windows than blocks.
    windows_of = [
        list(range(windows))[block::blocks] or [block % windows] for block in range(blocks)
    ]
    rng = np.random.default_rng([settings.seed, 1])
    for block, rows in plan.groupby("group"):
        own = windows_of[block]
        count = len(own) * -(-len(rows) // (_BATCH * len(own)))
        for number, part in enumerate(np.array_split(np.arange(len(rows)), min(count, len(rows)))):
            window, network = (
                own[number % len(own)],
                settings.networks[rng.integers(len(settings.networks))],
            )
            sharers = [other for other in range(blocks) if window in windows_of[other]]
            noise = noises[window, network].share(sharers.index(block), len(sharers))
            sky_known = bool(rng.random() < settings.sky_known)
            yield _Batch(
                rows.iloc[part],
                window,
                network,
                sky_known,
                noise,
                (settings.seed, 4, block, number),
            )


def _simulate(
    settings: EventSettings, library: list[Simulation], batch: _Batch
) -> tuple[np.ndarray, pd.DataFrame]:
    rng, count = np.random.default_rng(batch.seed), len(batch.rows)
    if library:
        strain = np.array([library[k].strain for k in batch.rows["stock"]])
    else:
        strain = FAMILIES[settings.family](batch.rows["slope"].to_numpy(), rng)[:, None]
    noise, gps, gains = batch.noise.draw(count, rng)
    response = respond(
        batch.detectors, sky_positions(settings.ra_deg, settings.dec_deg, count, rng), gps
    )
    late = rng.uniform(-1, 1, (count, 1)) * settings.bounce_error_ms / 1e3
    # Single precision cannot hold squared strain, so the scale moves from the gains to the strain.
    scale = gains.max()
    arrived = Response(response.patterns, response.delays + late)
    spectra = arrived.project((strain * scale).astype("f4")) * (gains / scale).astype("f4")

    tilt = (
        np.radians(settings.inclination_deg)
        if settings.inclination_deg is not None
        else np.arccos(rng.uniform(-1, 1, count))
    )
    is_axisymmetric = ~strain[:, 1:].any(axis=(1, 2))
    factor = np.where(is_axisymmetric, np.sin(tilt) ** 2, 1)
    snr_at_10_kpc = np.maximum(network_snr(spectra) * factor, 1e-30)
    if settings.snr is None:
        distance = _log_uniform(settings.distance_kpc, count, rng)
    else:
        distance = 10 * snr_at_10_kpc / _log_uniform(settings.snr, count, rng)
    noise += fft.irfft(spectra) * (factor * 10 / distance).astype("f4")[:, None, None]

    maps = map_of(noise, gains, response if batch.sky_known else None)
    return compact(maps), batch.rows.assign(
        window=batch.window + 1,
        detectors="".join(batch.detectors),
        sky_known=batch.sky_known,
        distance_kpc=distance,
        snr=snr_at_10_kpc * 10 / distance,
        statistic=detection.statistic(maps),
    )


def _noise_maps(
    settings: EventSettings,
    noise: Noise,
    network: tuple[str, ...],
    sky_known: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    whitened, gps, gains = noise.draw(_BATCH, rng)
    sky = sky_positions(settings.ra_deg, settings.dec_deg, _BATCH, rng)
    return map_of(whitened, gains, respond(network, sky, gps) if sky_known else None)


def _log_uniform(bounds: float | list[float], count: int, rng: np.random.Generator) -> np.ndarray:
    return np.exp(rng.uniform(np.log(np.min(bounds)), np.log(np.max(bounds)), count))
