"""What a verdict's interval must carry, and what it says of an alert."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from experiments.remnant_models.checks import cases, published_sets
from support import gwmatter, posterior

from gwmatter.errors import InputError
from gwmatter.remnant import predict
from gwmatter.remnant.evidence.eos import load_ensemble
from gwmatter.remnant.evidence.scenarios import by_prior


def width(verdict):
    return np.ptp(verdict.intervals["prompt"])


def test_the_published_ensemble_lies_inside_the_interval(data):
    for name, published in published_sets(data).items():
        for label, case in cases(data).items():
            low, high = predict(**case, eos=name).intervals["prompt"]
            assert low <= predict(**case, eos=published).probabilities["prompt"] <= high, label
            assert label != "GW170817" or high - low < 0.35


def test_the_doubt_about_the_prior_widens_the_interval():
    several = load_ensemble("current")
    one = replace(several, name="one prior", priors=None)
    ours, narrow = (predict(chirp_mass=1.28, eos=eos) for eos in (several, one))
    assert ours.probabilities == pytest.approx(narrow.probabilities)
    assert width(ours) > 2 * width(narrow)


def test_a_row_gets_a_variants_weight_of_all_that_it_stands_for():
    # Of two rows, the first stands for one EOS and half of the next.
    shares = by_prior(np.array([[1, 1, 1], [4, 2, 0]]), np.array([0.25, 0.5, 0.25]), 2)
    assert shares == pytest.approx(np.array([[0.5, 0.5], [1.5, 0.5]]))


@pytest.mark.parametrize("eos", ["none", "current"])
def test_a_few_samples_give_a_wider_interval_that_holds_the_answer_of_many(eos):
    whole = predict(posterior(), eos=eos)
    thin = [predict(posterior(12, seed), eos=eos) for seed in range(10)]
    low, high = np.array([verdict.intervals["prompt"] for verdict in thin]).T
    assert (
        np.sum((low < whole.probabilities["prompt"]) & (whole.probabilities["prompt"] < high)) > 7
    )
    assert np.mean(high - low) > width(whole) and "few" in " ".join(thin[0].assumptions)


def write_alert(classification):
    histogram = {"bin_edges": [1.1, 1.15], "probabilities": [1]}
    event = {"group": "CBC", "classification": classification, "mchirp_source": histogram}
    alert = {"alert_type": "INITIAL", "superevent_id": "S270101ab", "event": event}
    Path("alert.json").write_text(json.dumps(alert))


@pytest.mark.parametrize(("noise", "advised"), [(0.1, True), (0.8, False)])
def test_an_alert_is_named_and_one_that_is_probably_noise_gets_no_advice(noise, advised):
    write_alert({"BNS": 1 - noise, "Terrestrial": noise})
    text = gwmatter("remnant", "alert.json").stdout
    assert "Alert S270101ab" in text and f"Terrestrial {noise:.0%}" in text
    assert ("For follow-up" in text) == advised != ("probably terrestrial" in text)


@pytest.mark.parametrize("classification", [{"BNS": "high"}, {"BNS": 95}, [0.9]])
def test_a_damaged_classification_is_refused(classification):
    write_alert(classification)
    with pytest.raises(InputError, match="classification needs a probability"):
        predict("alert.json")
