import numpy as np
import pytest

from gwmatter.config import compose_config
from gwmatter.errors import InputError
from gwmatter.learn.evaluation.cross_validation import cross_validate
from gwmatter.learn.scoring.metrics import score
from gwmatter.plan import make_plan
from gwmatter.remnant import predict
from gwmatter.remnant.models import shipped_model


@pytest.mark.parametrize("name", ["remnant", "remnant-eos"])
def test_shipped_models_respect_the_physics_and_ignore_spin(name):
    rng, model = np.random.default_rng(0), shipped_model(name)
    ranges = {
        "total_mass": (2, 4),
        "mass_ratio": (0.4, 1),
        "lambda_tilde": (0, 3000),
        "chi_eff": (0, 0),
        "max_mass": (1.9, 3),
    }
    binaries = {key: rng.uniform(*span, 1500) for key, span in ranges.items()}

    def collapsed_by(**changes):
        return model.draws(binaries | changes).cumsum(axis=-1)

    assert (
        collapsed_by(total_mass=binaries["total_mass"] + rng.uniform(0, 0.2, 1500))
        >= collapsed_by() - 1e-9
    ).all()
    assert (
        collapsed_by(lambda_tilde=binaries["lambda_tilde"] * rng.random(1500))
        >= collapsed_by() - 1e-9
    ).all()
    assert np.array_equal(collapsed_by(chi_eff=np.full(1500, 0.4)), collapsed_by())


def test_the_default_model_beats_the_papers_trees_and_a_constant():
    def scores(*overrides):
        made = make_plan(compose_config(*overrides))
        return score(cross_validate(made.recipe, None, made.data, made.folds)[0])

    ours = scores()
    for baseline in ("model=gbdt", "model=constant"):
        prompt = scores(baseline, "dataset.classifier=a")
        assert ours["log_loss_prompt"] < prompt["log_loss"] and ours["mcc_prompt"] > prompt["mcc"]
        assert ours["log_loss"] < scores(baseline)["log_loss"]


def test_the_two_real_events(data):
    first = predict(data / "posteriors" / "GW170817_GWTC-1.hdf5")
    # The paper's Table 2 has 9.0% and 98.2% with an EOS prior, and 39.8% and 59.5% without one.
    assert first.probabilities["prompt"] == pytest.approx(0.09, abs=0.1)
    second = predict(data / "posteriors" / "GW190425_GWTC-2.1_low_spin.npz")
    assert second.probabilities["prompt"] == pytest.approx(0.982, abs=0.1)
    prompt = [first.prompt_by_eos[eos] for eos in ("current", "none")]
    prompt += [second.prompt_by_eos[eos] for eos in ("none", "current")]
    assert (np.diff(prompt) > 0).all()
    assert predict(data / "posteriors" / "GW190425_GWTC-2.1_high_spin.npz").black_hole_primary > 0.2
    assert "second one" in " ".join(predict(data / "posteriors" / "GW170817_EOS.dat").assumptions)


def test_every_answer_is_consistent():
    rng = np.random.default_rng(0)
    for mass_1, mass_2 in rng.uniform(1.0, 1.9, (10, 2)):
        verdict = predict(mass_1=mass_1, mass_2=mass_2)
        assert sum(verdict.probabilities.values()) == pytest.approx(1)
        assert {shares["prompt"] for shares in verdict.classifiers.values()} == {
            verdict.probabilities["prompt"]
        }
        assert verdict.probabilities == predict(mass_1=mass_2, mass_2=mass_1).probabilities


def test_a_binary_lighter_than_the_maximum_mass_survives():
    assert predict(mass_1=1.2, mass_2=1.2, eos="MPA1").probabilities["surviving"] == 1


def test_a_primary_heavier_than_the_maximum_mass_is_refused():
    with pytest.raises(InputError, match="black hole under `eos=SLY`"):
        predict(mass_1=2.15, mass_2=1.3, eos="SLY")


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        ({"chi_eff": 0.3}, "unlike"),
        ({"mass_2": 0.5}, "unlike"),
        ({"lambda_tilde": 2000}, "hardly fit"),
        ({"lambda_tilde": 240, "eos": "none"}, "threshold"),
    ],
)
def test_an_answer_says_when_not_to_trust_it(change, doubt):
    usual = {"mass_1": 1.36, "mass_2": 1.36, "lambda_tilde": 500}
    assert predict(**usual).trusted
    verdict = predict(**usual | change)
    assert not verdict.trusted and doubt in " ".join(verdict.doubts)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mass_1": 1.4}, "give one of"),
        ({"mass_1": -1.4, "mass_2": 1.4}, "mass_1 is -1.4"),
        ({"chirp_mass": np.nan}, "not a number"),
        ({"chirp_mass": 1.2, "eos": "none"}, "no tidal"),
        ({"chirp_mass": 1.2, "eos": "mush"}, "neither a file nor a name"),
        ({"chirp_mass": 1.2, "frame": "detector"}, "distance_mpc"),
        ({"mass_1": 30, "mass_2": 1.4}, "black hole"),
    ],
)
def test_impossible_points_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        predict(**options)
