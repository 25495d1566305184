"""The manual, followed to the letter. `make test-wheel` runs this against the installed wheel."""

import re
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest
from manual import ROOT, environment, follow, pages, steps

PAGES = pages(ROOT)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_documented_commands_run(page):
    follow(steps(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_ui_opens():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    page, deadline = b"", time.monotonic() + 90
    with subprocess.Popen(["gwmatter", "ui", "--port", str(port)], env=environment()) as server:
        while not page and time.monotonic() < deadline:
            time.sleep(0.3)
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}") as reply:
                page = reply.read()
        server.terminate()
    assert b"MLflow" in page
