"""Where strain is dead: gaps, whatever fills them, and the gates that were put over glitches.

No file says where its gates are, so they are found from the samples. A detector's shot noise never
pauses, and a gate shows as a moment without it, even if the strain was filtered afterwards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gwmatter.supernova.physics.axes import RATE
from gwmatter.supernova.readers.strain.channels import true_runs
from gwmatter.supernova.readers.strain.files import Strain

# A constant that starts abruptly and lasts this long is a gap. So is any gate that is too long.
_GAP_SECONDS = 0.99
_LONGEST_GATE_SECONDS = 4
# Shot noise is measured in frames short enough to fit within a gate of 0.03 s.
_FRAME_SECONDS = 1 / 64
_STEP_SECONDS = _FRAME_SECONDS / 4
_SHOT_NOISE_HZ = np.arange(384, 1601, 64)
# The fraction of the usual power under which a frame is dead.
_DEAD = 0.02
# Tukey, Planck and linear tapers all end within twice the time that they take to reach half power.
_TAPER_STRETCH = 2.1
_LONGEST_RISE_SECONDS = 1
# The kinks at the ends of a short taper click, and that hides the taper.
_CLICK, _CLICK_SECONDS = 4, 0.06
_PAD_SECONDS = 0.02

_AnyStrain = TypeVar("_AnyStrain", bound=Strain)


class Gate(NamedTuple):
    """The GPS times between which strain was zeroed or tapered."""

    start: float
    end: float


@dataclass
class Stretch(Strain):
    """Strain with no gap in it."""

    gates: list[Gate] = field(default_factory=list)

    def holes(self) -> list[slice]:
        """The gates' samples at the analysis rate."""
        spans = np.clip(np.reshape(self.gates, (-1, 2)), self.start, self.end) - self.start
        samples = np.rint(spans * RATE).astype(int)
        return [slice(first, last) for first, last in samples if last > first]


def between_gaps(strain: Strain) -> Iterator[Stretch]:
    for unbroken in _blanked(strain, _filled_gaps(strain)).unbroken():
        gates = find_gates(unbroken)
        too_long = [gate for gate in gates if gate.end - gate.start > _LONGEST_GATE_SECONDS]
        for part in _blanked(unbroken, too_long).unbroken():
            own = [gate for gate in gates if part.start < np.mean(gate) < part.end]
            yield Stretch(**vars(part), gates=own)


def between_gates(strain: Strain) -> Iterator[Stretch]:
    """The stretches that hold neither a gap nor a gate."""
    for stretch in between_gaps(strain):
        yield from _blanked(replace(stretch, gates=[]), stretch.gates).unbroken()


def find_gates(strain: Strain) -> list[Gate]:
    """The gates in strain that has no NaNs, each with its tapers, in order and apart."""
    if strain.end - strain.start < 1:
        return []
    times, power = _shot_noise(strain)
    dead = true_runs(power < _DEAD)
    # Each side of a gate is followed at most halfway to the next.
    limits = [0, *(dead[:-1, 1] + dead[1:, 0]) // 2, len(power)]
    gates: list[Gate] = []
    for k, (first, last) in enumerate(dead):
        sides = power[limits[k] : first][::-1], power[last : limits[k + 1]]
        # Tapers are symmetric, and a loud signal can make one side look shorter.
        taper = max(map(_taper, sides)) + _PAD_SECONDS
        gates.append(Gate(times[first] - taper, times[last - 1] + taper))
    return merged(gates)


def merged(gates: Sequence[Gate]) -> list[Gate]:
    """In order, and with those that all but touch made one."""
    apart: list[Gate] = []
    for start, end in sorted(gates):
        if apart and start < apart[-1].end + _PAD_SECONDS:
            apart[-1] = Gate(apart[-1].start, max(apart[-1].end, end))
        else:
            apart.append(Gate(start, end))
    return apart


def within(gates: Sequence[Gate], times: np.ndarray, margin: float = 0) -> np.ndarray:
    """Whether each GPS time lies in a gate, or within ``margin`` seconds of one."""
    inside = np.zeros(times.shape, bool)
    for start, end in gates:
        inside |= (start - margin <= times) & (times < end + margin)
    return inside


def _shot_noise(strain: Strain) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's GPS time, and its power as a fraction of the usual."""
    width, step = (round(seconds * strain.rate) for seconds in (_FRAME_SECONDS, _STEP_SECONDS))
    phase = 2 * np.pi * np.outer(np.arange(width) / strain.rate, _SHOT_NOISE_HZ)
    waves = np.kaiser(width, 8)[:, None] * np.hstack([np.cos(phase), np.sin(phase)])
    # Differencing keeps out the seismic noise, which is 100,000 times as loud.
    lag = round(width / 64)
    for _ in range(3):
        waves = np.pad(waves, ((lag, 0), (0, 0))) - np.pad(waves, ((0, lag), (0, 0)))
    frames = sliding_window_view(strain.data, len(waves))[::step]
    power = np.vstack(
        [
            np.add(*np.hsplit((part.astype(float) @ waves) ** 2, 2))
            for part in np.array_split(frames, 1 + len(frames) // 1024)
        ]
    )
    # An exponential's upper quartile is ln 4 times its mean; gates and glitches barely move it.
    usual = np.quantile(power[::4], 0.75, axis=0) / np.log(4)
    fractions = np.divide(power, usual, out=np.ones_like(power), where=usual > 0)
    times = strain.start + (np.arange(len(frames)) * step + len(waves) / 2) / strain.rate
    return times, fractions.mean(axis=1)


def _taper(power: np.ndarray) -> float:
    """How many seconds a taper can last, from the power in the frames that lead out of its gate."""
    power = power[: round(_LONGEST_RISE_SECONDS / _STEP_SECONDS)]
    rise = np.argmax(np.cumsum([0, *(0.5 - np.minimum(power, 1))]))
    clicks = np.flatnonzero(power[: round(_CLICK_SECONDS / _STEP_SECONDS)] > _CLICK)
    return float(max(_TAPER_STRETCH * rise, clicks.max(initial=0)) * _STEP_SECONDS)


def _filled_gaps(strain: Strain) -> list[Gate]:
    """Long runs of one value, but for those that a taper leads into, which are gates."""
    data, gaps = strain.data, []
    runs = true_runs(data[1:] == data[:-1])
    for first, last in runs[np.diff(runs)[:, 0] >= _GAP_SECONDS * strain.rate]:
        near = round(0.5 * strain.rate)
        sides = [data[max(first - near, 0) : first][::-1], data[last + 1 : last + 1 + near]]
        steps = [np.abs(side - data[first]) for side in sides if len(side)]
        tapered = all(step[:4].max() < 0.01 * step.mean() for step in steps)
        if steps and (not tapered or last - first > _LONGEST_GATE_SECONDS * strain.rate):
            gaps.append(Gate(*(strain.start + np.array([first, last + 1]) / strain.rate)))
    return gaps


def _blanked(strain: _AnyStrain, spans: Sequence[Gate]) -> _AnyStrain:
    if not spans:
        return strain
    blanked = replace(strain, data=strain.data.astype(float))
    for span in spans:
        blanked.between(*span).data.fill(np.nan)
    return blanked
