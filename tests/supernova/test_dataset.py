import json
from pathlib import Path

import pytest
from support import write_chirp

from gwmatter.errors import InputError
from gwmatter.learn.splits import GroupHoldout, Split
from gwmatter.supernova.dataset import Supernovae

BY_BLOCK = Split(GroupHoldout(), "group")


def test_shares_windows_and_dropping():
    shares = {"DD2": 1, "IUFSU": 1, "FSUGold": 1, "SFHx": 3, "SFHo": 4}
    settings = {"events": 400, "distance_kpc": 10, "shares": shares, "noise": ["O3", "O4"]}
    rows = Supernovae(**settings).load().rows
    assert rows["label"].value_counts().to_dict() == {
        name: 40 * share for name, share in shares.items()
    }
    kept = Supernovae(**settings, undetected="drop", window=2).load().rows
    assert kept["id"].tolist() == rows.query("detected and window == 2")["id"].tolist()


def test_a_class_with_one_simulation_cannot_be_held_out():
    entries = [
        {
            "path": str(write_chirp(f"{k}.dat", 1000 + 300 * k)),
            "label": label,
            "bounce": 0.2,
            "units": "10 kpc",
        }
        for k, label in enumerate(["soft", "soft", "stiff"])
    ]
    Path("manifest.json").write_text(json.dumps(entries))
    data = Supernovae(events=100, waveforms="manifest.json").load()
    assert (data.name, data.classes, len(list(data.figures()))) == (
        "supernova-own",
        ("soft", "stiff"),
        3,
    )
    with pytest.raises(InputError, match="class stiff lies in one group"):
        BY_BLOCK.draw(data)
