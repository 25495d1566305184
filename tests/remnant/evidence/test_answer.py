"""A verdict's arithmetic, with models whose members are known, so that it can be done by hand."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gwmatter.learn.model import Model
from gwmatter.remnant import predict
from gwmatter.remnant.evidence.coverage import describe_coverage

INPUTS = ["total_mass", "mass_ratio", "lambda_tilde", "chi_eff"]
# 101 members, of which the 5% point is at 0.05 and the 95% point at 0.95.
RANK = np.linspace(0, 1, 101)[:, None]
BINARY = {"mass_1": 1.36, "mass_2": 1.36, "lambda_tilde": 500, "eos": "none"}
# So many samples that their own scatter moves no bound by more than 0.002.
SAMPLES = pd.DataFrame(
    {"mass_1_source": 1.4, "mass_2_source": 1.3, "lambda_tilde": np.linspace(100, 1100, 8000)}
)


@dataclass
class Single:
    """``prompt`` gives (member, row) probabilities of prompt collapse. The rest survives."""

    prompt: object

    def members(self, X):
        prompt = self.prompt(X) + np.zeros((1, len(X)))
        return np.stack([prompt, 0 * prompt, 0 * prompt, 1 - prompt], axis=-1)

    def predict_proba(self, X):
        return self.members(X).mean(axis=0)


class Several(Single):
    draws = Single.members


def model(estimator, inputs=INPUTS, **uncertainty):
    corners = pd.DataFrame([[2.4, 0.7, 50, 0], [3.4, 1, 1500, 0]], columns=INPUTS)
    return Model(
        estimator,
        "by hand",
        inputs,
        ["prompt", "short_lived", "long_lived", "surviving"],
        [0, 1, 2, 3],
        settings=describe_coverage(corners, np.ones(2, bool)),
        uncertainty={"first_class_entropy_threshold": 1.0} | uncertainty,
    )


def with_bounds(verdict, name="prompt"):
    low, high = verdict.intervals[name]
    return low, verdict.probabilities[name], high


def tides(X):
    return X["lambda_tilde"].to_numpy()


def test_the_interval_of_one_binary_holds_ninety_percent_of_the_members():
    verdict = predict(**BINARY, model=model(Several(lambda X: 0.1 + 0.4 * RANK**2)))
    # The squared ranks have 0.0025 and 0.9025 for those points, and a mean of 0.335.
    assert with_bounds(verdict) == pytest.approx((0.101, 0.234, 0.461))
    assert with_bounds(verdict, "surviving") == pytest.approx((0.539, 0.766, 0.899))
    assert with_bounds(verdict, "long_lived") == (0, 0, 0)


def test_each_member_is_averaged_over_the_samples_before_the_interval_is_taken():
    def prompt(X):
        lean = 0.2 * RANK - 0.1
        return np.where(tides(X) < 350, 0.8 - lean, 0.2 + lean)

    # A quarter of the samples lie below 350, so a member's mean is 0.35 and half of its lean.
    verdict = predict(SAMPLES, eos="none", model=model(Several(prompt)))
    assert with_bounds(verdict) == pytest.approx((0.305, 0.35, 0.395), abs=0.003)


@pytest.mark.parametrize(
    ("votes", "expected"), [(False, (0.305, 0.35, 0.395)), (True, (0.21, 0.28, 0.39))]
)
def test_probabilities_are_averaged_and_votes_counted(votes, expected):
    """The members' thresholds have from 20 to 40% of the samples below them. A sample votes for
    prompt collapse if it is below 60% of the thresholds, which is below 380."""
    stepped = Several(lambda X: np.where(tides(X) < 300 + 200 * RANK, 0.7, 0.2))
    verdict = predict(SAMPLES, eos="none", model=model(stepped), votes=votes)
    assert with_bounds(verdict) == pytest.approx(expected, abs=0.003)


def test_members_that_all_vote_alike_leave_no_doubt_about_the_vote():
    verdict = predict(**BINARY, model=model(Several(lambda X: 0.1 + 0.3 * RANK)), votes=True)
    assert with_bounds(verdict) == (0, 0, 0) and with_bounds(verdict, "surviving") == (1, 1, 1)


def test_a_model_without_members_gets_its_held_out_frequencies():
    # Each class has seven bins of probability, and the fourth runs from 0.3 to 0.7.
    frequencies = np.zeros((4, 7, 2))
    frequencies[0, 3], frequencies[3, 3] = (0.25, 0.45), (0.55, 0.75)
    single = model(Single(lambda X: 0.4), frequencies=frequencies.tolist())
    verdict = predict(**BINARY, model=single)
    assert with_bounds(verdict) == pytest.approx((0.25, 0.4, 0.45))
    assert with_bounds(verdict, "surviving") == pytest.approx((0.55, 0.6, 0.75))
    assert with_bounds(predict(**BINARY, model=single, votes=True)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("masses", "prompt", "black_hole"),
    [
        ((1.4, 1.4), 0.25 * 0.9 + 0.75 * 0.2, 0),
        # The stiffer EOS holds up the whole binary.
        ((1.15, 1.15), 0.25 * 0.9, 0),
        # Only the stiffer EOS holds up the heavier star.
        ((2.15, 1.3), 0.2, 0.25),
    ],
)
def test_each_eos_counts_by_its_weight(masses, prompt, black_hole):
    Path("eos").mkdir()
    for name, heaviest in (("1", 2.0), ("2", 2.4)):
        mass = np.linspace(0.9, heaviest, 40)
        np.savetxt(f"eos/{name}.dat", np.c_[12 + 0 * mass, mass, 400 * (mass / 1.4) ** -6])
    Path("eos/weights.txt").write_text("1\n3\n")
    by_eos = Several(lambda X: np.where(X["max_mass"] < 2.2, 0.9, 0.2) + 0 * RANK)
    verdict = predict(
        mass_1=masses[0], mass_2=masses[1], eos="eos", model=model(by_eos, [*INPUTS, "max_mass"])
    )
    assert verdict.probabilities["prompt"] == pytest.approx(prompt, abs=0.002)
    assert verdict.black_hole_primary == pytest.approx(black_hole)
