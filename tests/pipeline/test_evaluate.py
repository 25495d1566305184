from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import log_loss
from support import QUICK, all_runs, gwmatter, refusal

from gwmatter import pipeline
from gwmatter.errors import InputError
from gwmatter.tracking import load_model, registry

FEW = ("dataset.events=100", "dataset.seed=7")


def test_fresh_events_score_as_the_held_out_ones_did_and_old_ones_are_called_so(store):
    events = ("dataset=supernovae", "dataset.snr=15", "dataset.events=1000")
    trained = pipeline.train(*events, "model=likelihood", "dataset.maps=fine")
    before = [str(version) for version, _ in registry.versions(store)]
    uri = "models:/supernova-fine@champion"
    fresh = pipeline.evaluate(uri, "dataset.snr=15", "dataset.events=2000", "dataset.seed=1")
    for name in ("log_loss", "accuracy"):
        assert (
            trained.metrics[f"{name}_low"] < fresh.metrics[name] < trained.metrics[f"{name}_high"]
        )
    assert not fresh.overlap and fresh.metrics["rows_trained_on"] == 0
    assert "100 of the 100 rows overlap" in pipeline.evaluate(uri, "dataset.events=100").overlap
    assert [str(version) for version, _ in registry.versions(store)] == before

    run = store.client.get_run(fresh.run_id)
    assert run.data.tags["evaluated_run"] == trained.run_id
    assert "#/models/supernova-fine/versions/1" in run.data.tags["mlflow.note.content"]
    made = store.client.get_run(trained.run_id).outputs.model_outputs
    assert run.inputs.model_inputs[0].model_id == made[0].model_id
    assert run.inputs.dataset_inputs[0].dataset.name == "supernova-fine"
    figures = {
        Path(file.path).stem for file in store.client.list_artifacts(fresh.run_id, "figures")
    }
    assert figures == {"calibration", "confusion_matrix", "roc", "inputs", "scores_by_axis"}


def test_models_are_compared_on_a_table_of_which_they_saw_a_part(store):
    table = pipeline.dataset("dataset.classifier=a", out="all.csv")
    pd.read_csv("all.csv")[::2].to_csv("half.csv")
    pipeline.train(*QUICK, "dataset.classifier=a", "dataset.path=half.csv")
    pipeline.train("model=constant", "dataset.classifier=a", "register=guess")
    registry.export(store, "models:/remnant-a/1", Path("exported"))
    text = gwmatter("evaluate", "exported", "models:/guess/1", "dataset.path=all.csv").stdout
    assert "The first is really better than the second" in text and "most surprising" in text
    run = all_runs(store)[-2]
    # The table has a few binaries twice, so more than the chosen half of it was seen.
    assert len(table) / 2 <= run.data.metrics["rows_trained_on"] < 0.7 * len(table)
    known = table.labels >= 0
    given = load_model("models:/remnant-a/1").predict(table.inputs)
    losses = pipeline.evaluate("exported").tables["held_out"]["loss"]
    assert losses[known].mean() == pytest.approx(log_loss(table.labels[known], given[known]))


def test_a_sweep_ends_with_its_curves_and_its_page_has_the_leaderboard(store):
    text = gwmatter("evaluate", "-m", "shipped:supernova-fine", *FEW, "dataset.snr=8,40").stdout
    (line,) = [line for line in text.splitlines() if line.startswith("The curves are in ")]
    assert Image.open(line.removeprefix("The curves are in ")).width > 500
    parent, faint, loud = all_runs(store)
    assert faint.data.metrics["accuracy"] + 0.3 < loud.data.metrics["accuracy"]
    assert all(job.info.run_id in parent.data.tags["mlflow.note.content"] for job in (faint, loud))
    gwmatter("runs", "--plot", "runs.png")
    assert Image.open("runs.png").width > 1200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shipped:nothing"], "choose from .*shipped:remnant"),
        (["shipped:remnant", "model=gbdt"], "model is for training"),
        (["shipped:remnant", "dataset=supernovae", *FEW], "takes total_mass"),
        (["shipped:remnant", "dataset.classifier=a"], "and not not_prompt"),
        (["shipped:supernova-fine", "dataset.maps=image", *FEW], "takes fine maps"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_before_any_run(arguments, cause):
    with pytest.raises(InputError, match=cause):
        pipeline.evaluate(*arguments)
    assert not Path("mlruns").exists()


def test_maps_are_exported_with_their_labels_groups_and_axes():
    gwmatter("dataset", "dataset=supernovae", *FEW, "--out", "maps.hdf5")
    data = pipeline.dataset("dataset=supernovae", *FEW)
    with h5py.File("maps.hdf5") as file:
        assert np.array_equal(file["inputs"], data.inputs) and file["inputs"].shape[1:] == (
            1,
            28,
            28,
        )
        labels = file["classes"].asstr()[:][file["targets"][:].argmax(axis=1)]
        assert labels.tolist() == file["rows/target"].asstr()[:].tolist() == [*data.rows["label"]]
        assert np.array_equal(file["rows/group"], data.groups)
        assert file["rows/snr"][:] == pytest.approx(data.rows["snr"])
        assert file["frequency_hz"][[0, -1]] == pytest.approx([85, 1600], abs=30)
    assert sorted(path.name for path in Path().iterdir()) == ["maps.hdf5"]


def test_an_export_never_replaces_its_own_source():
    pipeline.dataset(out="mine.csv")
    before = Path("mine.csv").read_bytes()
    assert "own file" in refusal("dataset", "dataset.path=mine.csv", "--out", "mine.csv")
    assert Path("mine.csv").read_bytes() == before
    with pytest.raises(InputError, match=r"must end in \.csv"):
        pipeline.dataset(out="table.hdf5")


def test_a_joined_table_is_compared_with_the_old_one_on_its_rows(store):
    pipeline.dataset(out="all.csv")
    table = pd.read_csv("all.csv")
    table[::5].to_csv("old.csv")
    table.drop(table.index[::5]).to_csv("new.csv")
    model = ("model=ordinal", "model.estimator.members=4", "split.repeats=1")
    joined = pipeline.train(*model, "dataset.path=[old.csv,new.csv]")
    assert joined.metrics["shared_rows"] == len(table[::5])
    assert joined.metrics["shared_loss_new"] < joined.metrics["shared_loss_old"]
    held_out = joined.tables["held_out"]
    shared = held_out["loss"][held_out["table"] == "old.csv"]
    assert joined.metrics["shared_loss_new"] == pytest.approx(shared.mean())
