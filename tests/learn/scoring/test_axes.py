import numpy as np
import pandas as pd
import pytest

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.scoring.axes import held_out_table, scores_along, surprises
from gwmatter.learn.scoring.held_out import gather

SNR = [10.5, 11.0, 12.0, 13.0, 14.0, 31.0, 32.0, 33.0, 34.0, 45.0]
FIRST = np.array([0.9, 0.2, 0.2, 0.1, 0.6, 0.8, 0.8, 0.8, 0.8, 0.8])


def table_and_data():
    """Every row is of the first class, and two repeats hold each out."""
    rows = pd.DataFrame({"id": list("abcdefghij"), "group": range(10), "answered": True})
    rows = rows.assign(snr=SNR, family=list("xxxxxyyyyy"))
    targets = np.tile([True, False], (10, 1))
    data = Dataset("test", pd.DataFrame({"x": SNR}), targets, ("p", "q"), rows, axes=("family",))
    given = np.column_stack([FIRST, 1 - FIRST])
    return held_out_table(gather(data, [(k, np.arange(10), given) for k in (0, 1)])), data


def test_scores_along_a_number_and_a_name_by_hand():
    scores = scores_along(table_and_data()[0], ["snr", "family"])
    assert scores["value"].tolist() == [12, 33, "x", "y"]
    assert scores["rows"].tolist() == [5] * 4
    assert scores["accuracy"].tolist() == [0.4, 1, 0.4, 1]
    assert scores["loss"][1] == pytest.approx(-np.log(0.8))
    # Jeffreys' interval for five hits out of five.
    assert scores["accuracy_low"][1] == pytest.approx(0.694, abs=0.001)


def test_the_most_surprising_rows_come_first():
    worst = surprises(*table_and_data(), count=2)
    assert worst[["id", "x", "target"]].to_numpy().tolist() == [["d", 13, "p"], ["b", 11, "p"]]
    assert worst["probability"].tolist() == pytest.approx([0.1, 0.2])
