import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.dummy import DummyClassifier

from gwmatter.errors import InputError
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.evaluation.cross_validation import FoldFit, check_final_fit
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.model import Model
from gwmatter.learn.networks import PaperCNN
from gwmatter.learn.neural import NetworkClassifier, NetworkRegressor
from gwmatter.learn.splits import Fold

DENSE = "gwmatter.learn.networks.Dense"


def test_the_cnn_has_the_parameters_of_table_5():
    assert sum(p.numel() for p in PaperCNN([1, 28, 28], 5).parameters()) == 355_589


def test_training_stops_early_and_keeps_the_best_epoch():
    rng, losses = np.random.default_rng(0), []
    inputs, labels = rng.normal(size=(300, 1, 8, 8)).astype("f4"), rng.integers(2, size=300)
    network = NetworkClassifier(DENSE, max_epochs=60, patience=2, precision=32)
    network.fit(
        inputs[:200],
        labels[:200],
        validation=(inputs[200:], labels[200:]),
        on_epoch=lambda _, m: losses.append(m["validation_loss"]),
    )
    assert len(losses) == np.argmin(losses) + 3 < 60
    network.predictor_.temperature = 1
    assert -np.log(
        network.predict_proba(inputs[200:])[np.arange(100), labels[200:]]
    ).mean() == pytest.approx(min(losses), abs=1e-5)


def test_a_regressor_recovers_a_known_scatter():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (5000, 1, 1, 1)).astype("f4")
    values = 1000 + 300 * inputs.ravel() + rng.normal(0, 50, 5000)
    network = NetworkRegressor(DENSE, width=8, max_epochs=15).fit(inputs, values)
    assert network.predict(np.zeros((1, 1, 1, 1), "f4"))[0] == pytest.approx(
        [918, 1000, 1082], abs=20
    )


def test_a_saved_network_answers_the_same_and_names_no_foreign_class_unasked():
    inputs = np.random.default_rng(0).normal(size=(20, 1, 8, 8)).astype("f4")
    network = NetworkClassifier(max_epochs=1).fit(inputs, np.arange(20) % 2)
    Model(network.predictor_, "test", [1, 8, 8], ["a", "b"], [0, 1]).save(Path("model"))
    assert Model.load("model").predict(inputs[:3]) == pytest.approx(
        network.predict_proba(inputs)[:3], abs=1e-6
    )
    saved = Path("model/estimator.json")
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"network": "elsewhere.Network"}))
    with pytest.raises(InputError, match="trust=True"):
        Model.load("model")


def folds_that_said(predictions):
    """Of the first rows."""
    fold = Fold(0, np.arange(0), np.arange(len(predictions)))
    return [FoldFit(fold, None, predictions, None, [], None)]


def test_a_final_fit_that_is_far_worse_than_its_folds_is_an_error():
    labels = np.arange(20) % 2
    rows = pd.DataFrame({"id": range(20), "group": 0, "answered": True})
    data = Dataset("test", np.zeros((20, 1, 2, 2)), np.eye(2, dtype=bool)[labels], ("a", "b"), rows)
    guessing = Recipe(DummyClassifier()).fit(data)
    check_final_fit(guessing, data, folds_that_said(np.full((20, 2), 0.5)))
    with pytest.raises(InputError, match="the final fit"):
        check_final_fit(guessing, data, folds_that_said(0.1 + 0.8 * data.targets))


def test_a_final_fit_is_not_blamed_for_rows_that_are_harder_than_the_held_out_ones():
    labels = (np.arange(20) >= 16).astype(int)
    rows = pd.DataFrame({"id": range(20), "group": 0, "answered": True})
    data = Dataset("test", np.zeros((20, 1, 2, 2)), np.eye(2, dtype=bool)[labels], ("a", "b"), rows)
    # Its loss is 0.22 on the commoner class, and 0.50 on all rows.
    model = Recipe(DummyClassifier()).fit(data)
    check_final_fit(model, data, folds_that_said(np.tile([0.8, 0.2], (5, 1))))
    with pytest.raises(InputError, match=r"loss of 0\.223"):
        check_final_fit(model, data, folds_that_said(np.tile([0.99, 0.01], (5, 1))))


def test_networks_import_without_the_tracking_stack():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['hydra', 'mlflow', 'lightgbm', "
        "'optuna', 'lal', 'h5py']));"
        "import gwmatter.learn.neural, gwmatter.learn.networks;"
        "assert 'pytorch_lightning' not in sys.modules; import gwmatter.learn.neural.loop, "
        "gwmatter.supernova.networks"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_gpu_predicts_as_the_cpu_does():
    inputs = np.random.default_rng(0).normal(size=(512, 1, 28, 28)).astype("f4")
    labels = inputs[:, 0, :14].sum(axis=(1, 2)) > 0
    cpu, gpu = (
        NetworkClassifier(max_epochs=2, accelerator=device, precision=32).fit(inputs, labels)
        for device in ("cpu", "cuda")
    )
    assert gpu.predict_proba(inputs) == pytest.approx(cpu.predict_proba(inputs), abs=0.02)


def test_a_network_that_was_kept_on_the_cpu_predicts_there(monkeypatch):
    inputs = np.random.default_rng(0).normal(size=(300, 1, 4, 4)).astype("f4")
    network = NetworkClassifier(DENSE, max_epochs=1, accelerator="cpu").fit(
        inputs, np.arange(300) % 2
    )
    expected = network.predict_proba(inputs)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert np.array_equal(network.predict_proba(inputs), expected)


def test_a_network_that_is_told_where_to_stop_keeps_the_temperature():
    inputs, epochs = np.random.default_rng(0).normal(size=(20, 1, 4, 4)).astype("f4"), []
    network = NetworkClassifier(DENSE, max_epochs=9).fit(
        inputs,
        np.arange(20) % 2,
        on_epoch=lambda epoch, _: epochs.append(epoch),
        stopping={"epochs": 3, "temperature": 1.7},
    )
    assert epochs == [0, 1, 2] and network.predictor_.temperature == 1.7
