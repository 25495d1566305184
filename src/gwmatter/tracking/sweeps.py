"""A sweep's parent run, which the same command finds again, and the jobs that belong to it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mlflow.entities import Run

from gwmatter.errors import InputError
from gwmatter.files.cache import fingerprint
from gwmatter.tracking.credentials import redact
from gwmatter.tracking.runs import DESCRIPTION, PARENT, start_run
from gwmatter.tracking.store import Store, open_store, process_tags

JOB_KEY = "gwmatter.job"
_MOST_JOBS = 50_000


class Job(NamedTuple):
    overrides: str
    run: Run


def open_sweep(
    store: Store, experiment: str, command: str, overrides: Sequence[str], preset: Sequence[str]
) -> str:
    """``preset`` is what an experiment's file sweeps over."""
    client, experiment_id = store.client, store.experiment(experiment)
    verb, *models = command.split()
    key, name = fingerprint(sorted(overrides), preset, *models), " ".join([*models, *overrides])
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
            DESCRIPTION: redact(f"`gwmatter {verb} -m {name}`")[:4000],
        } | process_tags()
        return client.create_run(
            experiment_id, tags=tags, run_name=redact(f"sweep {name}")[:250]
        ).info.run_id


def membership(overrides: Sequence[str], parent: str) -> dict[str, str]:
    """The tag that makes a run the latest attempt at a job. A run has one parent, but may serve
    several sweeps."""
    return {_member_tag(parent): f"{time.time_ns()} {' '.join(overrides)}"[:4000]}


def job_tags(overrides: Sequence[str], parent: str | None) -> dict[str, str]:
    return {PARENT: parent} | membership(overrides, parent) if parent else {}


@contextmanager
def recording_refusal(
    overrides: Sequence[str], experiment: str, parent: str | None
) -> Iterator[None]:
    """A sweep keeps a failed run for each job that it refused."""
    try:
        yield
    except InputError:
        if not parent:
            raise
        with start_run(open_store(), experiment, " ".join(overrides), job_tags(overrides, parent)):
            raise


def finished_jobs(store: Store, experiment: str, key: str) -> Iterator[Run]:
    """Of any sweep in the experiment, the latest first."""
    query = f"tags.`{JOB_KEY}` = '{key}' AND attributes.status = 'FINISHED'"
    yield from store.client.search_runs([store.experiment(experiment)], query)


def jobs_of(store: Store, parent: str) -> list[Job]:
    """The latest attempt at each job."""
    tag = _member_tag(parent)
    found = store.client.search_runs(
        store.experiment_ids(), f"tags.`{tag}` != ''", max_results=_MOST_JOBS
    )
    found.sort(key=lambda run: run.data.tags[tag])
    latest = {run.data.tags[tag].partition(" ")[2]: run for run in found}
    # An evaluation that was refused as a whole, and later ran, has a run for each model.
    ran = {
        overrides.rpartition(" ")[0]
        for overrides, run in latest.items()
        if "evaluated_model" in run.data.tags
    }
    return [Job(*pair) for pair in latest.items() if pair[0] not in ran]


def close_sweep(store: Store, parent: str, status: str) -> list[Job]:
    """A sweep that never started a job leaves no run."""
    store.close_dead_runs()
    store.client.set_terminated(parent, status)
    jobs = jobs_of(store, parent)
    children = f"tags.`{PARENT}` = '{parent}'"
    if not jobs and not store.client.search_runs(store.experiment_ids(), children, max_results=1):
        store.client.delete_run(parent)
    return jobs


def _member_tag(parent: str) -> str:
    return f"gwmatter.in_sweep.{parent}"
