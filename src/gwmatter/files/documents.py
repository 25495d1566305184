"""JSON and Avro, refused before they are parsed if the objects would fill the memory."""

import json
from itertools import islice
from pathlib import Path

from gwmatter.errors import parsing, require
from gwmatter.files.formats import Format

# Room for half a million samples of a hundred parameters each.
MAX_JSON_BYTES = 2**30
MAX_JSON_VALUES = 50_000_000
# An alert with its sky map takes about 1 MB.
_MAX_AVRO_BYTES = 2**26


def read_json(path: Path) -> object:
    require(path.stat().st_size <= MAX_JSON_BYTES, "is more than 1 GiB of JSON; thin it")
    content = path.read_bytes()
    values = sum(content.count(mark) for mark in (b",", b"[", b"{"))
    require(values <= MAX_JSON_VALUES, "holds more than 50 million values; thin it")
    with parsing(Format.JSON):
        return json.loads(content)


def read_avro(path: Path) -> object:
    """The one record of a container, which is how SCiMMA sends a public alert."""
    import fastavro

    require(path.stat().st_size <= _MAX_AVRO_BYTES, "is Avro of over 64 MiB; give a single alert")
    with path.open("rb") as file, parsing(f"{Format.AVRO}, so it has no masses to give"):
        records = list(islice(fastavro.reader(file), 2))
    require(len(records) == 1, "is Avro with several records or none; give a single alert")
    return records[0]
