"""Rank comparable runs, and say whether the best is really better than the next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd
from mlflow.entities import Run as Record

from gwmatter.errors import InputError, require
from gwmatter.learn.scoring.bootstrap import Difference, paired_difference
from gwmatter.learn.scoring.summary import caveats, with_interval
from gwmatter.tracking.registry import GUESSING, OPTIMISTIC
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

    def rows(self) -> list[dict[str, object]]:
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

    @property
    def title(self) -> str:
        tags, split = self.tags, self.runs[0].data.params["split"]
        return f"{tags['name']}, split={split}, benchmark {tags['benchmark']}: {tags['data']}"

    def cells(self) -> list[list[object]]:
        """A header and a row for each run, whose last cell is its id."""
        usual = (
            self.metric,
            self.tags["loss_name"],
            "efficiency",
            "mcc",
            "accuracy",
            "auc_macro",
            "bias",
            "coverage",
        )
        names = [name for name in dict.fromkeys(usual) if name in self.runs[0].data.metrics]
        rows: list[list[object]] = [["#", "run", *names, "id"]]
        for rank, run in enumerate(self.runs, 1):
            metrics = run.data.metrics
            scores = [with_interval(metrics, name) if name in metrics else "" for name in names]
            rows.append([rank, run.info.run_name, *scores, run.info.run_id])
        return rows

    def remarks(self, store: Store, compare_all: bool = False) -> list[str]:
        """Whether the first is really better than the second, or than each; and what to doubt."""
        ranks = range(2, len(self.runs) + 1)
        sentences = [self._comparison(store, rank) for rank in ranks[: None if compare_all else 1]]
        sentences += caveats(self.runs[0].data.metrics)
        sentences += ["Even the first does no better than guessing."] * (GUESSING in self.tags)
        reasons = [run.data.tags.get(OPTIMISTIC) for run in self.runs]
        for reason in filter(None, dict.fromkeys(reasons)):
            own = ", ".join(str(rank) for rank, each in enumerate(reasons, 1) if each == reason)
            whose = "These scores" if len(set(reasons)) == 1 else f"The scores of number {own}"
            sentences.append(f"{whose} may be optimistic: {reason}.")
        return list(filter(None, sentences))

    def lead(self, store: Store, rank: int = 2) -> Difference:
        """The loss of the run with that rank less the best's, on the same held-out rows."""
        best, other = (_losses(store, self.runs[k]) for k in (0, rank - 1))
        require(
            best["id"].equals(other["id"]),
            "held_out.csv of one of them is damaged; train them again",
        )
        # A dataset that is all one group, as with one waveform a class, is split by its rows.
        is_whole = OPTIMISTIC in self.tags or self.runs[0].data.params["split"] == "none"
        groups = best["id" if is_whole and best["group"].nunique() == 1 else "group"]
        return paired_difference((other["loss"] - best["loss"]).to_numpy(), groups.to_numpy(str))

    def _comparison(self, store: Store, rank: int) -> str:
        rival = "the second" if rank == 2 else f"number {rank}"
        try:
            lead = self.lead(store, rank)
        except InputError as error:
            return f"The first and {rival} cannot be compared: {error}."
        if lead.groups < 2:
            return ""
        verdict = "really better" if lead.low > 0 else "really worse"
        return (
            f"The first is {verdict if lead.is_clear else 'not clearly better'} than {rival}: "
            f"{self.tags['loss_name']} lower by {lead.mean:.3f} "
            f"(95% interval {lead.low:.3f} to {lead.high:.3f}, over {lead.groups} groups)."
        )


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
        "`sort` takes a metric's name, such as mcc",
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


def _losses(store: Store, run: Record) -> pd.DataFrame:
    table = Run(store, run.info.run_id).read_table("held_out")
    require(
        {"id", "group", "loss"} <= set(table) and table["loss"].dtype == float,
        f"held_out.csv of run {run.info.run_id} is damaged; train it again",
    )
    return table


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
