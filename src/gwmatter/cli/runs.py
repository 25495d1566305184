"""``gwmatter runs``"""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, TextIO

import click

from gwmatter.cli.output import note, print_json, table, working
from gwmatter.errors import require

if TYPE_CHECKING:
    from gwmatter.tracking.leaderboard import Board
    from gwmatter.tracking.store import Store

_MOST_BOARDS = 5
_TOP = 20


@click.command()
@click.argument("filters", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--sort", metavar="METRIC", help="Rank by this metric instead of the loss.")
@click.option(
    "--top", type=click.IntRange(1), help=f"Runs a benchmark. [default: {_TOP}; all in an export]"
)
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help=f"Show every benchmark, not the latest {_MOST_BOARDS}.",
)
@click.option(
    "--csv",
    "csv_file",
    type=click.File("w", "utf-8", lazy=True),
    is_flag=False,
    flag_value="-",
    help="Write CSV, to a file if one is named.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a run.")
def runs(
    filters: tuple[str, ...],
    sort: str | None,
    top: int | None,
    everything: bool,
    csv_file: TextIO | None,
    as_json: bool,
) -> None:
    """Rank comparable runs.

    Filter by any parameter, or by name or benchmark: model=gbdt name=remnant-a seed=1
    """
    require(
        all("=" in text for text in filters), "a filter has the form KEY=VALUE, such as model=gbdt"
    )
    exporting = as_json or csv_file is not None
    with working("Reading the store"):
        from gwmatter.tracking.leaderboard import boards
        from gwmatter.tracking.store import open_store

        store = open_store()
        found = boards(
            store,
            dict(text.split("=", 1) for text in filters),
            sort,
            top or (None if exporting else _TOP),
        )
        shown = list(found if exporting or everything else islice(found, _MOST_BOARDS))
    if not shown:
        note("No finished run matches.")
    rows = [row for board in shown for row in board.rows()]
    if csv_file is not None:
        import pandas as pd

        from gwmatter.files.export import write_csv

        write_csv(pd.DataFrame(rows), csv_file)
    for row in rows * as_json:
        print_json(row)
    if not exporting:
        for board in shown:
            print_board(store, board)
        if next(found, None):
            note("There are older benchmarks; --all shows them.")


def print_board(store: Store, board: Board) -> None:
    from gwmatter.learn.summary import with_interval

    tags, best = board.tags, board.runs[0].data
    names = dict.fromkeys(
        n
        for n in (board.metric, tags["loss_name"], "mcc", "accuracy", "bias", "coverage")
        if n in best.metrics
    )
    click.echo(
        f"{tags['name']}, split={best.params['split']}, benchmark {tags['benchmark']}: "
        f"{tags['data']}"
    )
    rows = [
        [
            rank,
            run.info.run_name,
            *(with_interval(run.data.metrics, n) if n in run.data.metrics else "" for n in names),
            run.info.run_id,
        ]
        for rank, run in enumerate(board.runs, 1)
    ]
    click.echo(table([["#", "run", *names, "id"], *rows], "  "))
    if (lead := board.lead(store)) is not None:
        verdict = (
            "really better than"
            if lead.low > 0
            else "really worse than"
            if lead.high < 0
            else "not clearly better than"
        )
        click.echo(
            f"  The first is {verdict} the second: {tags['loss_name']} lower by {lead.mean:.3f} "
            f"(95% interval {lead.low:.3f} to {lead.high:.3f}, over {lead.groups} groups)."
        )
    if "flaw" in tags:
        click.echo(f"  These scores may be optimistic: {tags['flaw']}.")
    click.echo()
