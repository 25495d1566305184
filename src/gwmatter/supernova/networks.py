"""Networks that look for a rising ridge in ``fine`` maps.

A few convolutions score each pixel, the scores are summed along every candidate ridge, and ridges
of one slope are pooled. The geometry is thus built in, and only what a ridge looks like is learnt.
"""

import numpy as np
import torch
from torch import nn

from gwmatter.errors import require
from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_TIMES, crossing, ridge

_SLOPES = np.arange(625.0, 3100, 50)
_STARTS_HZ = np.arange(130.0, 520, 16)
# The odds against a slope grow as this power of its deficit in score.
_TAIL = 6.0
_LOOSEST_TIE, _EM_STEPS = 1e-4, 30
# These tables are stored divided by a gain, so that they learn that many times as fast.
_AFFINITY_GAIN, _PRIOR_GAIN = 10, 5
# A fine map holds asinh(energy). The network also gets the energy itself, capped and scaled.
_NOISE_LEVEL, _LOUDEST_PIXEL, _ENERGY_SCALE = 0.75, 16, 4
# Brings a mean over all pixels up to the size of the other layers' inputs.
_CONTEXT_GAIN = 4
# A bin of slope starts out tied to the candidate slopes within about this many Hz/s.
_TIE_WIDTH = 20


class RidgeClassifier(nn.Module):
    # Each candidate's bend in Hz, and the time and gap in Hz of its avoided crossing.
    SHAPES: tuple[tuple[float, float, float], ...] = ((0, 0, 0), (50, 0, 0))

    def __init__(self, shape: list[int], outputs: int, width: int = 16, dropout: float = 0) -> None:
        super().__init__()
        require(
            list(shape) == [1, len(MAP_FREQUENCIES), len(MAP_TIMES)],
            "the ridge networks need dataset.maps=fine",
        )
        self.first = nn.Conv2d(2, width, (5, 3), padding=(2, 1))
        # The noise, and so the meaning of a pixel, changes with frequency and time.
        self.by_frequency = nn.Parameter(torch.zeros(width, shape[1], 1))
        self.by_time = nn.Parameter(torch.zeros(width, 1, shape[2]))
        self.second = nn.Conv2d(width, width, 3, padding=2, dilation=2)
        # The whole map tells how loud and how tidy the signal is.
        self.context = nn.Sequential(
            nn.Linear(width, 4 * width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(4 * width, 2 * width + len(self.SHAPES)),
        )
        self.register_buffer("ridges", _ridge_weights(self.SHAPES), persistent=False)
        self.ridge_prior = nn.Parameter(torch.zeros(len(self.SHAPES), len(_STARTS_HZ)))
        # (output, slope) log weights: how much each slope speaks for each output.
        self.affinity = nn.Parameter(torch.zeros(outputs, len(_SLOPES)))

    @torch.no_grad()
    def start_from(self, maps: torch.Tensor, targets: torch.Tensor) -> None:
        """Tie classes to slopes before training, by expectation-maximisation.

        With the ties still loose, the network would sharpen its scores to make up for them, and
        stay overconfident about faint signals.
        """
        slopes = torch.cat([self._evidence(part).softmax(dim=1) for part in maps.split(256)])
        ties = torch.ones_like(self.affinity)
        for _ in range(_EM_STEPS):
            ties = ties * ((targets / (slopes @ ties.T)).T @ slopes)
            ties = ties / ties.sum(dim=0) + _LOOSEST_TIE
        self.affinity.copy_(ties.log() / _AFFINITY_GAIN)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        ties = torch.log_softmax(_AFFINITY_GAIN * self.affinity, dim=0)
        return _pool(self._evidence(maps)[:, None] + ties)

    def _evidence(self, maps: torch.Tensor) -> torch.Tensor:
        """(event, slope) log odds."""
        energy = torch.sinh(maps).clamp(max=_LOUDEST_PIXEL) / _ENERGY_SCALE
        both = torch.cat([maps - _NOISE_LEVEL, energy], dim=1)
        near = self.first(both.contiguous(memory_format=torch.channels_last))
        near = torch.relu(near + (self.by_frequency + self.by_time).to(near.dtype))
        far = torch.relu(self.second(near))
        width = near.shape[1]
        near, far = (part.permute(0, 2, 3, 1).flatten(1, 2) for part in (near, far))
        mix_near, mix_far, shape = self.context(_CONTEXT_GAIN * far.mean(dim=1)).split(
            [width, width, len(self.SHAPES)], dim=1
        )
        scores = (near * mix_near[:, None] + far * mix_far[:, None]).sum(dim=2)
        scores = scores + energy.flatten(1).to(near.dtype)
        # Rounding to bf16 would blur the long sums unless their common part is removed first.
        scores = (scores - scores.mean(dim=1, keepdim=True)) @ self.ridges
        scores = scores.float().view(len(maps), len(_SLOPES), len(self.SHAPES), len(_STARTS_HZ))
        prior = _PRIOR_GAIN * self.ridge_prior + shape.float()[:, None, :, None]
        evidence = _pool((scores + prior).flatten(2))
        # Heavy tails keep a gradient flowing to the right slope when a loud signal is misread.
        # Without them one bad step can leave the network stuck for good.
        return -_TAIL * torch.log1p(-torch.log_softmax(evidence, dim=1) / _TAIL)


class RidgeRegressor(RidgeClassifier):
    SPAN = (600.0, 3100.0)
    SHAPES = ((0, 0, 0), (35, 0, 0), (70, 0, 0), (30, 0.38, 140), (30, 0.45, 140), (30, 0.52, 140))

    @torch.no_grad()
    def start_from(self, maps: torch.Tensor, targets: torch.Tensor) -> None:
        """The outputs are bins of slope, so each is tied to the slopes nearest it."""
        edges = np.linspace(*self.SPAN, len(self.affinity) + 1)
        distance = np.abs((edges[1:] + edges[:-1])[:, None] / 2 - _SLOPES)
        self.affinity.copy_(torch.tensor(-distance / (_TIE_WIDTH * _AFFINITY_GAIN)))


def _pool(log_weights: torch.Tensor) -> torch.Tensor:
    """Log-sum-exp over the last axis, floored because subnormal numbers slow a CPU tenfold."""
    peak = log_weights.detach().amax(dim=-1, keepdim=True)
    return (log_weights - peak).clamp(min=-30).exp().sum(dim=-1).log() + peak[..., 0]


def _ridge_weights(shapes: tuple[tuple[float, float, float], ...]) -> torch.Tensor:
    """(pixel, ridge) weights that interpolate a map along each (slope, shape, start) ridge."""
    bend, meeting, gap = np.array(shapes).T[:, :, None, None]
    frequency = ridge(MAP_TIMES, _STARTS_HZ[:, None], _SLOPES[:, None, None, None], bend)
    frequency = (frequency + crossing(MAP_TIMES, meeting, gap)).reshape(-1, len(MAP_TIMES))
    rows = (frequency.T - MAP_FREQUENCIES[0]) / np.diff(MAP_FREQUENCIES)[0]
    distance = torch.arange(len(MAP_FREQUENCIES))[:, None, None] - torch.tensor(rows).float()
    return distance.abs_().neg_().add_(1).clamp_(min=0).flatten(0, 1)
