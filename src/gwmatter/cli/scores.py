"""How the commands print scores: one run's, and a ranking of several."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from gwmatter.cli.output import table
from gwmatter.learn.scoring import summary
from gwmatter.tracking.credentials import redact

if TYPE_CHECKING:
    from gwmatter.learn.dataset import Dataset
    from gwmatter.pipeline import Evaluation, Result
    from gwmatter.tracking.leaderboard import Board
    from gwmatter.tracking.store import Store


def print_run(name: str, data: Dataset, result: Result | Evaluation) -> None:
    metrics, names = result.metrics, [*summary.HEADLINE]
    if len(data.classes) > 2 and data.is_table:
        names += [
            f"{each}_{summary.metric_labels(data.classes)[0]}" for each in ("log_loss", "mcc")
        ]
    rows = [(n, summary.with_interval(metrics, n)) for n in (*names, "answered") if n in metrics]
    click.echo(f"{name}\n  {data.description}\n  run {result.run_id}")
    click.echo(table([("held out", "score [90% interval]"), *rows], "  "))
    for sentence in filter(None, (*summary.caveats(metrics), _growth(metrics))):
        click.echo(f"  {sentence}")
    if (worst := result.tables.get("surprises")) is not None:
        cells = worst.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
        click.echo("  The most surprising rows:")
        click.echo(table([list(cells), *cells.to_numpy().tolist()], "    "))


def print_board(store: Store, board: Board, compare_all: bool = False) -> None:
    click.echo(board.title)
    click.echo(table(board.cells(), "  "))
    for sentence in board.remarks(store, compare_all):
        click.echo(f"  {sentence}")
    click.echo()


def print_store(store: Store) -> None:
    click.echo(f"export MLFLOW_TRACKING_URI={shlex.quote(redact(store.uri))}")


def _growth(metrics: Mapping[str, float]) -> str:
    if "shared_rows" not in metrics:
        return ""
    low, high = metrics.get("shared_gain_low", 0), metrics.get("shared_gain_high", 0)
    verdict = "help" if low > 0 else "do harm" if high < 0 else "make no clear difference"
    old, new = metrics["shared_loss_old"], metrics["shared_loss_new"]
    interval = f" (95% interval of the gain {low:.3f} to {high:.3f})" * (low < high)
    return (
        f"On the {metrics['shared_rows']:.0f} rows that they share, the old table alone gives a "
        f"loss of {old:.3f}, and the joined one {new:.3f}.\n  The new rows {verdict}{interval}."
    )
