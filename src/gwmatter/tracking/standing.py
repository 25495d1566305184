"""A tag that marks, in the UI's list of runs, the champions and the best of each benchmark."""

from gwmatter.tracking.leaderboard import boards
from gwmatter.tracking.registry import champion_runs
from gwmatter.tracking.store import Store

STANDING = "standing"


def mark_standing(store: Store, benchmark: str | None = None) -> None:
    """For every champion, and for one benchmark or else all."""
    client, filters = store.client, {"benchmark": benchmark} if benchmark else {}
    with store.lock():
        champions = champion_runs(store)
        best = {board.runs[0].info.run_id for board in boards(store, filters, None, 1)}
        marked = client.search_runs(store.experiment_ids(), f"tags.{STANDING} != ''")
        tags = {run.info.run_id: run.data.tags for run in marked}
        for run_id in {*tags, *champions, *best}:
            was = tags.get(run_id, {}).get(STANDING, "")
            is_elsewhere = benchmark and tags.get(run_id, {}).get("benchmark") != benchmark
            is_best = run_id in best or bool(is_elsewhere and "best" in was)
            now = ", ".join(["champion"] * (run_id in champions) + ["best"] * is_best)
            if was and not now:
                client.delete_tag(run_id, STANDING)
            elif now != was:
                client.set_tag(run_id, STANDING, now)
