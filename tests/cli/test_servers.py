import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests
from support import COMMAND, QUICK, QUICK_MAPS, all_runs, gwmatter, wait_for

from gwmatter import pipeline
from gwmatter.tracking import load_model


@contextmanager
def serving(*command, env=None):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [*command, "--port", str(port)], start_new_session=True, env=os.environ | (env or {})
    )

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok

    try:
        wait_for(is_up, step=0.2)
        yield f"http://127.0.0.1:{port}", port
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.mark.parametrize("overrides", [QUICK, (*QUICK_MAPS, "model=dense")], ids=["table", "maps"])
def test_mlflow_serves_a_registered_model(store, overrides):
    result = pipeline.train(*overrides)
    uri, inputs = f"models:/{result.plan.name}@champion", result.plan.data.inputs[:3]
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
    """Set GWMATTER_SCREENSHOT to a path to keep the picture of the list of runs."""
    from playwright.sync_api import expect, sync_playwright

    gwmatter("train", "-m", "model=gbdt,lightgbm,ordinal")
    best = min(all_runs(store)[1:], key=lambda run: run.data.metrics["log_loss"])
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--no-first-run",
    ]
    expect.set_options(timeout=30_000)
    with serving(*COMMAND, "ui") as (url, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1500, "height": 620})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(f"{url}/#/experiments/{best.info.experiment_id}/runs")
        page.screenshot(path="/tmp/w/ui.png")
