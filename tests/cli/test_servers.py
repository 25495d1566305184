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
from gwmatter.tracking.ui import landing_page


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
        page = browser.new_page(viewport={"width": 1500, "height": 520})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(url + landing_page(store))
        page.locator('[data-component-id="mlflow.assistant.chat_panel.close"]').click()
        expect(page.get_by_role("columnheader", name="log_loss").first).to_be_visible()
        page.get_by_role("gridcell", name="sweep model=").get_by_role("button").first.click()
        expect(
            page.get_by_role("gridcell", name=str(best.data.metrics["log_loss"])[:6])
        ).to_be_visible()
        page.screenshot(
            path=os.environ.get("GWMATTER_SCREENSHOT", "runs.png"), animations="disabled"
        )

        page.get_by_role("checkbox", name="Select all runs").click()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_text("Comparing 4 Runs")).to_be_visible()
        expect(page.get_by_role("cell", name="lightgbm", exact=True).first).to_be_visible()

        page.get_by_role("link", name=best.info.run_id).first.click()
        expect(page.get_by_text("217 simulated mergers").first).to_be_visible()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("figures", exact=True).click()
        page.get_by_text("confusion_matrix.png").click()
        expect(page.locator("img[src^='blob:']:visible").first).to_be_visible()

        page.get_by_role("button", name="Model training").click()
        page.get_by_role("link", name="Model registry").click()
        # MLflow greets a first visit with a notice about aliases.
        page.get_by_role("dialog").get_by_role("button", name="Close").click()
        page.locator("a[href$='/models/remnant']").first.click()
        expect(page.get_by_role("row").filter(has_text="champion")).to_contain_text("ordinal")
