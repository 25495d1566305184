"""From a file of any format, or a table in memory, to its columns."""

from pathlib import Path
from zipfile import ZipFile

from gwmatter.errors import InputError, parsing, require
from gwmatter.files.documents import read_avro, read_json
from gwmatter.files.formats import Format, check_size, unpacked, unsupported
from gwmatter.files.tables import pick_columns, read_number_columns, read_table
from gwmatter.remnant.readers.posteriors.alerts import ALERT_REMEDY, read_alert
from gwmatter.remnant.readers.posteriors.analyses import Analysis, choose_analysis
from gwmatter.remnant.readers.posteriors.array_files import Archive, read_array, read_arrow
from gwmatter.remnant.readers.posteriors.columns import MAX_SAMPLES, Columns
from gwmatter.remnant.readers.posteriors.names import Naming
from gwmatter.remnant.readers.posteriors.nodes import Node, names_in, numbers
from gwmatter.remnant.readers.posteriors.producers import apply_conventions
from gwmatter.remnant.readers.posteriors.xml_alerts import read_xml

_NO_HEADER = "add one, or pass `columns={'NAME': 'THEIRS'}`"
_KEPT = (None, "weight", "log_weight", "luminosity_distance", "redshift", "geocent_time")
_WANTED = "posterior samples as HDF5, JSON, UTF-8 text, NumPy, Feather or Parquet, or an alert"


def read_columns(
    source: Path, label: str | None, naming: Naming, most_rows: int = MAX_SAMPLES
) -> Columns:
    with unpacked(source) as (path, kind):
        if kind is Format.HDF5:
            import h5py

            with parsing(kind):
                root = h5py.File(path)
            with root:
                return _from_tree(root, label, naming)
        check_size(path)
        if kind is Format.JSON:
            return _from_json(path, label, naming)
        if kind is Format.NPZ:
            with ZipFile(path) as archive:
                return _from_tree(Archive(archive), label, naming)
        columns = _from_single(path, kind, naming, most_rows)
        require(label is None, "holds one analysis, so `label` has nothing to pick")
        return columns


def read_others(source: Path, naming: Naming, most_rows: int) -> dict[str, list[str]]:
    """The columns of a text table that describe no binary, such as its rows' names or weights."""
    with unpacked(source) as (path, kind):
        if kind is not Format.TEXT:
            return {}
        header = {cell.strip() for cell in read_table(path, naming, most_rows).header} - {""}
        table = read_table(path, lambda cell: cell.strip() if cell.strip() in header else None)
    return {name: table.text(name) for name in table.cells if naming(name) in _KEPT}


def from_mapping(table: Node, naming: Naming) -> Columns:
    """From a DataFrame, a structured array, or any mapping of names to arrays."""
    return _from_analysis(Analysis(table), naming)


def _from_single(path: Path, kind: Format, naming: Naming, most_rows: int) -> Columns:
    """The formats that hold one table or one alert."""
    match kind:
        case Format.TEXT:
            values, header = read_number_columns(path, naming, most_rows, _NO_HEADER)
            columns = Columns(values, naming.untouched(header))
            apply_conventions(columns, Analysis())
            return columns
        case Format.NPY:
            with path.open("rb") as file:
                array = read_array(file)
            require(names_in(array), f"is {kind} with no column names; save a record array")
            return from_mapping(array, naming)
        case Format.FEATHER | Format.PARQUET:
            return from_mapping(read_arrow(path, kind, naming), naming)
        case Format.XML:
            return read_xml(path)
        case Format.AVRO if alert := read_alert(read_avro(path), "Avro alert"):
            return alert
        case Format.FITS:
            raise InputError(
                f"is {kind}, such as a sky map, and has no masses to read; {ALERT_REMEDY}"
            )
    raise unsupported(kind, _WANTED)


def _from_json(path: Path, label: str | None, naming: Naming) -> Columns:
    tree = read_json(path)
    if isinstance(tree, list):
        require(
            all(isinstance(row, dict) for row in tree),
            "is a JSON list with no column names; give an object for each sample",
        )
        names = dict.fromkeys(name for row in tree for name in row)
        tree = {name: [row.get(name) for row in tree] if naming(name) else None for name in names}
    return read_alert(tree) or _from_tree(tree, label, naming)


def _from_tree(root: Node, label: str | None, naming: Naming) -> Columns:
    analysis, notes = choose_analysis(root, label, naming)
    columns = _from_analysis(analysis, naming)
    columns.notes[:0] = notes
    return columns


def _from_analysis(analysis: Analysis, naming: Naming) -> Columns:
    names = names_in(analysis.table)
    header, picked = naming.untouched(names), pick_columns(names, naming)
    values = {name: numbers(analysis.table, names[position]) for name, position in picked.items()}
    columns = Columns(values, header)
    apply_conventions(columns, analysis)
    return columns
