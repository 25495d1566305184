"""The network that follows a ridge through a long map.

A few convolutions score each pixel. The ridge is a chain of straight segments between knots, and
a track's log-odds are its pixels' scores plus a learnt prior on each segment's rise. The forward
and backward sums of a hidden Markov model then give each knot's frequency, over all tracks.
"""

import numpy as np
import torch
from torch import nn

from gwmatter.errors import require
from gwmatter.supernova.measurement.beliefs import BOUNCE_LATE, RIDGE_HZ, SIZES, SLOPES
from gwmatter.supernova.physics import lines
from gwmatter.supernova.physics.axes import KNOT_TIMES, LONG, ROW_HZ

_ROWS, _BINS, _SEGMENTS = len(LONG.rows), len(RIDGE_HZ), len(KNOT_TIMES) - 1
# The network works on pairs of columns.
_TIMES = LONG.map_times.reshape(-1, 2).mean(axis=1)
_BEFORE = int(np.sum(KNOT_TIMES[0] > _TIMES))
_STEPS = (len(_TIMES) - _BEFORE) // _SEGMENTS
# How many rows a segment may rise, and about how many each does.
_RISES, _USUAL_RISES = 44, (16, 12, 9, 7, 5, 4, 3, 2)
# The odds against a segment grow as this power of its deficit in score. Heavy tails keep a gradient
# flowing to the right track when a loud signal is misread.
_TAIL = 5.0
_LEAST = 1e-12
# Each pixel gets this many scores, which each column mixes according to how loud it is.
_READINGS = 4
# The priors are stored divided by this, so that they learn that many times as fast.
_PRIOR_GAIN = 4
# Before training, the ridge is expected to start at this row, within this many.
_START_ROW, _START_WIDTH = 7, 4
# And each rise to scatter by one row, plus this fraction of itself.
_RISE_SCATTER = 0.4
# Maps whose mean excess is above this are scaled down to it, and pixels are capped.
_LOUDEST_MEAN, _LOUDEST_PIXEL = 8, 16
# In the line's fit: about twice the scatter of a column of noise, and how hard the maximum is.
_NOISE_COLUMN, _SHARPNESS = 15, 5
# The line's slope may differ from the smooth track's by a fraction with about this variance.
_LINE_VARIANCE = 0.1
# The slope starts as an even blend of the track's and the line's at this log of the power.
_EVEN_BLEND = 3.5
# In Hz/s: the unit of the learnt shift in slope, and the least widths of the slope and the line.
_SHIFT_UNIT, _LEAST_WIDTH, _LEAST_SCATTER = 100, 15, 10
# In Hz/s: about how much one row of doubt at the first knots moves the slope.
_SLOPE_A_ROW = 50


class RidgeChain(nn.Module):
    """Its outputs are the log probabilities of each question in ``beliefs.SIZES``."""

    def __init__(self, shape: list[int], outputs: int, width: int = 16, dropout: float = 0) -> None:
        super().__init__()
        require(
            list(shape) == LONG.layout and outputs == sum(SIZES),
            "the ridge tracker needs dataset=supernovae_long",
        )
        self.first = nn.Conv2d(2, width, (4, 5), stride=(2, 1), padding=(1, 2))
        # The noise, and so the meaning of a pixel, changes with frequency and time.
        self.by_frequency = nn.Parameter(torch.zeros(_ROWS, width))
        self.by_time = nn.Parameter(torch.zeros(len(_TIMES), 1, width))
        self.second = nn.Conv2d(width, width, (3, 5), padding=(1, 6), dilation=(1, 3))
        self.readings = nn.Linear(width, _READINGS)
        # Each moment's whole spectrum, and its neighbours', tell how loud and hazy the signal is.
        self.moments = nn.Sequential(
            nn.Conv1d(width, 2 * width, 5, padding=2),
            nn.ReLU(),
            nn.Conv1d(2 * width, 2 * width, 5, padding=8, dilation=4),
            nn.ReLU(),
        )
        self.mixing = nn.Conv1d(2 * width, _READINGS, 1)
        self.start_prior = nn.Parameter(torch.zeros(3))
        self.rise_prior = nn.Parameter(torch.zeros(2, _SEGMENTS, 3))
        summary = width * len(_TIMES) + 2 * len(KNOT_TIMES) + 2 * _SEGMENTS + 5
        self.head = nn.Sequential(
            nn.Linear(summary, 8 * width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(8 * width, 4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, 3 + 2 + len(BOUNCE_LATE)),
        )
        for name, values in _geometry().items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32), persistent=False)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        scores, moments = self._pixel_scores(maps)
        steps = scores[:, _BEFORE:].unflatten(1, (_SEGMENTS, _STEPS))
        segments = (steps.flatten(2).contiguous() @ self.along).float()
        with torch.autocast(maps.device.type, enabled=False):
            return self._answers(maps, scores.float(), segments, moments.float())

    def _pixel_scores(self, maps: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(event, time, frequency) scores, and (event, channel, time) features."""
        excess = (maps - 1).transpose(2, 3).contiguous()
        maps = 1 + excess / (excess.mean(dim=(2, 3), keepdim=True) / _LOUDEST_MEAN).clamp(min=1)
        # Two views of each pixel, scaled so that noise is of order one.
        logged, capped = torch.log1p(maps.clamp(min=0)), maps.clamp(max=_LOUDEST_PIXEL)
        both = torch.cat([logged * 2 - 1.2, capped / 3], dim=1)
        near = self.first(both.contiguous(memory_format=torch.channels_last))
        bias = (self.by_frequency + self.by_time).permute(2, 0, 1)
        near = torch.relu_(near + bias.to(near.dtype))
        # (event, time, frequency, channel), which is how they lie in memory.
        pixels = torch.relu_(self.second(near) + near).permute(0, 2, 3, 1)
        moments = self.moments(4 * pixels.mean(dim=2).transpose(1, 2))
        readings = self.readings(pixels).permute(0, 3, 1, 2).contiguous()
        mixed = readings * (1 + self.mixing(moments))[..., None]
        scores = mixed.sum(dim=1) + both[:, 1].unflatten(1, (-1, 2)).mean(dim=2).to(mixed.dtype)
        # Rounding to bf16 would blur the sums unless their common part is removed first.
        return scores - scores.mean(dim=2, keepdim=True), moments

    def _answers(
        self,
        maps: torch.Tensor,
        scores: torch.Tensor,
        segments: torch.Tensor,
        moments: torch.Tensor,
    ) -> torch.Tensor:
        best = segments.amax(dim=2, keepdim=True)
        deficit = -_TAIL * torch.log1p((best - segments) / _TAIL)
        knots, log_sums = self._knots(deficit.unflatten(2, (_RISES, _BINS)))
        mean = knots @ self.bins
        spread = ((knots * (self.bins - mean[..., None]) ** 2).sum(dim=2) + 0.1).sqrt()

        track = mean @ self.between
        smooth, tone = track @ self.lever, scores.sum(dim=1).amax(dim=1)
        fitted, scatter, loudness = self._line_fit(maps, track.detach(), smooth.detach())
        # The numbers here only bring each of the head's inputs to order one.
        doubts = [torch.asinh((fitted - smooth) / 150), (scatter / 100).log(), loudness - 3]
        summary = [
            moments.unflatten(2, (-1, 2)).mean(dim=3).flatten(1),
            (mean - self.usual) / 10,
            spread.log(),
            torch.asinh(best[..., 0] / 4),
            log_sums / 4,
            torch.stack([smooth / 1000 - 1.5, torch.asinh(tone / 8), *doubts], dim=1),
        ]
        slope, rising, late = self.head(torch.cat(summary, dim=1)).split(
            [3, 2, len(BOUNCE_LATE)], dim=1
        )

        blend, shift, log_width = slope.unbind(1)
        blend = torch.sigmoid(blend + loudness - _EVEN_BLEND)
        centre = smooth + blend * (fitted - smooth) + _SHIFT_UNIT * shift
        width = (_SLOPE_A_ROW * spread[:, :3].mean(dim=1) * scatter).sqrt()
        width = _LEAST_WIDTH + width * log_width.clamp(-4, 4).exp()
        slopes = _log_student((self.slopes - centre[:, None]) / width[:, None])
        answers = [torch.log_softmax(each, dim=1) for each in (slopes, rising, late)]
        return torch.cat([*answers, knots.log().flatten(1)], dim=1)

    def _line_fit(
        self, maps: torch.Tensor, track: torch.Tensor, smooth: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The slope of the line through the most power near an (event, time) track, which has the
        slope ``smooth``; its scatter; and the log of that power. All are (event,)."""
        apart = (self.bins[:_ROWS] - track[..., None]) * ROW_HZ / lines.APART_HZ
        excess = (maps[:, 0, :, lines.COLUMNS].transpose(1, 2) - 1) * (
            -0.5 * apart.clamp(-8, 8) ** 2
        ).exp()
        totals = excess.sum(dim=2, keepdim=True).clamp(min=0)
        loudness = totals.mean(dim=1, keepdim=True)
        scores = (excess / (totals + 0.1 * loudness + _NOISE_COLUMN)).flatten(1) @ self.line_weights
        scores = _SHARPNESS * scores.unflatten(1, (len(lines.SLOPES), -1))
        by_slope = (scores - scores.amax(dim=(1, 2), keepdim=True)).clamp(min=-30).exp().sum(dim=2)
        differs = self.line_slopes / smooth[:, None].clamp(min=300) - 1
        weights = _normalised(by_slope / (1 + differs**2 / _LINE_VARIANCE) ** 2)
        fitted = weights @ self.line_slopes
        scatter = (weights * (self.line_slopes - fitted[:, None]) ** 2).sum(dim=1).sqrt()
        return fitted, scatter + _LEAST_SCATTER, loudness[:, 0, 0].log1p()

    def _knots(self, scores: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(event, knot, bin) probabilities from (event, segment, rise, bin) scores, and how well
        each segment follows on from the last."""
        shift, stretch = (_PRIOR_GAIN * self.rise_prior @ self.powers)[:, :, None]
        usual = self.usual_rises[:, None, None]
        distance = (self.bins[:_RISES, None] - usual * (1 + shift)) / (1 + _RISE_SCATTER * usual)
        prior = torch.log_softmax(_log_student(distance / stretch.exp()), dim=1)
        steps = (scores + prior).exp().unbind(1)

        middle, width, skew = _PRIOR_GAIN * self.start_prior
        offset = (self.bins - _START_ROW * (1 + middle)) / (_START_WIDTH * width.exp())
        start = (1 + (offset * (skew * offset.sign()).exp()) ** 2 / 3) ** -2
        forward, backward = [start.expand(len(scores), -1)], [torch.ones_like(scores[:, 0, 0])]
        sums = []
        for ahead, behind in zip(steps, reversed(steps), strict=True):
            reached = _sheared(forward[-1][:, None] * ahead, 1).sum(dim=1)
            sums.append(reached.sum(dim=1) + _LEAST**2)
            forward.append(_normalised(reached))
            onward = _sheared(backward[-1][:, None].expand_as(behind), -1)
            backward.append(_normalised((behind * onward).sum(dim=1)))
        knots = _normalised(torch.stack(forward, dim=1) * torch.stack(backward[::-1], dim=1))
        return knots, torch.stack(sums, dim=1).log()


def _log_student(distance: torch.Tensor) -> torch.Tensor:
    """The log density, up to a constant, of Student's t with four degrees of freedom."""
    return -2.5 * torch.log1p(distance**2 / 4)


def _sheared(table: torch.Tensor, direction: int) -> torch.Tensor:
    """Each row of an (event, rise, bin) table, moved up (1) or down (-1) by its own rise."""
    length = _BINS + _RISES
    flat = nn.functional.pad(table, (0, _RISES, 0, 1)).flatten(1)
    return flat[:, : _RISES * (length - direction)].unflatten(1, (_RISES, -1))[..., :_BINS]


def _normalised(weights: torch.Tensor) -> torch.Tensor:
    return weights / (weights.sum(dim=-1, keepdim=True) + _LEAST**2) + _LEAST


def _geometry() -> dict[str, np.ndarray]:
    """``along`` is the (pixel, segment) weights that interpolate a map along each (rise, bin).
    ``between`` takes knots to the times of the slope's line, and ``lever`` takes those to Hz/s."""
    bins, times = np.arange(_BINS), LONG.map_times[lines.COLUMNS]
    rows = bins + np.outer((np.arange(_STEPS) + 0.5) / _STEPS, np.arange(_RISES))[..., None]
    along = np.maximum(1 - np.abs(np.arange(_ROWS)[:, None, None, None] - rows), 0)
    lever = times - times.mean()
    return {
        "along": along.swapaxes(0, 1).reshape(_ROWS * _STEPS, -1),
        "between": np.array(
            [np.interp(times, KNOT_TIMES, knot) for knot in np.eye(len(KNOT_TIMES))]
        ),
        "lever": ROW_HZ * lever / (lever @ lever),
        "bins": bins,
        "powers": np.linspace(-1, 1, _BINS) ** np.arange(3)[:, None],
        "usual_rises": np.array(_USUAL_RISES),
        "usual": np.cumsum([_START_ROW, *_USUAL_RISES]),
        "slopes": SLOPES,
        "line_weights": lines.line_weights(),
        "line_slopes": lines.SLOPES,
    }
