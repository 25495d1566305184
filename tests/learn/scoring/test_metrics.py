import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.scoring.bootstrap import paired_difference
from gwmatter.learn.scoring.held_out import HeldOut
from gwmatter.learn.scoring.metrics import calibration_error, confusion_mcc, point_scores, score
from gwmatter.learn.scoring.summary import missing_intervals


def dataset(targets, classes=("a", "b", "c"), answered=True, groups=None):
    ids = np.arange(len(targets))
    rows = pd.DataFrame(
        {"id": ids, "group": ids if groups is None else groups, "answered": answered}
    )
    return Dataset(
        "test",
        np.zeros((len(ids), 0)),
        np.array(targets, bool if classes else float),
        classes,
        rows,
    )


def test_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    labels, given = rng.integers(3, size=200), rng.dirichlet([1, 1, 1], 200)
    scores, said = point_scores(dataset(np.eye(3)[labels]), given), given.argmax(axis=1)
    assert scores["log_loss"] == pytest.approx(reference.log_loss(labels, given))
    assert scores["accuracy"] == pytest.approx(reference.accuracy_score(labels, said))
    assert scores["brier"] == pytest.approx(reference.brier_score_loss(labels, given))
    assert scores["auc_macro"] == pytest.approx(
        reference.roc_auc_score(labels, given, multi_class="ovr")
    )
    assert scores["recall_b"] == pytest.approx(
        reference.recall_score(labels, said, average=None)[1]
    )
    assert confusion_mcc(reference.confusion_matrix(labels, said)) == pytest.approx(
        reference.matthews_corrcoef(labels, said)
    )


def test_a_bound_counts_in_the_log_loss_alone():
    scores = point_scores(
        dataset([[1, 0, 0], [0, 1, 1]]), np.array([[0.5, 0.25, 0.25], [0.6, 0.3, 0.1]])
    )
    assert scores["log_loss"] == pytest.approx(-np.log(0.5 * 0.4) / 2)
    assert scores["accuracy"] == 1


def test_no_answer_is_wrong_with_the_loss_of_an_even_guess():
    scores = point_scores(dataset(np.eye(3)[:2], answered=[True, False]), np.eye(3)[:2])
    assert (scores["accuracy"], scores["answered"]) == (0.5, 0.5)
    assert scores["log_loss"] == pytest.approx(np.log(3) / 2)


def test_slope_scores_by_hand():
    scores = point_scores(dataset([100, 200], ()), np.array([[90, 110, 120], [210, 220, 230]]))
    assert scores["pinball"] == pytest.approx((0.5 + 5 + 1 + 9.5 + 10 + 1.5) / 6)
    assert (scores["rmse"], scores["bias"], scores["coverage"]) == pytest.approx(
        (250**0.5, 0.1, 0.5)
    )


def test_calibration_error_by_hand():
    assert calibration_error(
        np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 0, 1, 1])
    ) == pytest.approx(0.45)


def test_copies_within_a_group_do_not_narrow_the_interval():
    right = np.repeat(np.arange(20) % 2, 50)
    given = np.column_stack([0.1 + 0.8 * right, 0.9 - 0.8 * right])
    data = dataset([[1, 0]] * 1000, ("a", "b"), groups=np.repeat(np.arange(20), 50))
    scores = score(HeldOut(data, given, np.zeros(1000)))
    # Twenty fair coins: 1.645 standard errors are 0.18.
    assert scores["accuracy_high"] - scores["accuracy_low"] == pytest.approx(0.37, abs=0.06)


def test_equally_good_models_are_seldom_called_different_and_unequal_ones_often():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(17), [37, 25, 25, 23, 21, 17, 16, 16, 8, 6, 6, 6, 4, 4, 1, 1, 1])

    def verdicts(shift):
        for _ in range(200):
            differences = (
                shift + rng.normal(0, 0.1, 17)[groups] + 0.2 * rng.standard_t(3, len(groups))
            )
            yield paired_difference(differences, groups).is_clear

    assert np.mean(list(verdicts(0))) <= 0.1
    assert np.mean(list(verdicts(0.2))) > 0.9


def accuracy_scores(groups, rng):
    """Of groups of 50 rows, whose own accuracies scatter by 0.1 about 0.7."""
    right = rng.random((groups, 50)) < rng.normal(0.7, 0.1, (groups, 1))
    given = np.column_stack([right.ravel(), ~right.ravel()]) * 0.8 + 0.1
    data = dataset([[1, 0]] * right.size, ("a", "b"), groups=np.repeat(np.arange(groups), 50))
    return score(HeldOut(data, given, np.zeros(right.size)))


@pytest.mark.parametrize("groups", [1, 2, 3])
def test_too_few_groups_give_no_interval(groups):
    scores = accuracy_scores(groups, np.random.default_rng(0))
    assert "accuracy_low" not in scores and f"held out ({groups})" in missing_intervals(scores)


def test_the_interval_of_a_few_groups_covers_the_truth():
    rng = np.random.default_rng(0)
    scores = pd.DataFrame([accuracy_scores(4, rng) for _ in range(120)])
    covered = (scores["accuracy_low"] < 0.7) & (scores["accuracy_high"] > 0.7)
    assert covered.mean() == pytest.approx(0.9, abs=0.06)
