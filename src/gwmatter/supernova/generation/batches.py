"""What all generated events share: blocks of noise, a place on the sky, and a distance."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import fft
from threadpoolctl import threadpool_limits

from gwmatter.cores import cores
from gwmatter.supernova.conditioning.whitening import network_snr, on_grid
from gwmatter.supernova.generation.noise import Draw, Noise, load_noise
from gwmatter.supernova.generation.settings import Conditions
from gwmatter.supernova.physics.axes import Grid, grid_of
from gwmatter.supernova.physics.detectors import Response, respond, sky_positions

BATCH = 64
# Each window's noise for each network of detectors.
Noises = dict[tuple[int, tuple[str, ...]], Noise]


@dataclass
class Batch:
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


class Arrival(NamedTuple):
    """The noise with the signals in it, the response if the sky position is known, and the rows."""

    draw: Draw
    response: Response | None
    rows: pd.DataFrame


def load_noises(settings: Conditions, grid: Grid) -> tuple[Noises, int]:
    """And the number of blocks that they can keep apart."""
    noises = {
        (window, network): load_noise(name, network, settings.noise_scatter, grid)
        for window, name in enumerate(settings.noises)
        for network in settings.networks
    }
    most = len(settings.noises) * min(noise.most_parts for noise in noises.values())
    return noises, min(settings.blocks, most)


@contextmanager
def threads() -> Iterator[ThreadPoolExecutor]:
    """NumPy and SciPy release the interpreter lock, so threads need no copies and no start-up."""
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(cores())
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def batches(settings: Conditions, plan: pd.DataFrame, noises: Noises) -> Iterator[Batch]:
    blocks, windows = plan["group"].max() + 1, len(settings.noises)
    # A block keeps to one window unless there are more windows than blocks.
    windows_of = [
        list(range(windows))[block::blocks] or [block % windows] for block in range(blocks)
    ]
    rng = np.random.default_rng([settings.seed, 1])
    for block, rows in plan.groupby("group"):
        own = windows_of[block]
        count = len(own) * -(-len(rows) // (BATCH * len(own)))
        for number, part in enumerate(np.array_split(np.arange(len(rows)), min(count, len(rows)))):
            window, network = (
                own[number % len(own)],
                settings.networks[rng.integers(len(settings.networks))],
            )
            users = [other for other in range(blocks) if window in windows_of[other]]
            noise = noises[window, network].part(users.index(block), len(users))
            sky_known = bool(rng.random() < settings.sky_known)
            yield Batch(
                rows.iloc[part],
                window,
                network,
                sky_known,
                noise,
                (settings.seed, 4, block, number),
            )


def arrive(
    settings: Conditions,
    batch: Batch,
    strain: np.ndarray,
    rng: np.random.Generator,
    spoil: Callable[[np.ndarray], None] | None = None,
) -> Arrival:
    """Put (event, polarisation, time) strain at 10 kpc into noise, which ``spoil`` may change."""
    count, draw = len(strain), batch.noise.draw(len(strain), rng)
    if spoil:
        spoil(draw.whitened)
    sky = sky_positions(settings.ra_deg, settings.dec_deg, count, rng)
    response = respond(batch.detectors, sky, draw.gps)
    late = rng.uniform(-1, 1, (count, 1)) * settings.bounce_error_ms / 1e3
    # Single precision cannot hold squared strain, so the scale moves from the gains to the strain.
    scale = draw.gains.max()
    gains = (on_grid(draw.gains, grid_of(strain)) / scale).astype("f4")
    arrived = Response(response.patterns, response.delays + late)
    spectra = arrived.project((strain * scale).astype("f4")) * gains

    tilt = (
        np.radians(settings.inclination_deg)
        if settings.inclination_deg is not None
        else np.arccos(rng.uniform(-1, 1, count))
    )
    is_axisymmetric = ~strain[:, 1:].any(axis=(1, 2))
    factor = np.where(is_axisymmetric, np.sin(tilt) ** 2, 1)
    snr_at_10_kpc = np.maximum(network_snr(spectra) * factor, 1e-30)
    if not settings.by_snr:
        distance = log_uniform(settings.distance_kpc, count, rng)
    else:
        distance = 10 * snr_at_10_kpc / log_uniform(settings.snr, count, rng)
    draw.whitened[:] += fft.irfft(spectra) * (factor * 10 / distance).astype("f4")[:, None, None]
    rows = batch.rows.assign(
        window=batch.window + 1,
        detectors="".join(batch.detectors),
        sky_known=batch.sky_known,
        distance_kpc=distance,
        snr=snr_at_10_kpc * 10 / distance,
    )
    return Arrival(draw, response if batch.sky_known else None, rows)


def log_uniform(
    bounds: float | list[float] | None, count: int, rng: np.random.Generator
) -> np.ndarray:
    ends = np.log(np.asarray(bounds, float))
    return np.exp(rng.uniform(ends.min(), ends.max(), count))
