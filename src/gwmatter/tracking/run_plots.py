"""The figure of ``gwmatter runs``: ranked runs with their intervals, and against SNR."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
from matplotlib.figure import Figure

from gwmatter.errors import InputError
from gwmatter.learn.scoring.axes import scores_along
from gwmatter.learn.scoring.curves import draw_along, draw_ranking
from gwmatter.tracking.leaderboard import Board
from gwmatter.tracking.runs import Run
from gwmatter.tracking.store import Store

# As many as there are colours.
_MOST_CURVES = 10


def boards_figure(store: Store, boards: Sequence[Board]) -> Figure:
    curves = [_against_snr(store, board) for board in boards]
    heights = [
        3.6 if own else 1.3 + 0.25 * len(b.runs) for b, own in zip(boards, curves, strict=True)
    ]
    heights = [max(height, 0.25 * len(b.runs)) for height, b in zip(heights, boards, strict=True)]
    figure = Figure(figsize=(12 if any(curves) else 9, sum(heights)), layout="constrained")
    rows = figure.subfigures(len(boards), squeeze=False, height_ratios=heights)[:, 0]
    for row, board, own in zip(rows, boards, curves, strict=True):
        row.suptitle(board.title[:140], size=9, parse_math=False)
        ranking, *others = row.subplots(1, 1 + bool(own), squeeze=False)[0]
        names = [run.info.run_name for run in board.runs]
        draw_ranking(
            ranking, pd.DataFrame([run.data.metrics for run in board.runs], names), board.metric
        )
        for rank, scores in own.items():
            draw_along(others[0], scores, "snr", colour=f"C{rank}")
    return figure


def _against_snr(store: Store, board: Board) -> dict[int, pd.DataFrame]:
    """By rank. From the held-out rows, which runs of every release have."""
    curves = {}
    for rank, run in enumerate(board.runs[:_MOST_CURVES]):
        with suppress(InputError):
            table = Run(store, run.info.run_id).read_table("held_out")
            if not {"snr", "loss"} <= set(table):
                break
            curves[rank] = scores_along(table, ["snr"])
    return curves
