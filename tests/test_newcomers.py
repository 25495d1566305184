"""The manual, followed to the letter. `make test-wheel` runs this against the installed wheel."""

import inspect
import pkgutil
import re
import shlex
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest
from manual import BLOCK, ROOT, environment, follow, pages, steps

PAGES = pages(ROOT)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_documented_commands_run(page):
    follow(steps(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text())
            assert anchor in [re.sub(r"[^\w ]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["remnant", "supernova"])
def test_the_readme_shows_what_its_commands_print(command, request):
    if command == "remnant":
        shutil.copy(request.getfixturevalue("data") / "posteriors/GW170817_GWTC-1.hdf5", ".")
    blocks = [text for *_, text in BLOCK.findall((ROOT / "README.md").read_text())]
    (k,) = [k for k, text in enumerate(blocks) if f"gwmatter {command} " in text]
    for line in blocks[k].replace("\\\n", " ").splitlines():
        printed = subprocess.check_output(shlex.split(line), text=True, env=environment())
    # Another processor may round the last digit differently.
    number = r"(\d+(?:\.\d+)?)"
    parts = re.split(number, blocks[k + 1])
    pattern = number.join(map(re.escape, parts[::2])).replace(re.escape("...\n"), r"(?:.*\n)+")
    match = re.fullmatch(re.sub(r"(\\ )+", " +", pattern), printed)
    assert match, printed
    assert [*map(float, match.groups())] == pytest.approx([*map(float, parts[1::2])], rel=0.02)


@pytest.mark.parametrize(
    "name", re.findall(r"(?m)^\| `(gwmatter\S+)`", (ROOT / "docs/api.md").read_text())
)
def test_a_public_names_docstring_explains_its_arguments(name):
    public = pkgutil.resolve_name(name)
    assert public.__doc__
    if inspect.isfunction(public) or "__init__" in vars(public):
        arguments = set(inspect.signature(public).parameters) - {"self"}
        assert arguments <= set(re.findall(r"\w+", public.__doc__))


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
