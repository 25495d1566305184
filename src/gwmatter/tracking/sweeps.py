"""A sweep's parent run, which the same command finds again."""

from mlflow.entities import Run

from gwmatter.tracking.credentials import redact
from gwmatter.tracking.runs import DESCRIPTION, PARENT
from gwmatter.tracking.store import Store, process_tags

_MOST_JOBS = 50_000


def open_sweep(store: Store, experiment: str, name: str, key: str) -> str:
    client, experiment_id = store.client, store.experiment(experiment)
    with store.lock():
        if earlier := client.search_runs(
            [experiment_id], f"tags.`gwmatter.sweep` = '{key}'", max_results=1
        ):
            for tag, value in process_tags().items():
                client.set_tag(earlier[0].info.run_id, tag, value)
            client.update_run(earlier[0].info.run_id, "RUNNING")
            return earlier[0].info.run_id
        tags = {
            "gwmatter.sweep": key,
            DESCRIPTION: redact(f"`gwmatter train -m {name}`")[:4000],
        } | process_tags()
        return client.create_run(
            experiment_id, tags=tags, run_name=redact(f"sweep {name}")[:250]
        ).info.run_id


def finished_job(store: Store, parent: str, key: str) -> Run | None:
    query = (
        f"tags.`{PARENT}` = '{parent}' AND tags.`gwmatter.job` = '{key}' AND "
        "attributes.status = 'FINISHED'"
    )
    return next(iter(store.client.search_runs(store.experiment_ids(), query, max_results=1)), None)


def close_sweep(store: Store, parent: str, status: str) -> list[Run]:
    """The latest attempt at each job. A sweep that never started one leaves no run."""
    store.close_dead_runs()
    store.client.set_terminated(parent, status)
    query = f"tags.`{PARENT}` = '{parent}'"
    attempts = store.client.search_runs(
        store.experiment_ids(), query, max_results=_MOST_JOBS, order_by=["start_time ASC"]
    )
    if not attempts:
        store.client.delete_run(parent)
    return list({run.data.tags["gwmatter.overrides"]: run for run in attempts}.values())
