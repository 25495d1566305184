import numpy as np
import pytest
from gwpy.timeseries import TimeSeries
from scipy import signal, stats
from support import GPS

from gwmatter.supernova import predict


def noise(rng):
    """Gaussian, and a hundred times as loud at low frequencies."""
    white, red = rng.standard_normal((2, 16 * 4096))
    return TimeSeries(
        1e-22 * (white + signal.lfilter([1], [1, -0.99], red)), t0=GPS, sample_rate=4096
    )


@pytest.mark.parametrize(
    ("detectors", "sky", "trials"),
    [(["H1"], {}, 60), (["H1", "L1"], {"ra": 266.4, "dec": -29}, 40)],
    ids=["one detector", "two and a sky position"],
)
def test_the_false_alarm_probability_of_noise_is_uniform(detectors, sky, trials):
    """A calibrated search fails each of these checks for one seed in a hundred, or fewer."""
    rng = np.random.default_rng(0)
    chances = np.array(
        [
            predict({d: noise(rng) for d in detectors}, GPS + 8, **sky).false_alarm_probability
            for _ in range(trials)
        ]
    )
    for level in (0.01, 0.1):
        assert np.sum(chances <= level) <= stats.binom.isf(0.01, trials, level)
    assert stats.kstest(chances, "uniform").pvalue > 0.01
