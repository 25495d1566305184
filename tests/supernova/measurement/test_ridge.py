import numpy as np
import pytest
from support import GPS, gwmatter, strain_with, sweep

from gwmatter.supernova import predict
from gwmatter.supernova.injection import inject
from gwmatter.supernova.physics import star
from gwmatter.supernova.plots import verdict_figure

BOUNCE = GPS + 16


def test_the_relation_by_hand():
    # 2 - 1.64 + 2.03, and exp(-9.54 + 0.724 + 0.623).
    assert star.ratio_at(np.array(1000.0)) == pytest.approx(2.39e-3)
    assert star.scatter_at(np.array(1000.0)) == pytest.approx(2.766e-4, rel=1e-3)
    assert star.frequency_at(np.array(2.39e-3)) == pytest.approx(1000)


@pytest.mark.parametrize(("start_hz", "slope", "last"), [(200, 1000, 1.0), (330, 1900, 0.6)])
def test_the_ridge_is_given_where_it_rings_and_the_star_follows_it(start_hz, slope, last):
    verdict = predict(strain_with(sweep(start_hz, slope, last=last), 40), BOUNCE)
    time, low, median, high = map(np.array, verdict.ridge.values())
    truth = start_hz + slope * (time - 0.1)
    assert (time[0], time[-1]) == pytest.approx((0.11, last), abs=0.05)
    assert median == pytest.approx(truth, abs=40) and np.mean((low < truth) & (truth < high)) > 0.8
    _, least, ratio, most = map(np.array, verdict.mass_over_radius_squared.values())
    assert ratio == pytest.approx(star.ratio_at(truth), rel=0.12)
    # However well the ridge is known, the relation's scatter is over 11%.
    assert (most / ratio > 1.18).all() and (least / ratio < 0.85).all()
    assert verdict.bounce_offset is None and len(verdict_figure(verdict).axes) == 3


def noise_burst(t):
    return np.random.default_rng(1).standard_normal(len(t)) * ((t > 0.05) & (t < 0.5))


@pytest.mark.parametrize(
    "wave", [sweep(500, 0), sweep(1100, -1200), noise_burst], ids=["tone", "falling", "noise"]
)
def test_a_detection_with_no_rising_ridge_gets_no_slope(wave):
    verdict = predict(strain_with(wave, 60), BOUNCE)
    assert verdict.detected and verdict.snr == pytest.approx(55, rel=0.2)
    assert {
        verdict.ridge,
        verdict.mass_over_radius_squared,
        verdict.slope,
        verdict.probabilities,
    } == {None}
    assert "no rising ridge" in verdict_figure(verdict).axes[0].get_title()


@pytest.mark.parametrize(
    ("slope", "end", "words"), [(450, "high", "at most"), (3900, "low", "at least")]
)
def test_a_slope_at_the_edge_is_a_limit(slope, end, words):
    verdict = predict(strain_with(sweep(250, slope, last=0.45 if end == "low" else 1), 60), BOUNCE)
    assert [name for name, value in verdict.slope.items() if value is not None] == [end]
    assert (verdict.slope[end] < slope) == (end == "low") and verdict.slope_text.startswith(words)
    assert verdict.fits_no_eos and verdict.probabilities is None


@pytest.mark.parametrize("late", [-0.2, 0.1, 0.2])
def test_a_wrong_bounce_time_is_noticed_and_the_slope_allows_for_it(late):
    made = inject(
        noise="O3", bounce=BOUNCE, slope=1500, family="realistic", snr=60, seed=2, out="out"
    )
    verdict = predict(made["files"], BOUNCE - late)
    assert verdict.bounce_offset == pytest.approx(late, abs=0.11)
    assert verdict.slope["low"] < made["slope"] < verdict.slope["high"]


def test_the_text_leads_with_the_ridge_and_names_each_eoss_slope():
    files = inject(noise="O3", bounce=BOUNCE, eos="DD2", snr=50, out="out")["files"]
    text = gwmatter("supernova", *files, "--bounce", BOUNCE - 0.2, "--distance-kpc", 2).stdout
    order = [
        "rising ridge",
        "mass / radius²",
        "does not fit",
        "Energy",
        "tells little",
        "DD2      1398",
    ]
    places = [text.index(words) for words in order]
    assert places == sorted(places)
