"""How often real strain passes for a supernova: alone, with a glitch, and with a merger."""

from functools import cache
from itertools import product

import numpy as np
from experiments.pages import markdown
from experiments.supernova_verdict.trials import (
    GALACTIC_CENTRE,
    each,
    pairs,
    quiet_moment,
    series_of,
    tally,
    verdict_or_none,
)
from experiments.tools import TRAINING_GLITCHES, data_folder
from scipy import fft, signal

from gwmatter.supernova.conditioning.whitening import estimate_asd, gain
from gwmatter.supernova.generation.artefacts import read_glitches
from gwmatter.supernova.physics.axes import FREQUENCIES, RATE

# Each file's black-hole merger, from GWTC-1 and GWTC-3.
MERGERS = [
    1126259462.42,
    1128678900.44,
    1135136350.65,
    1167559936.60,
    1180922494.49,
    1185389807.31,
    1186741861.53,
    1187058327.08,
    1264316116.42,
]
SETUPS = {
    "H1 and L1": (2, {}),
    "the same, with a sky position": (2, GALACTIC_CENTRE),
    "one detector": (1, {}),
}
MAP_SECONDS = 1.5


@cache
def glitches():
    return read_glitches(data_folder() / "more-strain" / "glitches.npz")


def with_glitch(series, glitch, time):
    """The series, with four seconds replaced by a whitened glitch and its noise."""
    fine = fft.rfftfreq(len(series), 1 / RATE)
    gains = np.interp(fine, FREQUENCIES, gain(estimate_asd(series.value)))
    band = (fine > 30) & (fine < 1600)
    white = fft.irfft(
        fft.rfft(series.value * signal.windows.tukey(len(series), 0.05)) * gains * band
    )
    span = slice(
        first := round((time - series.t0.value) * RATE) - len(glitch) // 2, first + len(glitch)
    )
    # The two noises are independent, so their powers must add up to one through the fade.
    fade, change = signal.windows.tukey(len(glitch), 0.2), np.zeros(len(series))
    change[span] = glitch * np.sqrt(fade) + white[span] * (np.sqrt(1 - fade) - 1)
    return series + fft.irfft(fft.rfft(change) * band / np.where(band, gains, 1))


def in_noise(rng, setup, start, seconds):
    count, sky = SETUPS[setup]
    strain = series_of(pairs()[start])[:: rng.choice([1, -1])][:count]
    verdict = verdict_or_none(strain, start + seconds, **sky)
    return verdict and verdict.false_alarm_probability


def beside_a_glitch(rng, setup, number):
    (count, sky), (strain, bounce) = SETUPS[setup], quiet_moment(rng)
    struck, other = strain[:: rng.choice([1, -1])]
    time = np.clip(bounce, struck.t0.value + 3, struck.t0.value + 29)
    strain = [with_glitch(struck, glitches()[number], time), other][:count]
    verdict = verdict_or_none(strain, time - rng.uniform(0, MAP_SECONDS), **sky)
    return verdict and verdict.detected


def beside_a_merger(rng, setup, time, lead):
    (count, sky), start = SETUPS[setup], max(start for start in pairs() if start < time)
    strain = series_of(pairs()[start])[:: rng.choice([1, -1])][:count]
    verdict = verdict_or_none(strain, time - lead - rng.uniform(0, 0.125), **sky)
    return verdict and verdict.detected


def measure():
    numbers = np.arange(len(glitches()))
    unseen = ~np.isin(numbers, numbers[TRAINING_GLITCHES])
    rows = []
    for setup, (count, sky) in SETUPS.items():
        is_usual = count == 2 and not sky
        times = product([setup], pairs(), np.arange(2, 29.4, 0.6 if is_usual else 1.5))
        chances = each(in_noise, times, 1)
        repeats = 3 if is_usual else 2
        struck = np.array(
            each(beside_a_glitch, product([setup], np.tile(numbers, repeats)), 2), object
        )
        merging = each(
            beside_a_merger, product([setup], MERGERS, np.arange(0, MAP_SECONDS, 0.125)), 3
        )
        rows.append(
            [
                setup,
                *(
                    tally([chance and chance < level for chance in chances])
                    for level in (0.01, 0.1)
                ),
                tally(struck),
                tally(struck[np.tile(unseen, repeats)]),
                tally(merging),
            ]
        )
    header = [
        "strain",
        "detected",
        "under 10%",
        "with a glitch in the map",
        "with one that no model saw",
    ]
    return {"False alarms in real strain": markdown([*header, "with a merger in the map"], rows)}
