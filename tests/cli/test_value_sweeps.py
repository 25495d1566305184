from itertools import product
from pathlib import Path

import pytest
import yaml
from support import QUICK, all_runs, gwmatter

from gwmatter.config import compose_config
from gwmatter.tracking.runs import Run

TWO_WORKERS = "hydra.launcher.n_jobs=2"
SMALL = (QUICK[1], "split.splitter.n_splits=2")


def configs(store):
    jobs = [run for run in all_runs(store) if "mlflow.parentRunId" in run.data.tags]
    return [Run(store, job.info.run_id).read_yaml("config") for job in jobs]


def test_each_job_has_the_config_that_hydra_composes_for_it(store):
    swept = {
        "model": ["lightgbm", "gbdt"],
        "dataset.path": ["'embedded:mergers'", "[embedded]"],
        "seed": [3, 5],
    }
    typed = [f"{key}={','.join(map(str, values))}" for key, values in swept.items()]
    fixed = [*SMALL, "++model.estimator.n_estimators=${seed}"]
    gwmatter("train", "-m", TWO_WORKERS, *typed, *fixed)
    expected = [
        compose_config(*(f"{k}={v}" for k, v in zip(swept, values, strict=True)), *fixed)
        for values in product(*swept.values())
    ]
    stored = configs(store)
    for config in stored:
        # In a sweep, Hydra escapes special characters.
        command = config["command"]
        command["overrides"] = [text.replace("\\", "") for text in command["overrides"]]
    assert len(stored) == 8 and all(config in stored for config in expected)
    (record,) = Path("multirun").rglob("multirun.yaml")
    assert yaml.safe_load(record.read_text())["hydra"]["overrides"]["task"] == [*typed, *fixed]


@pytest.mark.parametrize(
    ("overrides", "seeds"),
    [
        (["split.seed=${hydra:job.num}", "seed=7,8"], [0, 1]),
        (["--config-dir", "own", "experiment=numbered", "seed=7,8"], [0, 1]),
        (["split.seed=1,2", "split={seed:4}"], [4]),
    ],
)
def test_settings_that_depend_on_the_job_or_on_their_order_are_left_to_hydra(
    store, overrides, seeds
):
    Path("own/experiment").mkdir(parents=True)
    Path("own/experiment/numbered.yaml").write_text(
        "# @package _global_\nsplit:\n  seed: ${hydra:job.num}\n"
    )
    gwmatter("train", "-m", *overrides, TWO_WORKERS, QUICK[0], *SMALL)
    assert sorted({config["split"]["seed"] for config in configs(store)}) == seeds


def test_a_swept_setting_that_one_model_lacks_is_refused_before_any_job(store):
    done = gwmatter(
        "train",
        "-m",
        TWO_WORKERS,
        "model=lightgbm,constant",
        "model.estimator.max_depth=2,3",
        status=2,
    )
    assert "model.estimator.max_depth" in done.stderr and not configs(store)
