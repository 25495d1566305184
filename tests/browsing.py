"""A researcher's walk through the UI, from the link that `gwmatter ui` prints."""

import os
import re
import shutil
from contextlib import contextmanager

from support import COMMAND, all_runs, gwmatter, serving

from gwmatter.tracking.ui import landing_page

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def printed_link(store):
    if store.is_server:
        yield gwmatter("ui", env={"MLFLOW_TRACKING_URI": store.uri}).stdout.split()[-1]
    else:
        with serving(*COMMAND, "ui") as (url, _):
            yield url + landing_page(store)


def walk_through_the_ui(store):
    """Set GWMATTER_SCREENSHOT to a path to keep the picture of the list of runs."""
    from playwright.sync_api import expect, sync_playwright

    sweep = ("model=gbdt,lightgbm,ordinal", "split.repeats=1", "tracking.experiment=walk")
    gwmatter("train", "-m", *sweep, "register=walked", env={"MLFLOW_TRACKING_URI": store.uri})
    best = min(all_runs(store)[-3:], key=lambda run: run.data.metrics["log_loss"])
    empty = store.experiment("empty")
    expect.set_options(timeout=30_000)
    with printed_link(store) as link, sync_playwright() as playwright:
        url = re.match("http://[^/]+", link)[0]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())

        def sees_the_scores():
            for name in ("log_loss", "auc_macro"):
                cell = page.get_by_role("gridcell", name=str(best.data.metrics[name])[:6])
                expect(cell.first).to_be_in_viewport()
            expect(page.get_by_role("gridcell", name="champion, best")).to_be_in_viewport()

        page.goto(link)
        sees_the_scores()
        page.screenshot(
            path=os.environ.get("GWMATTER_SCREENSHOT", "runs.png"),
            animations="disabled",
            clip={"x": 0, "y": 0, "width": 1280, "height": 400},
        )
        page.get_by_role("link", name=best.info.run_name).click()
        expect(page.get_by_text("simulated mergers").first).to_be_visible()
        expect(page.get_by_role("link", name="Model registry")).to_be_visible()
        page.go_back()
        sees_the_scores()
        page.reload()
        sees_the_scores()

        page.get_by_role("link", name="sweep model=").click()
        expect(page.get_by_text(f"Best: {best.info.run_name}")).to_be_visible()
        page.get_by_text("Show more").click()
        # A click would open it in another tab.
        leader = page.get_by_role("cell", name=best.info.run_name).get_by_role("link").first
        page.goto(f"{url}/{leader.get_attribute('href')}")
        expect(page.get_by_text(best.info.run_id).first).to_be_visible()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("figures", exact=True).click()
        page.get_by_text("confusion_matrix.png").click()
        expect(page.locator("img[src^='blob:']:visible").first).to_be_visible()

        page.goto(link)
        page.get_by_role("checkbox", name="Select all runs").click()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_text("Comparing 4 Runs")).to_be_visible()

        page.goto(f"{url}/#/experiments/{empty}")
        expect(page.get_by_text("No runs logged")).to_be_visible()
        page.get_by_role("link", name="Model registry").click()
        # MLflow greets a first visit with a notice about aliases.
        page.get_by_role("dialog").get_by_role("button", name="Close").click()
        page.locator("a[href$='/models/walked']").first.click()
        expect(page.get_by_text("To load it").first).to_be_visible()
        expect(page.get_by_role("row").filter(has_text="champion")).to_contain_text("ordinal")
