"""The realistic family: the parts that simulations show, over wider ranges than theirs.

A proto-neutron star accretes and contracts, and its mass over radius squared sets the ridge. Around
the ridge lie a haze, the opening burst of prompt convection, a low band from the standing accretion
shock instability (SASI), and later outbursts. Each part is Gaussian noise of that shape.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from gwmatter.supernova.physics import star
from gwmatter.supernova.physics.axes import HOP, LONG, RATE, RIDGE_END, RIDGE_START, ramp
from gwmatter.supernova.physics.waveforms import drive, line, loudness

# Broad parts are drawn on frames that overlap by half, and everything slow is known at their times.
FRAME_TIMES = (LONG.times[0] + np.arange(LONG.samples // HOP + 1) * HOP / RATE).astype("f4")
_FRAME_HZ = np.fft.rfftfreq(2 * HOP, 1 / RATE).astype("f4")
_FRAME_TAPER = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)).astype("f4")
_FITTED = (FRAME_TIMES >= RIDGE_START) & (FRAME_TIMES <= RIDGE_END)
# Signals that are little more than a thin ridge, as the paper's are.
_TIDY_FRACTION = 0.12
_AXISYMMETRIC_FRACTION = 0.4


class Signals(NamedTuple):
    """(event, polarisation, time) ``strain`` at 10 kpc on the long grid.

    ``ridge`` is the star's (event, frame) frequency.
    """

    strain: np.ndarray
    ridge: np.ndarray


@dataclass
class Draws:
    """Random (event, 1) parameters."""

    count: int
    rng: np.random.Generator

    def between(self, low: float, high: float) -> np.ndarray:
        return self.rng.uniform(low, high, (self.count, 1)).astype("f4")

    def log_between(self, low: float, high: float) -> np.ndarray:
        return np.exp(self.between(np.log(low), np.log(high)))

    def chance(self, probability: float) -> np.ndarray:
        return self.between(0, 1) < probability

    def wander(self, seconds: float) -> np.ndarray:
        """(event, frame) smooth noise of unit variance, which forgets itself in about that long."""
        knots = np.arange(FRAME_TIMES[0], FRAME_TIMES[-1] + seconds, seconds)
        bumps = np.exp(-(((FRAME_TIMES - knots[:, None]) / seconds) ** 2)).astype("f4")
        bumps /= np.linalg.norm(bumps, axis=0)
        return self.rng.standard_normal((self.count, len(knots)), "f4") @ bumps


def realistic(
    slopes: np.ndarray, rng: np.random.Generator, late: np.ndarray | float = 0
) -> Signals:
    """Each has about that slope, since its random power is uneven. ``late`` is how many seconds
    after the stated time each event's bounce really comes."""
    draw = Draws(len(slopes), rng)
    times = FRAME_TIMES - np.reshape(late, (-1, 1)).astype("f4")
    untidy = ~draw.chance(_TIDY_FRACTION)
    modes = _Modes(draw, untidy)
    modes.aim_at(slopes[:, None])
    ridge, (lower, upper), in_lower = modes.at(times)

    # Accretion drives the star. It fades, and falls further if the shock revives.
    end = np.where(draw.chance(0.4), 1.66, draw.log_between(0.3, 1.6))
    end = np.where(untidy, end, draw.between(0.5, 0.9))
    onset = draw.between(0.04, 0.18)
    driven = ramp(times, onset - 0.05, onset + 0.05) * ramp(
        times, end, end - draw.between(0.02, 0.1)
    )
    rise = np.minimum(times - 0.3, 0.1) * draw.between(-3, 7) + np.maximum(
        times - 0.4, 0
    ) * draw.between(-4, 1)
    revival = draw.between(0.25, 0.7)
    fall = 1 - ramp(times, revival - 0.05, revival + 0.1) * (
        1 - draw.log_between(0.02, 1)
    ) * draw.chance(0.5)
    gusts = np.exp(draw.between(0, 0.8) * draw.wander(0.07))
    power = driven * np.where(untidy, np.exp(rise) * fall * gusts, 1)
    power /= power.sum(axis=1, keepdims=True)

    # The haze is strongest early, and the ridge narrows as it clears.
    haze = 1 / (1 + np.exp((times - draw.between(0.25, 0.9)) / draw.between(0.06, 0.25)))
    haze *= untidy * draw.between(0.4, 1)
    broad = draw.between(0.1, 0.6)
    near_hz, far_hz = draw.between(50, 160), draw.between(180, 450)
    spectrum = _band(ridge + draw.between(-30, 30), near_hz, power * haze * (1 - broad))
    spectrum += _band(ridge + draw.between(-50, 250), far_hz, power * haze * broad)
    spectrum += _band(ridge, draw.between(60, 200), power * (1 - haze) * draw.between(0.05, 0.3))

    def part(chance: float, energy: tuple[float, float], envelope: np.ndarray) -> np.ndarray:
        """Its (event, frame) power, given its ``energy`` as a range of ratios to the ridge's."""
        size = draw.chance(chance) * untidy * draw.log_between(*energy)
        return size * envelope / np.maximum(envelope.sum(axis=1, keepdims=True), 1e-9)

    def spell(middle: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return np.exp(-0.5 * np.minimum(((times - middle) / seconds) ** 2, 60))

    start = np.where(draw.chance(0.75), draw.between(0, 0.015), draw.between(0.015, 0.07))
    burst = part(
        0.8,
        (0.02, 2),
        ramp(times, start - 0.005, start + 0.01)
        * np.exp(-np.maximum(times - start, 0) / draw.log_between(0.012, 0.05)),
    )
    spike = draw.between(0, 0.5) * ramp(times, start + 0.05, start + 0.02)
    spectrum += _band(draw.log_between(90, 350), draw.between(35, 150), burst * (1 - spike))
    spectrum += _band(draw.between(400, 1000), draw.between(150, 450), burst * spike)
    sasi = part(
        0.4, (0.02, 0.9), spell(draw.between(0.15, 0.45), draw.between(0.04, 0.16)) * driven
    )
    spectrum += _band(draw.between(80, 220), draw.log_between(8, 70), sasi)
    outburst = part(
        0.3, (0.02, 0.25), spell(draw.between(0.15, 0.8), draw.between(0.01, 0.04)) * driven
    )
    spectrum += _band(draw.between(100, 900), draw.between(80, 400), outburst)

    # The lower mode rings on for a while after the ridge has left it.
    lingering = modes.crosses * draw.log_between(0.02, 0.4) * (times > modes.meeting)
    half_width = np.where(untidy, draw.log_between(4, 30), draw.between(6, 12))
    thin = power * (1 - haze) * 0.85
    lines = [(lower, thin * np.maximum(in_lower, lingering)), (upper, thin * (1 - in_lower))]
    strain = synthesise(spectrum, lines, half_width, rng)
    strain[:, 1] *= draw.log_between(0.4, 1.6) * ~draw.chance(_AXISYMMETRIC_FRACTION)
    # As much energy as half a second of the plain family.
    size = loudness(len(slopes), rng) * np.sqrt(0.5 * RATE / HOP, dtype="f4")
    return Signals(size[:, None] * strain, ridge)


def decoys(count: int, rng: np.random.Generator) -> np.ndarray:
    """(event, polarisation, time) tones, falling ridges and bursts of noise."""
    draw = Draws(count, rng)
    start = draw.between(-0.1, 0.5) * draw.chance(0.7)
    end = start + draw.log_between(0.08, 1.6)
    power = ramp(FRAME_TIMES, start - 0.01, start + 0.03) * ramp(FRAME_TIMES, end, end - 0.03)
    power = power * np.exp(draw.between(0, 0.5) * draw.wander(0.1))
    falling = draw.chance(0.4)
    slope = np.where(falling, -draw.log_between(200, 3000), draw.between(-60, 60))
    first_hz = np.where(falling, draw.between(500, 1600), draw.log_between(80, 1500))
    frequency = np.maximum(first_hz + slope * (FRAME_TIMES - start), 60)
    broad = np.where(draw.chance(0.4), 1, draw.between(-0.5, 0.5).clip(0))
    spectrum = _band(frequency, draw.log_between(30, 900), power * broad)
    strain = synthesise(
        spectrum, [(frequency, power * (1 - broad))], draw.log_between(0.5, 30), rng
    )
    strain[:, 1] *= draw.chance(0.5)
    return loudness(count, rng)[:, None] * strain


def synthesise(
    spectrum: np.ndarray,
    lines: list[tuple[np.ndarray, np.ndarray]],
    half_width_hz: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """(event, polarisation, time) noise with that (event, frame, frequency) power, and thin lines
    with an (event, frame) frequency and power each."""
    count, frames, bins = spectrum.shape
    # Random numbers are dear, and ones from another moment are as good as new.
    kicks = rng.standard_normal((count, frames, 2 * bins), "f4").view("c8")
    kicks = np.stack([kicks, np.roll(kicks, frames // 2, axis=1)], axis=1)
    kicks *= np.sqrt(spectrum / 4)[:, None]
    waves = fft.irfft(kicks, norm="forward", overwrite_x=True) * _FRAME_TAPER
    strain = (waves[:, :, :-1, HOP:] + waves[:, :, 1:, :HOP]).reshape(count, 2, -1)
    ringing = drive(line(half_width_hz), count, rng, LONG.samples)
    for frequency, power in lines:
        # Anything nearer the Nyquist frequency would fold back into the band.
        amplitude = _sampled(np.sqrt(power) * ramp(frequency, 1900, 1700))
        phase = np.cumsum(_sampled(2 * np.pi / RATE * frequency), axis=1)
        cosine, sine = amplitude * np.cos(phase), amplitude * np.sin(phase)
        for polarisation in strain.swapaxes(0, 1):
            ringing = np.roll(ringing, LONG.samples // 4, axis=1)
            polarisation += ringing.real * cosine - ringing.imag * sine
    return strain


class _Modes:
    """A contracting star's ridge, and a slower mode whose crossing it avoids."""

    def __init__(self, draw: Draws, untidy: np.ndarray) -> None:
        self.start_hz = (260 * np.exp(0.25 * draw.rng.standard_normal((draw.count, 1)))).clip(
            140, 480
        )
        self.end_hz = self.start_hz
        self.mass, self.accreted = draw.between(1.15, 1.6), draw.between(0.05, 0.7)
        # The radius falls towards a floor, as a power of time. A high power is an exponential.
        self.floor, self.steepness = draw.between(0.05, 0.75), draw.log_between(0.7, 10)
        self.crosses = untidy & draw.chance(0.7)
        self.meeting, self.gap_hz = draw.between(0.25, 0.75), draw.between(80, 240) * self.crosses
        self.drift, self.handover = draw.between(0, 250), draw.log_between(0.015, 0.12)

    def aim_at(self, slope: np.ndarray) -> None:
        span = RIDGE_END - RIDGE_START
        self.end_hz = self.start_hz + slope * span
        for _ in range(4):
            self.end_hz = np.maximum(
                self.end_hz + (slope - self._slope()) * span, self.start_hz + 60
            )

    def _slope(self) -> np.ndarray:
        """By least squares, along the brighter branch."""
        times = FRAME_TIMES[_FITTED]
        _, branches, in_lower = self.at(times)
        lever = times - times.mean()
        return np.where(in_lower > 0.5, *branches) @ lever[:, None] / (lever @ lever)

    def at(self, times: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray], np.ndarray]:
        """The star's frequency, the lower and upper branch, and the lower's fraction of power."""
        ridge = self._ridge(times)
        slow = self._ridge(self.meeting) + self.drift * (times - self.meeting)
        apart = np.hypot(ridge - slow, self.gap_hz) / 2
        lower, upper = (
            np.where(self.crosses, (ridge + slow) / 2 + side * apart, ridge) for side in (-1, 1)
        )
        in_lower = np.where(
            self.crosses, 0.5 + 0.5 * np.tanh((self.meeting - times) / self.handover), 1
        )
        return ridge, (lower, upper), in_lower

    def _ridge(self, times: np.ndarray) -> np.ndarray:
        first, last = (
            np.sqrt(self._mass(np.array(time)) / star.ratio_at(hertz))
            for time, hertz in ((RIDGE_START, self.start_hz), (RIDGE_END, self.end_hz))
        )
        floor = self.floor * np.minimum(first, last)
        rate = ((first - floor) / (last - floor)) ** (1 / self.steepness) - 1
        clock = np.maximum(1 + rate * (times - RIDGE_START) / (RIDGE_END - RIDGE_START), 0.2)
        radius_km = (floor + (first - floor) * clock**-self.steepness).clip(10, 150)
        return star.frequency_at(self._mass(times) / radius_km**2).astype("f4")

    def _mass(self, times: np.ndarray) -> np.ndarray:
        return self.mass - self.accreted * np.expm1(-np.maximum(times, 0) / 0.35)


def _band(centre_hz: np.ndarray, width_hz: np.ndarray, power: np.ndarray) -> np.ndarray:
    """(event, frame, frequency) power in a Gaussian band."""
    distance = (_FRAME_HZ - centre_hz[..., None].astype("f4")) / width_hz[..., None]
    height = power * (_FRAME_HZ[1] / np.sqrt(2 * np.pi)) / width_hz
    return np.exp(-0.5 * np.minimum(distance**2, 60)) * height[..., None].astype("f4")


def _sampled(values: np.ndarray) -> np.ndarray:
    """From (event, frame) to (event, time), in straight lines."""
    values, within = values.astype("f4"), np.arange(HOP, dtype="f4") / HOP
    return (values[:, :-1, None] + np.diff(values)[..., None] * within).reshape(len(values), -1)
