import numpy as np
import pandas as pd
import pytest

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.scoring.axes import held_out_table, scores_along, surprises
from gwmatter.learn.scoring.curves import axes_figure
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


def test_each_panel_has_its_label_under_it_and_a_constant_axis_has_none():
    rng = np.random.default_rng(0)
    columns = {name: rng.uniform(1, 100, 500) for name in ("loss", "snr", "distance_kpc")}
    table = pd.DataFrame(columns).assign(id=range(500), fixed=1.0, target="a", p_a=1.0)
    scores = scores_along(table.assign(answered=True), ["snr", "fixed", "distance_kpc"])
    figure = axes_figure(scores, "log_loss")
    figure.draw_without_rendering()
    assert [axes.get_xlabel() for axes in figure.axes] == ["network SNR", "distance (kpc)"]
    for axes in figure.axes:
        panel, label = axes.get_window_extent(), axes.xaxis.label.get_window_extent()
        assert panel.x0 < label.x0 < label.x1 < panel.x1 and 0 < label.y0 < panel.y0


@pytest.mark.parametrize(("losses", "bars"), [([0.5, 2.0], [0.5, 2.0]), ([np.nan] * 2, [])])
def test_each_name_stands_beside_a_bar_as_long_as_its_loss(losses, bars):
    scores = pd.DataFrame({"axis": "family", "value": ["x", "y"], "loss": losses, "rows": 3})
    figure = axes_figure(scores, "log_loss")
    figure.draw_without_rendering()
    (axes,) = figure.axes
    lengths, edges, _ = axes.patches[0].get_data()
    beside = [lengths[np.searchsorted(edges, text.get_position()[1]) - 1] for text in axes.texts]
    assert beside == bars
    assert [text.get_text() for text in axes.texts] == ["x (3)", "y (3)"][: len(bars)]
