import numpy as np
import pytest
from experiments.remnant_models.checks import KOEPPEL
from PIL import Image
from support import json_lines, refusal

from gwmatter.remnant import predict, threshold


def median(eos, ratio):
    return threshold(eos, ratio)[0].threshold_mass["median"]


@pytest.mark.parametrize("eos", KOEPPEL)
def test_thresholds_are_near_those_of_koeppel_et_al(eos):
    assert median(eos, 1) == pytest.approx(KOEPPEL[eos], abs=0.06)


@pytest.mark.parametrize("eos", ["SLY", "SFHo", "LS220", "DD2"])
def test_asymmetry_does_not_raise_the_threshold_and_widens_its_interval(eos):
    equal, unequal, far = (each.threshold_mass for each in threshold(eos, [1, 0.7, 0.5]))
    assert unequal["median"] <= equal["median"] + 0.02
    assert far["high"] - far["low"] > 2 * (equal["high"] - equal["low"])


def test_a_binary_at_the_threshold_has_even_odds():
    total = median("LS220", 0.8)
    verdict = predict(mass_1=total / 1.8, mass_2=total * 0.8 / 1.8, eos="LS220")
    assert verdict.probabilities["prompt"] == pytest.approx(0.5, abs=0.01)


def test_a_sets_interval_holds_ninety_percent_of_its_thresholds():
    ends = np.array(list(threshold("current", 1)[0].threshold_mass.values()))
    shares = [predict(mass_1=total / 2, mass_2=total / 2).probabilities["prompt"] for total in ends]
    assert shares == pytest.approx([0.05, 0.5, 0.95], abs=0.04)


def test_the_command_agrees_with_python():
    ratios = "--mass-ratio", 1, "--mass-ratio", 1.25
    rows = json_lines("threshold", "--eos", "sfho", *ratios, "--plot", "out.png")
    assert rows == [each.to_dict() for each in threshold("SFHo", [1, 0.8])]
    assert list(rows[0]["threshold_mass"]) == ["low", "median", "high"]
    assert Image.open("out.png").width > 500
    assert "--eos none" in refusal("threshold", "--eos", "none")
    assert "--mass-ratio must lie" in refusal("threshold", "--mass-ratio", 0.2)
