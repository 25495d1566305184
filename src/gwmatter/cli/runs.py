"""``gwmatter runs``"""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TextIO

import click

from gwmatter.cli.options import check_figure_path, using_store
from gwmatter.cli.output import note, print_json, working
from gwmatter.errors import require

_MOST_BOARDS = 5
_TOP = 20
_MOST_DRAWN = 40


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
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    help="Draw the scores, and against SNR, to this file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a run.")
def runs(
    filters: tuple[str, ...],
    sort: str | None,
    top: int | None,
    everything: bool,
    csv_file: TextIO | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Rank comparable runs.

    Filter by any parameter, or by name or benchmark: model=gbdt name=remnant-a seed=1
    """
    require(
        all("=" in text for text in filters), "a filter has the form KEY=VALUE, such as model=gbdt"
    )
    check_figure_path(plot)
    exporting = as_json or csv_file is not None
    with using_store() as store:
        from gwmatter.cli.scores import print_board
        from gwmatter.tracking.leaderboard import boards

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
    if shown and plot:
        with working("Drawing"):
            from gwmatter.tracking.run_plots import boards_figure

            chosen = [
                replace(board, runs=board.runs[:_MOST_DRAWN]) for board in shown[:_MOST_DRAWN]
            ]
            boards_figure(store, chosen).savefig(plot, dpi=110)
