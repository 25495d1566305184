import pytest

from gwmatter.supernova.measurement.eos import eos_probabilities
from gwmatter.supernova.physics.axes import EOS_SLOPES


def exactly(slope):
    return eos_probabilities(dict.fromkeys(("low", "median", "high"), slope), EOS_SLOPES)


def test_the_scatter_between_stars_and_codes_by_hand():
    # The factor is 0.847 and the scatter 0.308, so the likelihoods are 0.708, 0.836, 0.966, 0.947
    # and 0.865.
    shares = exactly(1530)
    assert (shares["DD2"], shares["SFHo"]) == pytest.approx((0.164, 0.200), abs=0.002)


@pytest.mark.parametrize("factor", [1, 1530 / 2131])
@pytest.mark.parametrize("eos", EOS_SLOPES)
def test_neither_known_code_points_away_from_the_truth(eos, factor):
    assert exactly(EOS_SLOPES[eos] * factor)[eos] > 0.17


def test_a_slope_can_fit_no_eos():
    assert exactly(700) is None and exactly(3050) is None and exactly(750) and exactly(2950)
