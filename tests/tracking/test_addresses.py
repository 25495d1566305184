"""However a store or a name is written, it is the one that was meant."""

from pathlib import Path

import pytest
from support import QUICK, all_runs, gwmatter

from gwmatter import pipeline
from gwmatter.config import compose_config
from gwmatter.errors import InputError
from gwmatter.tracking.store import _local_path, open_store


def names_here():
    return sorted(path.name for path in Path().iterdir())


def test_a_change_of_folder_opens_no_second_store(store):
    gwmatter("train", *QUICK, "hydra.job.chdir=true", "hydra.run.dir=elsewhere")
    assert len(all_runs(store)) == len(list(Path().rglob("*.db"))) == 1


@pytest.mark.parametrize("sweep", [[], ["-m"]])
def test_a_store_can_be_named_by_a_variable(store, sweep):
    Path("mlruns").rename("lab")
    gwmatter("train", *sweep, *QUICK, "tracking.uri=${oc.env:LAB}", env={"LAB": "lab"})
    assert names_here() == ["lab", *["multirun"] * len(sweep)]
    assert len(all_runs(open_store("lab"))) == 1 + len(sweep)


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:/data/my%20runs", "/data/my runs/mlflow.db"),
        ("file:///data/runs", "/data/runs/mlflow.db"),
        ("file://localhost/data/runs", "/data/runs/mlflow.db"),
        ("~/runs", "/home/astronomer/runs/mlflow.db"),
        ("databricks", None),
        ("databricks://profile", None),
    ],
)
def test_a_uri_is_no_folders_name(monkeypatch, uri, path):
    monkeypatch.setenv("HOME", "/home/astronomer")
    assert _local_path(uri) == (path and Path(path))


@pytest.mark.parametrize("uri", ["localhost:5000", "http:/host", "sqlite://mlflow.db"])
def test_a_mistyped_address_makes_no_folder(uri):
    with pytest.raises(InputError, match="neither a folder nor an address"):
        open_store(uri, create=True)
    assert names_here() == []


def test_a_name_that_looks_like_a_number_keeps_its_digits(store):
    gwmatter("train", "-m", *QUICK, "register=1.10,007", "tracking.experiment=2.50")
    assert {model.name for model in store.client.search_registered_models()} == {"1.10", "007"}
    assert store.client.get_experiment_by_name("2.50")
    assert compose_config("register=1e3")["register"] == "1e3"


def test_classes_never_share_a_metric(store):
    from PIL import Image

    for k in range(24):
        folder = Path("maps", ["a:b", "a*b", "macro"][k % 3])
        folder.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), 10 * k).save(folder / f"{k}.png")
    result = pipeline.train("dataset=cwb", "dataset.path=maps", "model=lightgbm", "split=random")
    stored = store.client.get_run(result.run_id).data.metrics
    assert stored == result.metrics
    assert sum(name.startswith("recall_") for name in stored) == 3
    assert sum(name.startswith("auc_") for name in stored) == 3 + 2
