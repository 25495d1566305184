"""One event the usual way: colour some noise, inject, whiten and transform, with gwpy."""

import numpy as np
from gwpy.frequencyseries import FrequencySeries
from gwpy.timeseries import TimeSeries
from joblib import Parallel, delayed
from PIL import Image

from gwmatter.supernova.physics.detectors import respond, sky_positions
from gwmatter.supernova.physics.waveforms import plain
from gwmatter.supernova.readers.curves import noise_curve

# The whitening filter spoils a second at each end, so three seconds is the least that works.
SECONDS, RATE = 3, 4096
ASD = FrequencySeries(noise_curve("O3", np.fft.rfftfreq(SECONDS * RATE, 1 / RATE)), df=1 / SECONDS)


def one_event(seed):
    rng = np.random.default_rng(seed)
    signal = plain(np.array([1665.0]), rng)[0].astype(float)
    response = respond(["H1", "L1"], sky_positions(None, None, 1, rng), np.array([1.3e9]))
    coherent = 0
    for pattern in response.patterns[0, :, 0]:
        noise = np.fft.irfft(
            np.fft.rfft(rng.standard_normal(SECONDS * RATE)) * ASD.value * np.sqrt(RATE / 2)
        )
        strain = TimeSeries(noise, sample_rate=RATE).inject(
            TimeSeries(pattern * signal, sample_rate=RATE, t0=1)
        )
        coherent = coherent + pattern * strain.whiten(asd=ASD).crop(1.2, 1.85).value
    energy = TimeSeries(coherent, sample_rate=RATE).spectrogram2(192 / RATE, 128 / RATE)
    return Image.fromarray(energy.crop_frequencies(85, 1600).value.astype("f4")).resize((28, 28))


def many_events(count):
    """On every core."""
    return Parallel(-1)(delayed(one_event)(seed) for seed in range(count))
