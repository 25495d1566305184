import numpy as np
import pytest
from scipy.stats import norm

from gwmatter.remnant.evidence.eos import SHIPPED, load_ensemble


def quantiles(values, weight):
    return np.quantile(values, [0.05, 0.5, 0.95], weights=weight, method="inverted_cdf")


def test_the_shipped_stars_keep_the_relation_of_compactness_to_deformability():
    """The fit of Yagi and Yunes 2017 (arXiv:1608.02582), which they find to hold within 6.5%."""
    ensemble = load_ensemble("current")
    log = np.log(ensemble.deformability(np.array([1.4]))[:, 0])
    radius_km = 1.4 * 1.4766 / (0.360 - 0.0355 * log + 0.000705 * log**2)
    ratios = np.load(SHIPPED)["radius_km_at_1_4"] / radius_km
    assert quantiles(ratios, ensemble.weight) == pytest.approx(1, abs=0.065)


@pytest.mark.parametrize("name", ["pulsars", "current"])
def test_the_shipped_weights_predict_the_tides_of_gw170817_without_using_them(name):
    ensemble = load_ensemble(name)
    tides = ensemble.deformability(np.array([1.4]))[:, 0]
    # The 90% interval of Abbott et al. 2018 (arXiv:1805.11581).
    assert ensemble.weight @ ((tides > 70) & (tides < 580)) > 0.5


@pytest.mark.parametrize("name", ["pulsars", "current"])
def test_the_shipped_weights_hold_up_the_pulsars_and_rest_on_many_members(name):
    ensemble = load_ensemble(name)
    # PSR J0740+6620 weighs 2.08 +- 0.07 (Fonseca et al. 2021), which is the least maximum mass.
    for mass, share in ((2.01, 0.159), (2.08, 0.5)):
        assert ensemble.weight @ (ensemble.max_mass < mass) < share
    # With this many, a probability's sampling error is at most two points.
    assert 1 / np.sum(ensemble.weight**2) > 625


def test_current_is_pulsars_with_the_bound_from_gw170817():
    """Bayes' rule, for a maximum mass below 2.16 +- 0.17 (Rezzolla et al. 2018)."""
    pulsars, current = load_ensemble("pulsars"), load_ensemble("current")
    bounded = pulsars.priors * norm.sf(pulsars.max_mass, 2.16, 0.17)
    for prior, expected in zip(current.priors, bounded, strict=True):
        assert prior == pytest.approx(expected / expected.sum(), rel=1e-3)
