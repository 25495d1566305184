"""The models that start from the published threshold, and the gravity of their rows."""

from pathlib import Path

import numpy as np
import pytest

from gwmatter.config import compose_config, upgraded
from gwmatter.errors import InputError
from gwmatter.learn.boosting import LightGBM
from gwmatter.learn.evaluation.cross_validation import cross_validate
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.scoring.metrics import score
from gwmatter.plan import make_plan
from gwmatter.remnant.estimators import CorrectedClassifier, FormulaClassifier
from gwmatter.remnant.mergers import Mergers
from gwmatter.remnant.physics.collapse import lambda_tilde_to_radius, threshold_mass
from gwmatter.remnant.priors import FORMS


def test_the_formula_by_hand():
    # 0.578 * 2 + 0.161 * 12 - 0.218, and then 0.027 * (17.974 - 21.204).
    assert threshold_mass(2.0, 12.0, np.array([1, 0.7])) == pytest.approx([2.87, 2.78279])
    # Two stars of 1.4 solar masses have a chirp mass of 1.2188.
    assert lambda_tilde_to_radius(2.8, 1.0, np.array([800])) == pytest.approx(
        11.2 * 1.2188, rel=1e-4
    )


@pytest.mark.parametrize("estimator", [FormulaClassifier(), CorrectedClassifier()])
def test_approximate_gravity_is_learnt_and_answers_are_for_full_gravity(estimator):
    data = Mergers(max_mass=True).load()
    assert len(data) == 360 and data.inputs["approximate_gravity"].sum() == 98
    model = Recipe(estimator).fit(data)
    assert model.layout == ["total_mass", "mass_ratio", "lambda_tilde", "chi_eff", "max_mass"]
    # SFHo at 2.9, where the two kinds of code disagree.
    binary = dict(zip(model.layout, [[2.9], [1], [262], [0], [2.06]], strict=True))
    full, approximate = (model.predict(binary | {"approximate_gravity": [k]}) for k in (0, 1))
    assert model.predict(binary) == pytest.approx(full)
    assert full[0, 0] > 0.5 > approximate[0, 0]


def test_any_estimator_answers_without_the_gravity():
    data = Mergers().load()
    model, inputs = Recipe(LightGBM(n_estimators=20)).fit(data), data.inputs
    expected = model.predict(inputs.assign(approximate_gravity=0.0))
    assert np.array_equal(model.predict(inputs[model.layout]), expected)


def test_a_gravity_that_is_not_understood_is_refused():
    Path("own.csv").write_text("m1,m2,lambda_tilde,class,gravity\n1.4,1.4,300,prompt,Newton\n")
    with pytest.raises(InputError, match="gravity is 'Newton', but it is full or approximate"):
        Mergers(path="own.csv").load()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("max_mass", [False, True])
def test_no_heavier_or_more_compact_binary_lasts_longer(form, max_mass):
    model = Recipe(CorrectedClassifier(form)).fit(Mergers(max_mass=max_mass).load())
    low, high = [2, 0.4, 0, 0, 1.9], [4, 1, 3000, 0, 3]
    names = "total_mass", "mass_ratio", "lambda_tilde", "chi_eff", "max_mass"
    given = dict(zip(names, np.random.default_rng(0).uniform(low, high, (300, 5)).T, strict=True))
    before = model.draws(given).cumsum(axis=-1)
    for name, factor in (("total_mass", 1.05), ("lambda_tilde", 0.8), ("max_mass", 0.95)):
        after = model.draws(given | {name: given[name] * factor}).cumsum(axis=-1)
        assert (after >= before - 1e-9).all()


def test_with_the_maximum_mass_it_beats_the_ordinal_model():
    def scores(*overrides):
        made = make_plan(compose_config("dataset.max_mass=true", *overrides))
        return score(cross_validate(made.recipe, None, made.data, made.folds)[0])

    ours, before = scores(), scores("model=ordinal", "model.estimator.members=10")
    assert ours["log_loss_prompt"] < 0.8 * before["log_loss_prompt"] and ours["mcc_prompt"] > 0.83


def test_a_config_from_before_the_second_table_keeps_its_rows():
    stored = compose_config("model=ordinal")
    assert len(make_plan(upgraded(stored)).data) == 360
    stored["dataset"]["path"], stored["command"]["format_version"] = None, 1
    data = make_plan(upgraded(stored)).data
    assert data.inputs.shape == (217, 4)
    assert data.rows["id"].tolist() == Mergers().load().rows["id"][:217].tolist()
