import numpy as np
import pytest
from scipy import stats

from gwmatter.supernova.dataset import Supernovae


def radiometer(snr, seconds, hertz):
    """The share that a sum of energy over that much time and band detects, at 1% false alarms."""
    freedom = 2 * seconds * hertz
    return stats.ncx2.sf(stats.chi2.isf(0.01, freedom), freedom, snr**2).mean()


@pytest.mark.parametrize("snrs", [(5, 7), (7, 9), (9, 12)])
def test_detections_lie_between_a_blind_radiometers_and_one_that_knows_the_ridge(snrs):
    rows = Supernovae(events=1000, snr=[5, 12], detectors=["H1"]).load().rows
    rows = rows[rows["snr"].between(*snrs)]
    # The plain family rings for 0.45 s, mostly between 250 and 1,100 Hz. Its line has a half-width
    # of 9 Hz, which a radiometer sees as a band 2 pi times as wide.
    blind, knowing = (radiometer(rows["snr"], 0.45, hertz) for hertz in (850, 2 * np.pi * 9))
    assert blind < rows["detected"].mean() < knowing
