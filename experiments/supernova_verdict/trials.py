"""What the checks share: the real strain, signals put into it, and trials on every core."""

import tempfile
from functools import cache

import joblib
import numpy as np
from experiments.tools import data_folder, real_manifest
from gwpy.timeseries import TimeSeries
from scipy import fft
from tqdm import tqdm

from gwmatter.errors import InputError
from gwmatter.supernova import predict
from gwmatter.supernova.conditioning.whitening import estimate_asd, gain, network_snr, on_grid
from gwmatter.supernova.physics.axes import LONG, RATE
from gwmatter.supernova.physics.detectors import respond, sky_positions
from gwmatter.supernova.readers.simulations import read_manifest
from gwmatter.supernova.readers.strain.files import read_strains

GALACTIC_CENTRE = {"ra": 266.4, "dec": -29.0}


@cache
def pairs():
    """The files of H1 and L1 that no shipped model trained on, by their first GPS second."""
    return {
        int(h1.stem.split("-")[-2]): (h1, h1.with_name(h1.name.replace("H-H1", "L-L1")))
        for h1 in sorted((data_folder() / "strain").glob("H-*"))
    }


@cache
def series_of(files):
    return [
        TimeSeries(s.at_analysis_rate(), t0=s.start, sample_rate=RATE, name=s.detector)
        for s in read_strains(files)
    ]


@cache
def simulations():
    with tempfile.TemporaryDirectory() as folder:
        return {s.name: s for s in read_manifest(real_manifest(folder), grid=LONG)}


def quiet_moment(rng):
    """A pair of series, and a bounce whose map misses their merger."""
    strain = series_of(list(pairs().values())[rng.integers(len(pairs()))])
    seconds = rng.uniform(*[(2, 12), (18, 28.5)][rng.integers(2)])
    return strain, strain[0].t0.value + round(seconds * RATE) / RATE


def with_signal(polarisations, snr, rng, counted_from=-1):
    """Real strain that holds a (polarisation, time) signal on the long grid, from anywhere on the
    sky; the bounce; and the position and distance. The SNR counts from that time on."""
    strain, bounce = quiet_moment(rng)
    sky = sky_positions(None, None, 1, rng)
    spectra = respond([s.name for s in strain], sky, np.array([bounce])).project(
        polarisations[None].astype(float)
    )
    gains = on_grid(np.array([gain(estimate_asd(s.value)) for s in strain]), LONG)
    counted = fft.rfft(fft.irfft(spectra * gains) * (LONG.times >= counted_from))
    scale = snr / network_snr(counted)[0]
    first = round((bounce - strain[0].t0.value) * RATE) - LONG.bounce_sample
    strain = [series.copy() for series in strain]
    for series, wave in zip(strain, fft.irfft(spectra[0]), strict=True):
        series.value[first : first + LONG.samples] += scale * wave
    ra, dec = np.degrees(sky[0, :2])
    return strain, bounce, {"ra": ra, "dec": dec, "distance_kpc": 10 / scale}


def verdict_or_none(*arguments, **options):
    """None if it is refused."""
    try:
        return predict(*arguments, **options)
    except InputError:
        return None


def each(trial, cases, seed):
    """``trial(rng, *case)`` of every case, each with random numbers of its own."""
    cases = list(cases)
    jobs = (
        joblib.delayed(trial)(np.random.default_rng([seed, k]), *case)
        for k, case in enumerate(cases)
    )
    done = joblib.Parallel(-1, return_as="generator")(jobs)
    return list(tqdm(done, trial.__name__, len(cases)))


def tally(outcomes):
    """Of trials that are true, false, or None where the verdict was refused."""
    given = [outcome for outcome in outcomes if outcome is not None]
    refused = len(outcomes) - len(given)
    return f"{sum(given)} of {len(given)} ({np.mean(given):.1%})" + f", {refused} refused" * bool(
        refused
    )
