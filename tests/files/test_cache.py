from pathlib import Path

import pytest

from gwmatter.files.cache import cache_folder, cached
from gwmatter.supernova.dataset import Supernovae


def test_an_interrupted_write_leaves_nothing_and_a_whole_one_is_kept():
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("test/entry", interrupted, Path.read_text)
    assert cached("test/entry", lambda path: path.write_text("whole"), Path.read_text) == "whole"
    assert cached("test/entry", interrupted, Path.read_text) == "whole"


@pytest.mark.parametrize(
    "damage",
    [lambda content: content[:5000], lambda content: content[:5000] + b"noise" + content[5005:]],
    ids=["cut short", "overwritten"],
)
def test_a_damaged_entry_is_made_again(monkeypatch, damage):
    monkeypatch.setenv("GWMATTER_CACHE", "cache")
    expected = Supernovae(events=40).load().fingerprint
    (path,) = cache_folder().rglob("*.npz")
    path.write_bytes(damage(path.read_bytes()))
    assert Supernovae(events=40).load().fingerprint == expected
