"""Rank comparable runs, and say whether the best is really better than the next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mlflow.entities import Run as Record

from gwmatter.errors import require
from gwmatter.learn.bootstrap import Difference, paired_difference
from gwmatter.tracking.runs import Run
from gwmatter.tracking.store import Store

_TAGS = ("benchmark", "name", "dataset_fingerprint", "commit", "version")
_LOWER_IS_BETTER = ("log_loss", "brier", "ece", "pinball", "rmse")


@dataclass
class Board:
    """The runs of one benchmark, best first by ``metric``."""

    metric: str
    runs: list[Record]

    @property
    def tags(self) -> Mapping[str, str]:
        return self.runs[0].data.tags

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "benchmark": self.tags["benchmark"],
                "rank": rank,
                "run_id": run.info.run_id,
                "name": run.info.run_name,
            }
            | dict(sorted(run.data.metrics.items()))
            | dict(sorted(run.data.params.items()))
            for rank, run in enumerate(self.runs, 1)
        ]

    def lead(self, store: Store) -> Difference | None:
        """The runner-up's loss less the best's, on the same held-out rows."""
        if len(self.runs) < 2:
            return None
        best, second = (Run(store, run.info.run_id).read_table("held_out") for run in self.runs[:2])
        groups = best["group" if best["group"].nunique() > 1 else "id"].astype(str).to_numpy()
        return paired_difference((second["loss"] - best["loss"]).to_numpy(), groups)


def boards(
    store: Store, filters: Mapping[str, str], metric: str | None, limit: int | None
) -> Iterator[Board]:
    """A board for each benchmark, the most recently used first.

    The store does the filtering and ordering, because fetching thousands of runs takes seconds.
    """
    clauses = ["attributes.status = 'FINISHED'", "tags.benchmark != ''"]
    clauses += [_clause(key, value) for key, value in filters.items()]
    require(
        metric is None or metric.replace("_", "").isalnum(),
        "--sort takes a metric's name, such as mcc",
    )
    while latest := list(islice(_search(store, clauses, "start_time DESC", 1), 1)):
        tags = latest[0].data.tags
        key = metric or tags["loss_name"]
        order = f"metrics.`{key}` {'ASC' if key.startswith(_LOWER_IS_BETTER) else 'DESC'}"
        found = _search(store, [*clauses, f"tags.benchmark = '{tags['benchmark']}'"], order, limit)
        if runs := [run for run in islice(found, limit) if key in run.data.metrics]:
            yield Board(key, runs)
        clauses.append(f"tags.benchmark != '{tags['benchmark']}'")


def boards_of(runs: Sequence[Record]) -> list[Board]:
    by_benchmark: dict[str, list[Record]] = {}
    for run in runs:
        if run.info.status == "FINISHED":
            by_benchmark.setdefault(run.data.tags["benchmark"], []).append(run)
    return [
        Board(
            own[0].data.tags["loss_name"],
            sorted(own, key=lambda run: run.data.metrics[run.data.tags["loss_name"]]),
        )
        for own in by_benchmark.values()
    ]


def _search(store: Store, clauses: list[str], order: str, limit: int | None) -> Iterator[Record]:
    token, experiments = None, store.experiment_ids()
    while True:
        page = store.client.search_runs(
            experiments,
            " AND ".join(clauses),
            max_results=min(limit or 1000, 1000),
            order_by=[order],
            page_token=token,
        )
        yield from page
        if not (token := page.token):
            return


def _clause(key: str, value: str) -> str:
    # MLflow's query language has no escapes, so what could end the quotation is refused.
    quote = '"' if "'" in value else "'"
    require(
        key.replace("_", "").replace(".", "").isalnum()
        and quote not in value
        and "\\" not in value,
        f"the filter {key}={value} needs the form KEY=VALUE, without backslashes or mixed quotes",
    )
    return f"{'tags' if key in _TAGS else 'params'}.`{key}` = {quote}{value}{quote}"
