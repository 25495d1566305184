"""The tidal prior of a bilby run, from the priors that its result or PESummary records."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gwmatter.remnant.readers.posteriors.columns import Columns
from gwmatter.remnant.readers.posteriors.names import column_name
from gwmatter.remnant.readers.posteriors.nodes import Node, child, names_in, setting

_TIDAL = ("lambda_1", "lambda_2", "lambda_tilde", "delta_lambda_tilde")


class _Prior(NamedTuple):
    kind: str
    maximum: float | None = None


def set_tidal_prior(columns: Columns, stated: Node, searched: Sequence[object] = ()) -> None:
    """``searched`` names the sampled parameters, which are uniform unless ``stated`` otherwise."""
    written = {str(name): _Prior("Uniform") for name in searched} | _tidal_priors(stated)
    free = {name: prior for name, prior in written.items() if prior.kind != "DeltaFunction"}
    priors = {column_name(name) or name: prior for name, prior in free.items()}
    sampled = {
        name: prior.kind
        for name, prior in priors.items()
        if name in _TIDAL and prior.kind != "Constraint"
    }
    stars = [priors[name] for name in ("lambda_1", "lambda_2") if name in priors]
    if odd := [name for name, kind in sampled.items() if kind != "Uniform"]:
        columns.tidal_prior = "other"
        columns.notes.append(f"The file's prior on {odd[0]} is {sampled[odd[0]]}.")
    elif len(sampled) > 1 and stars:
        # lambda_tilde and its partner are linear in the stars' own, so a flat prior on them
        # that each star's bounds cut down is uniform for each star.
        columns.tidal_prior = "stars"
        columns.lambda_limit = max(prior.maximum or 0 for prior in stars) or None
    elif sampled:
        # With one free parameter, both stars' deformabilities are in proportion to it.
        columns.tidal_prior = "flat"


def _tidal_priors(priors: Node) -> dict[str, _Prior]:
    """From bilby's priors, as objects or as text such as ``Uniform(minimum=0, maximum=5000)``."""
    found = {}
    for name in names_in(priors):
        if "lambda" in name:
            prior = setting(priors, name)
            if isinstance(prior, dict):
                prior = f"{prior.get('__name__')}(maximum={child(prior, 'kwargs', 'maximum')})"
            kind = re.search(r"(\w+)\(", str(prior))
            maximum = re.search(r"maximum=(\d+\.?\d*(e\+?\d+)?)", str(prior))
            found[name] = _Prior(
                kind[1] if kind else "DeltaFunction", float(maximum[1]) if maximum else None
            )
    return found
