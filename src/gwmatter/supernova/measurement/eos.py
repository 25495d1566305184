"""The little that a slope says of the equation of state."""

from collections.abc import Mapping

import numpy as np

from gwmatter.learn.model import NORMAL_POINTS

# One EOS's slope differs between stars by about this fraction.
STAR_SCATTER = 0.2
# Codes differ by a factor that is common to every EOS. For SFHo the paper's gives 2131 Hz/s and
# another 1530, so an unknown code's factor has the mean and the scatter of those two.
_LOG_FACTORS = np.log([1, 1530 / 2131])
CODE_FACTOR, CODE_SCATTER = float(np.exp(_LOG_FACTORS.mean())), float(_LOG_FACTORS.std(ddof=1))


def eos_probabilities(
    slope: Mapping[str, float], class_slopes: Mapping[str, float]
) -> dict[str, float] | None:
    """With equal priors, and log-normal scatter between stars and between codes. None if the slope
    is outside the 90% range of every class."""
    low, median, high = np.log([slope[name] for name in ("low", "median", "high")])
    centres = np.log(CODE_FACTOR * np.array(list(class_slopes.values())))
    error = np.where(centres > median, high - median, median - low) / NORMAL_POINTS[2]
    spread = np.sqrt(STAR_SCATTER**2 + CODE_SCATTER**2 + error**2)
    deviation = np.abs(median - centres) / spread
    if deviation.min() > NORMAL_POINTS[2]:
        return None
    likelihood = np.exp(-0.5 * deviation**2) / spread
    return dict(zip(class_slopes, (likelihood / likelihood.sum()).tolist(), strict=True))
