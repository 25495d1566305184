"""Find the analyses in a nested file, never its priors or injections, and choose one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gwmatter.errors import InputError, require
from gwmatter.files.tables import simplify
from gwmatter.remnant.readers.posteriors.names import Naming, is_mass
from gwmatter.remnant.readers.posteriors.nodes import (
    Node,
    Rows,
    child,
    is_column,
    names_in,
    settings,
)

_NOT_POSTERIOR = re.compile(
    r"(?i)priors?(_samples)?|injections?(_(data|param\w*|samples))?|truths?|nested_samples"
    r"|sampler_info|meta_data|config_file|history"
)
# Names under which bilby, PESummary, PyCBC, LALInference and dingo keep their samples.
_PACKAGE_TABLES = ("posterior", "posterior_samples", "samples", "content")
# Where PESummary and pandas put the names and the rows, when they keep them apart.
_NAMES_AND_ROWS = (("parameter_names", "samples"), ("columns", "data"))
_DEEPEST = 8


@dataclass
class Analysis:
    """A table of samples, the file that holds it, and the path from the one to the other."""

    table: Node = None
    root: Node = None
    path: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return "/".join(part for part in self.path if part not in _PACKAGE_TABLES)

    @property
    def in_package_layout(self) -> bool:
        return any(part in _PACKAGE_TABLES for part in self.path)


def choose_analysis(root: Node, label: str | None, naming: Naming) -> tuple[Analysis, list[str]]:
    """The analysis, and a note that says which it is."""
    found = [Analysis(table, root, path) for path, table in _tables(root, (), naming)]
    require(
        found,
        "holds no posterior samples with masses; if their names are unusual, pass "
        "`columns={'mass_1': 'THEIRS', 'mass_2': 'THEIRS'}`",
    )
    labels = [analysis.label for analysis in found]
    analyses = {
        each.label if labels.count(each.label) == 1 else "/".join(each.path): each for each in found
    }
    chosen = _choose(analyses, label, naming)
    if not chosen and len(found) == 1:
        return analyses[chosen], []
    others = f"; `label` picks another of its {len(found)}" if len(found) > 1 else ""
    return analyses[chosen], [f"The analysis is {chosen or 'the unlabelled one'}{others}."]


def _tables(
    node: Node, path: tuple[str, ...], naming: Naming
) -> Iterator[tuple[tuple[str, ...], Node]]:
    present = names_in(node)
    for names, rows in _NAMES_AND_ROWS:
        if names in present and is_column(child(node, rows)):
            node = Rows(settings(node, names), child(node, rows))
            present = names_in(node)
    masses = [name for name in present if is_mass(naming(name))]
    is_group = isinstance(node, Mapping) and not isinstance(node, Rows)
    # Below the top, single masses are settings and not samples.
    if masses and not (is_group and path and not is_column(child(node, masses[0]))):
        last = path[-1].lower() if path else ""
        if "prior" not in last or "posterior" in last:
            yield path, node
    elif is_group and len(path) < _DEEPEST:
        for name in present:
            if not _NOT_POSTERIOR.fullmatch(name):
                yield from _tables(child(node, name), (*path, name), naming)


def _choose(analyses: dict[str, Analysis], label: str | None, naming: Naming) -> str:
    names = list(analyses)
    if label is not None:
        require(names != [""], "holds one analysis, so `label` has nothing to pick")
        exact = [name for name in names if simplify(name) == simplify(label)]
        names = exact or [name for name in names if simplify(label) in simplify(name)]
    else:
        tidal = {"lambda_tilde", "lambda_2", "lambda_common"}
        for preferred in (
            # An MCMC run keeps its hot chains beside the posterior.
            lambda name: any("posterior" in part for part in analyses[name].path),
            lambda name: tidal & set(map(naming, names_in(analyses[name].table))),
            lambda name: re.search(r"(?i)low[\W_]?spin|[\W_]LS$", name),
            lambda name: re.search(r"(?i)mixed|publication|overall|combined", name),
        ):
            names = list(filter(preferred, names)) or names
    if len(names) != 1:
        fault = (
            "has several analyses" if label is None else f"has no single analysis called {label}"
        )
        raise InputError(f"{fault}; pick one with `label`: {', '.join(analyses)}")
    return names[0]
