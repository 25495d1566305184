"""A search's coinc.xml, and the VOEvent form of a public alert."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from gwmatter.errors import InputError, parsing, require
from gwmatter.files.formats import Format
from gwmatter.remnant.readers.posteriors.alerts import (
    ALERT_REMEDY,
    from_search,
    read_alert,
    template_chirp_mass,
)
from gwmatter.remnant.readers.posteriors.columns import Columns

# A coinc.xml with its spectra and SNR series takes a few MB.
_MAX_BYTES = 256 * 2**20


def read_xml(path: Path) -> Columns:
    require(path.stat().st_size <= _MAX_BYTES, "is XML of over 256 MiB; give one event's coinc.xml")
    content = path.read_bytes()
    with parsing(Format.XML):
        root = ElementTree.fromstring(content.lstrip())
    if root.tag.endswith("VOEvent"):
        return _read_voevent(root)
    tables = {_name(table): table for table in root.iter("Table")}
    for name in ("coinc_inspiral", "sngl_inspiral"):
        rows = _rows(tables[name]) if name in tables else []
        if masses := list(filter(None, map(template_chirp_mass, rows))):
            require(
                np.ptp(masses) <= 0.01 * abs(masses[0]), "holds several events; give one at a time"
            )
            mock = re.search(rb'"MDC"|=\w*(INJECTIONS|FAKE)|-MDC', content)
            return from_search(masses[0], bool(mock))
    require(
        "sim_inspiral" not in tables,
        "is an XML table of injections or of RIFT's points; give posterior samples, which RIFT's "
        "convert_output_format_ile2inference writes",
    )
    raise InputError("is XML with no inspiral's masses; give a coinc.xml")


def _read_voevent(root: ElementTree.Element) -> Columns:
    stated = {param.get("name"): param.get("value") for param in root.iterfind(".//{*}Param")}
    alert = {
        "alert_type": stated.get("AlertType"),
        "superevent_id": stated.get("GraceID", ""),
        "event": {"group": stated.get("Group"), "search": stated.get("Search")},
    }
    if columns := read_alert(alert, "VOEvent alert"):
        return columns
    raise InputError(f"is a VOEvent, which has no masses; {ALERT_REMEDY}")


def _rows(table: ElementTree.Element) -> list[dict[str, str]]:
    header, stream = [_name(column) for column in table.iter("Column")], table.find("Stream")
    if stream is None:
        return []
    lines = filter(None, map(str.strip, (stream.text or "").splitlines()))
    with parsing("a LIGO_LW table"):
        rows = list(csv.reader(lines, delimiter=stream.get("Delimiter", ","), escapechar="\\"))
    # Every row but the last ends in a delimiter.
    require(
        all(len(row) >= len(header) and not any(row[len(header) :]) for row in rows),
        f"a row of {_name(table)} does not match its {len(header)} columns; mend it",
    )
    return [dict(zip(header, row, strict=False)) for row in rows]


def _name(element: ElementTree.Element) -> str:
    return element.get("Name", "").removesuffix(":table").rpartition(":")[2]
