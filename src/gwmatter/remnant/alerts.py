"""Low-latency products, which measure only the chirp mass: a template's other values are noise."""

import csv
import re
from typing import Any

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.remnant.columns import Columns

MOCK = "This is a mock or test event, not a real merger."
_POINTS = 2000


def read_alert(content: dict[str, Any]) -> Columns | None:
    """A public alert, its histogram alone or a GraceDB event; None for any other JSON."""
    if "bin_edges" in content:
        return _from_histogram(content, [])
    event = _find_event(content)
    if event is not None:
        name, found = str(event.get("graceid", "")), event["extra_attributes"]
        inspiral = found.get("CoincInspiral") or (found.get("SingleInspiral") or [{}])[0]
        require(inspiral.get("mchirp"), f"event {name} has no chirp mass; it is no inspiral")
        is_mock = name[:1] in ("M", "T") or "MDC" in (event.get("search"), event.get("group"))
        return _from_search(inspiral["mchirp"], is_mock)
    if "alert_type" not in content:
        return None
    name, event = str(content.get("superevent_id", "")), content.get("event") or {}
    is_mock = name[:1] in ("M", "T") or event.get("search") == "MDC"
    about = f"{'mock ' * is_mock}alert {name}"
    require(
        str(content["alert_type"]).upper() != "RETRACTION",
        f"{about} is a retraction; there is no event",
    )
    require(event.get("group") != "Burst", f"{about} is a burst, with no inspiral and no masses")
    histogram = event.get("mchirp_source") or {}
    require(
        histogram.get("probabilities"),
        f"{about} carries no masses; use its mchirp_source.json, or give --chirp-mass",
    )
    return _from_histogram(histogram, [MOCK] * is_mock)


def read_coinc(content: bytes) -> Columns:
    from xml.etree import ElementTree

    def bare(element: Any) -> str:
        return element.get("Name", "").removesuffix(":table").rpartition(":")[2]

    tables = {bare(table): table for table in ElementTree.fromstring(content).iter("Table")}
    for name in ("coinc_inspiral", "sngl_inspiral"):
        if name in tables:
            header = [bare(column) for column in tables[name].iter("Column")]
            lines = (tables[name].findtext("Stream") or "").strip().splitlines()
            masses = [
                float(row[header.index("mchirp")]) for row in csv.reader(map(str.strip, lines))
            ]
            if masses:
                require(
                    np.ptp(masses) < 0.01 * masses[0], "holds several events; give one at a time"
                )
                return _from_search(
                    masses[0], bool(re.search(rb'"MDC"|=\w*(INJECTIONS|FAKE)|-MDC', content))
                )
    raise InputError("is XML with no inspiral event; give a coinc.xml")


def _find_event(content: Any) -> dict[str, Any] | None:
    if not isinstance(content, dict):
        return None
    if "extra_attributes" in content:
        return content
    inner = (_find_event(content.get(key)) for key in ("data", "object", "preferred_event_data"))
    return next(filter(None, inner), None)


def _from_search(chirp_mass: float, is_mock: bool) -> Columns:
    notes = [MOCK] * is_mock + [
        "Only the search's chirp mass is used, not its template's other values."
    ]
    return Columns(
        {"chirp_mass_detector": np.array([float(chirp_mass)])}, notes, chirp_mass_only=True
    )


def _from_histogram(histogram: dict[str, Any], notes: list[str]) -> Columns:
    edges, shares = (
        np.array(histogram["bin_edges"], float),
        np.array(histogram["probabilities"], float),
    )
    require(
        len(edges) == len(shares) + 1
        and (np.diff(edges) > 0).all()
        and shares.min() >= 0 < shares.sum(),
        "its chirp-mass histogram needs rising bin edges and a probability for each bin",
    )
    levels = (np.arange(_POINTS) + 0.5) / _POINTS
    masses = np.interp(levels, np.append(0, np.cumsum(shares)) / shares.sum(), edges)
    notes = [
        *notes,
        "The source-frame chirp mass is spread evenly within each of the alert's bins.",
    ]
    return Columns({"chirp_mass_source": masses}, notes, chirp_mass_only=True)
