"""Low-latency products, which measure only the chirp mass: a template's other values are noise."""

from dataclasses import replace

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.remnant.physics.conversions import components_to_chirp_mass
from gwmatter.remnant.readers.posteriors.columns import Columns, Event
from gwmatter.remnant.readers.posteriors.nodes import Node, child, floats, settings

ALERT_REMEDY = "give the event's mchirp_source.json or posterior samples, or `chirp_mass`"
_POINTS = 2000


def read_alert(content: Node, kind: str = "alert") -> Columns | None:
    """A public alert, its histogram alone or a GraceDB event; None for anything else."""
    if child(content, "bin_edges") is not None:
        return _from_histogram(content, mock=False)
    if (event := _find_event(content)) is not None:
        name = str(event.get("graceid", ""))
        inspirals = [
            *settings(event, "extra_attributes", "CoincInspiral"),
            *settings(event, "extra_attributes", "SingleInspiral"),
        ]
        masses = list(filter(None, map(template_chirp_mass, inspirals)))
        require(masses, f"event {name} has no chirp mass; it is no inspiral")
        return replace(from_search(masses[0], _is_mock(name, event)), event=_event(name, None))
    if child(content, "alert_type") is None:
        return None
    name, event = str(content.get("superevent_id", "")), content.get("event")
    mock = _is_mock(name, event)
    about = f"{'mock ' * mock}{kind} {name}".strip()
    require(
        str(content["alert_type"]).upper() != "RETRACTION",
        f"{about} is a retraction; there is no event",
    )
    require(child(event, "group") != "Burst", f"{about} is a burst, with no inspiral and no masses")
    if not child(event, "mchirp_source", "probabilities"):
        raise InputError(f"{about} has no masses; {ALERT_REMEDY}")
    described = _event(name, event.get("classification"))
    return replace(_from_histogram(event["mchirp_source"], mock), event=described)


def template_chirp_mass(row: Node) -> float | None:
    """From a search's row, where a value that was not filled in is absent, empty or zero."""
    values = floats([child(row, name) or 0 for name in ("mchirp", "mass1", "mass2")], "mchirp")
    require(values.ndim == 1, "mchirp is not a single number; give one event at a time")
    chirp_mass, mass_1, mass_2 = values
    if not chirp_mass and min(mass_1, mass_2) > 0:
        chirp_mass = components_to_chirp_mass(mass_1, mass_2)
    return float(chirp_mass) or None


def from_search(chirp_mass: float, mock: bool) -> Columns:
    return Columns(
        {"chirp_mass_detector": np.array([chirp_mass])},
        notes=["Only the search's chirp mass is used, not its template's other values."],
        chirp_mass_only=True,
        mock=mock,
    )


def _event(name: str, classification: Node) -> Event | None:
    def plain(text: str) -> str:
        return "".join(filter(str.isprintable, text))[:40]

    fault = "its classification needs a probability from 0 to 1 for each kind of source"
    require(isinstance(classification, dict | None), fault)
    chances = {plain(kind): chance for kind, chance in (classification or {}).items()}
    require(all(isinstance(p, int | float) and 0 <= p <= 1 for p in chances.values()), fault)
    return Event(name=plain(name), classification=chances) if name or chances else None


def _is_mock(name: str, event: Node) -> bool:
    """GraceDB starts the names of mock events with M, and of tests with T."""
    tags = child(event, "search"), child(event, "group")
    return name.startswith(("M", "T")) or "MDC" in tags or "Test" in tags


def _find_event(content: Node, depth: int = 4) -> Node:
    if not isinstance(content, dict) or not depth:
        return None
    if "extra_attributes" in content:
        return content
    keys = ("data", "object", "preferred_event_data")
    return next(filter(None, (_find_event(content.get(key), depth - 1) for key in keys)), None)


def _from_histogram(histogram: Node, mock: bool) -> Columns:
    edges, chances = (floats(child(histogram, key), key) for key in ("bin_edges", "probabilities"))
    require(
        chances.ndim == 1
        and edges.shape == (len(chances) + 1,)
        and (np.diff(edges) > 0).all()
        and (chances >= 0).all()
        and 0 < chances.sum() < np.inf,
        "its chirp-mass histogram needs rising bin edges and a probability for each bin",
    )
    levels = (np.arange(_POINTS) + 0.5) / _POINTS
    masses = np.interp(levels, np.append(0, np.cumsum(chances)) / chances.sum(), edges)
    return Columns(
        {"chirp_mass_source": masses},
        notes=["The source-frame chirp mass is spread evenly within each of the alert's bins."],
        chirp_mass_only=True,
        mock=mock,
    )
