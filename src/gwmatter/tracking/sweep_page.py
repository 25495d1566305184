"""What a sweep's own run shows: its leaderboard, and the curves of its scores."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gwmatter.files.export import write_csv
from gwmatter.learn.scoring.summary import with_interval
from gwmatter.tracking.leaderboard import Board
from gwmatter.tracking.runs import DESCRIPTION, Run, as_markdown, folder_of, page_of
from gwmatter.tracking.store import Store
from gwmatter.tracking.sweeps import Job

# MLflow keeps up to 8,000 characters of a description.
_ROOM = 7500


def show_leaderboard(store: Store, parent: str, boards: Sequence[Board]) -> None:
    if not boards:
        return
    lines = [store.client.get_run(parent).data.tags[DESCRIPTION].partition("\n")[0]]
    # The UI shows only the first lines until it is asked for more.
    for board in boards[:1] if len(boards) == 1 else ():
        best, loss = board.runs[0], board.tags["loss_name"]
        score = f"{loss} {with_interval(best.data.metrics, loss)}"
        lines += ["", f"**Best:** {as_markdown(f'{best.info.run_name}, with {score}')}"]
    for board in boards:
        header, *rows = ([as_markdown(cell) for cell in row[:-1]] for row in board.cells())
        for row, run in zip(rows, board.runs, strict=True):
            row[1] = f"[{row[1]}]({page_of(run)})"
        lines += ["", f"**{as_markdown(board.title)}**", ""]
        lines += [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows[:20])]
    text = "\n".join(lines)
    if len(text) > _ROOM or any(len(board.runs) > 20 for board in boards):
        text = text[:_ROOM].rpartition("\n")[0] + "\n\nAll of the runs are in leaderboard.csv."
    Run(store, parent).set_tags({DESCRIPTION: text})
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame([row for board in boards for row in board.rows()])
        write_csv(table, Path(folder, "leaderboard.csv"))
        store.client.log_artifacts(parent, folder)


def draw_curves(store: Store, parent: str, jobs: Sequence[Job]) -> str | None:
    """Scores against the setting with most values, a line for each model and other setting.

    Returns where the figure is, or None if no setting varies.
    """
    from gwmatter.learn.scoring.curves import sweep_figure

    runs = [job.run.data for job in jobs if job.run.info.status == "FINISHED"]
    settings = pd.DataFrame([run.params for run in runs]).fillna("none")
    varied = settings.drop(columns="model", errors="ignore").nunique().loc[lambda count: count > 1]
    if varied.empty:
        return None
    setting = varied.idxmax()
    others = settings[varied.index.drop(setting)]
    lines = [
        " ".join([model, *(f"{key.rpartition('.')[2]}={value}" for key, value in row.items())])
        for model, (_, row) in zip(settings["model"], others.iterrows(), strict=True)
    ]
    points = pd.DataFrame([run.metrics for run in runs]).assign(line=lines, value=settings[setting])
    names = [
        name
        for name in ("log_loss", "efficiency", "accuracy", "pinball", "coverage")
        if name in points
    ]
    store.client.log_figure(parent, sweep_figure(points, setting, names), "curves.png")
    folder = folder_of(store.client.get_run(parent))
    return str(folder / "curves.png") if folder else f"curves.png of run {parent}"
