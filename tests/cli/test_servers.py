import os
import sys
from pathlib import Path

import psutil
import pytest
import requests
from browsing import walk_through_the_ui
from support import COMMAND, QUICK, QUICK_MAPS, serving

from gwmatter import pipeline
from gwmatter.tracking import load_model


@pytest.mark.parametrize("overrides", [QUICK, (*QUICK_MAPS, "model=dense")], ids=["table", "maps"])
def test_mlflow_serves_a_registered_model(store, overrides):
    result = pipeline.train(*overrides)
    uri, inputs = f"models:/{result.plan.name}/1", result.plan.data.inputs[:3]
    env = {
        "MLFLOW_TRACKING_URI": store.uri,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    with serving(
        sys.executable,
        "-m",
        "mlflow",
        "models",
        "serve",
        "-m",
        uri,
        "--env-manager",
        "local",
        env=env,
    ) as (url, _):
        body = (
            {"dataframe_records": inputs.to_dict("records")}
            if result.plan.data.is_table
            else {"inputs": inputs.tolist()}
        )
        rows = requests.post(f"{url}/invocations", json=body, timeout=60).json()["predictions"]
    model = load_model(uri)
    assert [row[name] for row in rows for name in model.outputs] == pytest.approx(
        model.predict(inputs).ravel(), rel=1e-4
    )


def test_the_ui_serves_this_store_on_loopback_alone(store):
    run_id = pipeline.train(*QUICK).run_id
    with serving(*COMMAND, "ui") as (url, port):
        figure = requests.get(
            f"{url}/get-artifact", {"run_uuid": run_id, "path": "figures/roc.png"}, timeout=60
        )
        listening = {
            c.laddr.ip
            for c in psutil.net_connections()
            if c.status == "LISTEN" and c.laddr.port == port
        }
    assert figure.content.startswith(b"\x89PNG")
    assert listening == {"127.0.0.1"}


@pytest.mark.browser
def test_a_researchers_walk_through_the_ui(store):
    walk_through_the_ui(store)
