"""Every command, option, config and Python name in a release's manual still works."""

import pkgutil
import re
from importlib import resources

import pytest
from manual import ROOT, follow, pages, steps
from release import usage

pytestmark = pytest.mark.release

# The script that drew the shipped equations of state is a study, and no part of the interface.
EXEMPT = {"gwmatter.remnant.eos_prior"}


def test_the_commands_run(checkout, tmp_path, monkeypatch):
    """The newcomers' test runs what today's manual has word for word, so a page is followed only
    as far as its last other block, which may need the files of those before it."""
    today = {step for page in pages(ROOT) for step in steps(page)}
    assert steps(checkout / "README.md")
    for page in pages(checkout):
        blocks = steps(page)
        while blocks and blocks[-1] in today:
            blocks.pop()
        (tmp_path / page.stem).mkdir()
        monkeypatch.chdir(tmp_path / page.stem)
        follow(blocks)


def test_the_names_import(checkout):
    files = [*checkout.rglob("*.md"), *checkout.glob("conf/**/*.yaml")]
    text = "\n".join(path.read_text() for path in files)
    names = {*re.findall(r"\bgwmatter(?:\.\w+)+", text), *re.findall(r"_target_: ([\w.]+)", text)}
    for module, imported in re.findall(r"^from (gwmatter\S*) import (.+)", text, re.M):
        names |= {f"{module}.{name}" for name in imported.split(", ")}
    assert {"gwmatter.learn.networks.PaperCNN", "gwmatter.tracking.load_model"} <= names
    for name in sorted(names - EXEMPT):
        pkgutil.resolve_name(name)


def test_the_configs_are_there(checkout):
    names = [path.relative_to(checkout / "conf") for path in checkout.glob("conf/*/*.yaml")]
    today = resources.files("gwmatter.conf")
    assert names and [name for name in names if not (today / name).is_file()] == []


@pytest.mark.parametrize("command", usage.COMMANDS)
def test_the_options_are_there(record, command):
    then, now = (
        set(re.findall(r"^  (--[\w-]+)", text, re.M))
        for text in (record["help"][command], usage.gwmatter(f"{command} --help"))
    )
    assert then and then <= now
