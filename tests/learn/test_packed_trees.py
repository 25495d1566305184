import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)

from gwmatter.learn.storage import load_estimator, save_estimator
from gwmatter.learn.trees import StoppedGradientBoosting


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "ensemble",
    [
        GradientBoostingClassifier(n_estimators=7, subsample=0.6, max_features=2),
        StoppedGradientBoosting(n_estimators=1),
        RandomForestClassifier(9, class_weight="balanced_subsample"),
        ExtraTreesClassifier(5, min_samples_leaf=500),
    ],
)
def test_an_ensemble_opens_with_every_tree_as_it_was(ensemble, classes):
    rng = np.random.default_rng(classes)
    inputs, unseen = rng.normal(size=(2, 80, 3))
    ensemble.set_params(random_state=0).fit(inputs, rng.integers(classes, size=80))
    before = pickle.dumps(ensemble)
    save_estimator(ensemble, Path())
    assert pickle.dumps(ensemble) == before

    opened = load_estimator(Path(), trust=False)
    assert type(opened) is type(ensemble) and vars(opened).keys() == vars(ensemble).keys()
    assert type(opened.estimators_) is type(ensemble.estimators_)
    assert np.array_equal(opened.predict_proba(unseen), ensemble.predict_proba(unseen))
    trees = (np.ravel(each.estimators_) for each in (opened, ensemble))
    for new, old in zip(*trees, strict=True):
        assert repr(new).partition(" at 0x")[0] == repr(old).partition(" at 0x")[0]
        for name in ("max_depth", "children_left", "threshold", "impurity", "value"):
            assert np.array_equal(getattr(new.tree_, name), getattr(old.tree_, name))
