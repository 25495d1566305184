"""Source-frame masses, without guessing a frame or assuming a distance."""

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.remnant.physics import conversions
from gwmatter.remnant.readers.posteriors.columns import Columns, Values, checked


def given_redshift(distance_mpc: float | None, redshift: float | None) -> float | None:
    require(distance_mpc is None or redshift is None, "give `distance_mpc` or `redshift`, not both")
    if distance_mpc is not None:
        require(
            0 < distance_mpc <= conversions.FARTHEST_MPC,
            f"`distance_mpc` must lie between 0 and {conversions.FARTHEST_MPC:g}",
        )
        return float(conversions.distance_to_redshift(np.array(distance_mpc)))
    require(redshift is None or 0 <= redshift <= 20, "`redshift` must lie between 0 and 20")
    return redshift


def source_masses(columns: Columns, frame: str | None, given: float | None) -> np.ndarray:
    """(star, sample) masses. ``frame`` and the ``given`` redshift are the user's, and what was
    assumed is added to the notes."""
    require(frame in (None, "source", "detector"), "`frame` is source or detector")
    values, notes = columns.values, columns.notes
    masses = {name: _components(values, f"_{name}") for name in ("source", "detector")}
    if masses["source"] is not None and given is None:
        require(
            frame != "detector"
            or masses["detector"] is not None
            or _components(values, "") is not None,
            "names its masses as source-frame; drop `frame=detector`",
        )
        notes.append("The masses are the file's own, in the source frame.")
        return masses["source"]

    own, unnamed = _own_redshift(values), _components(values, "")
    if unnamed is not None:
        # Samplers record a distance because their masses are in the detector frame.
        has_distance = own is not None or given is not None
        frame = frame or ("detector" if has_distance else columns.frame)
        require(
            frame,
            columns.question("distance")
            or f"does not say which frame its masses are in{_why_no_distance(columns)}; pass "
            "`frame=source`, or `frame=detector` with `distance_mpc`",
        )
        if masses[str(frame)] is None:
            masses[str(frame)] = unnamed
    source, detector = masses["source"], masses["detector"]
    if detector is None and source is not None and given is not None and own is not None:
        detector = source * (1 + own)
    if detector is None:
        if source is None:
            raise InputError(
                "has no pair of masses, nor one mass with a mass ratio; name them with "
                "`columns={'mass_1': 'THEIRS', 'mass_2': 'THEIRS'}`"
            )
        unused = "" if given is None else ", so the distance that was given changes nothing"
        notes.append(f"The masses are in the source frame{unused}.")
        return source
    require(
        frame != "source" or source is not None,
        "names its masses as detector-frame; drop `frame=source`",
    )
    if given is not None:
        instead = " in place of the file's" if own is not None else ""
        notes.append(
            "The masses are taken as detector-frame, and converted at redshift "
            f"{given:.4f}{instead}."
        )
        return detector / (1 + given)
    if own is None:
        question = columns.question("distance")
        raise InputError(
            f"{'is a mock event that ' * columns.mock}has detector-frame masses and no distance"
            f"{_why_no_distance(columns)}; give `distance_mpc` or `redshift`"
            + (question and f". Also, {question}")
        )
    notes.append(
        "The masses are taken as detector-frame, and converted with each sample's distance "
        "under Planck15."
    )
    return detector / (1 + own)


def detector_masses(values: Values, source: np.ndarray) -> np.ndarray | None:
    """(star, sample) masses as the detectors saw them, where the file gives the means."""
    if (own := _own_redshift(values)) is not None:
        return source * (1 + own)
    named = _components(values, "_detector")
    return _components(values, "") if named is None else named


def _why_no_distance(columns: Columns) -> str:
    return columns.placeholder_distance and f" ({columns.placeholder_distance})"


def _own_redshift(values: Values) -> np.ndarray | None:
    # RIFT and others write zeros for what they did not sample.
    if "redshift" in values and values["redshift"].any():
        return checked(values, "redshift", 0, 20)
    if "log_distance" in values:
        values = {"luminosity_distance": np.exp(checked(values, "log_distance", -7, 13))} | values
    if "luminosity_distance" in values and values["luminosity_distance"].any():
        return conversions.distance_to_redshift(
            checked(values, "luminosity_distance", 1e-3, conversions.FARTHEST_MPC)
        )
    return None


def _components(values: Values, suffix: str) -> np.ndarray | None:
    """(star, sample) masses from the columns with that suffix, in the file's order of stars."""
    masses = {
        name: checked(values, name + suffix, 0.01, 1e4)
        for name in ("mass_1", "mass_2", "chirp_mass", "total_mass")
        if name + suffix in values
    }
    if "mass_1" in masses and "mass_2" in masses:
        return np.array([masses["mass_1"], masses["mass_2"]])
    if masses and "mass_ratio" in values:
        ratio = checked(values, "mass_ratio", 1e-3, 1e3)
        # Either convention keeps the heavier star first.
        ratio = np.minimum(ratio, 1 / ratio)
    elif masses and "symmetric_mass_ratio" in values:
        ratio = conversions.symmetric_mass_ratio_to_mass_ratio(
            checked(values, "symmetric_mass_ratio", 1e-3, 0.2501)
        )
    else:
        return None
    if "chirp_mass" in masses:
        total = conversions.chirp_mass_to_total_mass(masses["chirp_mass"], ratio)
    elif "total_mass" in masses:
        total = masses["total_mass"]
    else:
        total = (
            masses["mass_1"] * (1 + ratio)
            if "mass_1" in masses
            else masses["mass_2"] * (1 + 1 / ratio)
        )
    return np.array(conversions.total_mass_to_components(total, ratio))
