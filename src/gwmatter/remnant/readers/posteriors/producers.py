"""Each producer's conventions: frame, placeholders, tidal prior and weights.

Their spellings are in names.py, and for these there is no more to know:

- cogwheel, dingo and jim write detector-frame masses beside a distance, and their weights are
  linear. cogwheel draws each star's deformability uniformly.
- bajes writes equally weighted draws, with the heavier mass on top in ``q``.
- NMMA writes bilby's files, and its ``EOS`` column shows the prior.
"""

import json
import re

import numpy as np

from gwmatter.errors import parsing
from gwmatter.files.tables import simplify
from gwmatter.remnant.readers.posteriors.analyses import Analysis
from gwmatter.remnant.readers.posteriors.bilby_priors import set_tidal_prior
from gwmatter.remnant.readers.posteriors.columns import Columns
from gwmatter.remnant.readers.posteriors.names import column_name, is_eos_parameter, is_mass
from gwmatter.remnant.readers.posteriors.nodes import (
    Node,
    attributes,
    child,
    names_in,
    numbers,
    setting,
    settings,
)

_DISTANCES = ("luminosity_distance", "log_distance", "redshift")
_MARGINALISED = "the fixed one is a placeholder for a marginalised distance"


def apply_conventions(columns: Columns, analysis: Analysis) -> None:
    """Each producer knows its own files, which may have passed through another's hands."""
    if analysis.in_package_layout:
        columns.frame = "detector"
    for producer in (_lalinference, _pycbc, _rift, _bilby, _pesummary):
        producer(columns, analysis)
    if any(map(is_eos_parameter, columns.header)):
        columns.tidal_prior = "eos"
    # Converters write zeros for deformabilities that were not sampled.
    if not columns.values.get("lambda_tilde", np.ones(1)).any():
        del columns.values["lambda_tilde"]
    # The default of RIFT's and PyCBC's waveforms, which outlives a change of format.
    if _fixed_distance(columns) == 1:
        _drop_distance(columns, "1 Mpc is a placeholder")


def _lalinference(columns: Columns, analysis: Analysis) -> None:
    names, values = set(map(simplify, columns.header)), columns.values
    # Only a run with --tidalT writes this name without lambda1. Its prior is flat in it, with
    # no bound on either star. Post-processing calls the derived quantity lam_tilde.
    if "lambdat" in names and "lambda_1" not in values:
        columns.tidal_prior = "flat"
    # Early versions wrote the symmetric mass ratio under this name.
    if "massratio" in columns.header and (values.get("mass_ratio", np.ones(1)) <= 0.25).all():
        values["symmetric_mass_ratio"] = values.pop("mass_ratio")
    if "lalinference" not in analysis.path and not {"logl", "logprior"} <= names:
        return
    columns.frame = "detector"
    _add_fixed(columns, attributes(analysis.table))
    # With no tilts the run had aligned spins, and keeps them, signed, as the magnitudes.
    if not any("tilt" in name or "theta1" in name or "thetaspin" in name for name in names):
        for star in "12":
            if f"a_{star}" in values:
                values.setdefault(f"spin_{star}z", values[f"a_{star}"])


def _pycbc(columns: Columns, analysis: Analysis) -> None:
    stated = attributes(analysis.root)
    if "logwt" in columns.header and _is_resampled(columns, analysis):
        del columns.values["log_weight"]
        columns.notes.append("The samples were already drawn by their logwt, which is not used.")
    if analysis.path != ("samples",):
        return
    _add_fixed(columns, stated)
    # A model that marginalises over distance records the middle of the prior as a fixed one.
    # Only the pickled configuration tells, and its text can be searched without unpickling.
    versions = names_in(child(analysis.root, "config_file"))
    if versions:
        text = "".join(map(str, settings(analysis.root, "config_file", versions[-1])))
        marginalised = re.search(r"(?i)marginalize_distance *= *(y|t|on|1)", text)
    else:
        model = str(setting(stated, "model"))
        marginalised = re.match("relative|single_template|marginalized_(time|pol)", model)
    if marginalised and _fixed_distance(columns):
        _drop_distance(columns, "the fixed one may be a placeholder for a marginalised distance")


def _is_resampled(columns: Columns, analysis: Analysis) -> bool:
    """pycbc_inference_extract_samples draws by logwt, shuffles, and keeps the column."""
    kind = setting(attributes(analysis.root), "filetype")
    if "log_weight" not in columns.values or kind not in (None, "posterior_file"):
        return False
    if kind is None:
        # A nested run never visits a point twice.
        points = {len(np.unique(v)) for name, v in columns.values.items() if is_mass(name)}
        weights = columns.values["log_weight"]
        return len(np.unique(weights)) <= max(points, default=0) < 0.9 * len(weights)
    # With --raw-samples it draws nothing, and leaves them in order of likelihood.
    if "loglikelihood" not in columns.header:
        return True
    steps = np.diff(numbers(analysis.table, "loglikelihood"))
    return not ((steps >= 0).all() and steps.any())


def _rift(columns: Columns, _: Analysis) -> None:
    if not {"lnL", "p", "ps"} <= set(columns.header):
        return
    columns.frame = "detector"
    # The fits of intrinsic parameters leave the distance at a waveform's default, and with
    # --export-cosmology derive a redshift and source masses from that.
    if distance := _fixed_distance(columns):
        _drop_distance(columns, f"RIFT's {distance:g} Mpc is a placeholder")
    # Its final samples are fair draws that keep lnL, p and ps; --export-weights marks raw ones.
    if "weight" not in columns.values:
        columns.notes.append("RIFT's samples are taken as fair draws, not weighted by lnL.")


def _bilby(columns: Columns, analysis: Analysis) -> None:
    if analysis.path[:1] != ("posterior",):
        return
    priors = setting(analysis.root, "priors")
    if isinstance(priors, str) and priors.startswith("{"):
        with parsing("bilby's priors"):
            priors = json.loads(priors)
    set_tidal_prior(columns, priors, settings(analysis.root, "search_parameter_keys"))
    _check_marginalised(columns, child(analysis.root, "meta_data"))


def _pesummary(columns: Columns, analysis: Analysis) -> None:
    if analysis.path[-1:] != ("posterior_samples",):
        return
    group = child(analysis.root, *analysis.path[:-1])
    set_tidal_prior(columns, child(group, "priors", "analytic"))
    _check_marginalised(columns, child(group, "meta_data", "other"))
    lalinference = set(map(simplify, names_in(child(group, "config_file", "engine"))))
    if "tidalt" in lalinference:
        columns.tidal_prior = "flat"
    # For a run that marginalised over distance and kept none, it writes 100 Mpc.
    if "margdist" in lalinference and _fixed_distance(columns):
        _drop_distance(columns, _MARGINALISED)


def _check_marginalised(columns: Columns, meta_data: Node) -> None:
    """bilby fixes a marginalised distance at its prior's median, unless it is drawn afterwards."""
    marginalised = str(setting(meta_data, "likelihood", "distance_marginalization"))
    if marginalised in ("True", "1") and _fixed_distance(columns):
        _drop_distance(columns, _MARGINALISED)


def _add_fixed(columns: Columns, stated: Node) -> None:
    """PyCBC and LALInference record the parameters that were held fixed as attributes."""
    has_distance = any(name in columns.values for name in _DISTANCES)
    for written in names_in(stated):
        name = column_name(written)
        if name and "weight" not in name and not (has_distance and name in _DISTANCES):
            value = setting(stated, written)
            if isinstance(value, int | float):
                columns.values.setdefault(name, np.array([value], float))


def _fixed_distance(columns: Columns) -> float | None:
    """In Mpc, if every sample has the same."""
    distance = columns.values.get("luminosity_distance", np.empty(0))
    if len(distance) and np.allclose(distance, distance[0], rtol=1e-6):
        return round(float(distance[0]), 4)
    return None


def _drop_distance(columns: Columns, reason: str) -> None:
    """With it go the source-frame masses, where they can only have been derived from it."""
    masses = [name for name in columns.values if is_mass(name)]
    derived = [name for name in masses if name.endswith("_source")]
    for name in (*_DISTANCES, *(derived if derived != masses else ())):
        columns.values.pop(name, None)
    columns.placeholder_distance = reason
