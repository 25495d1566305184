import bz2
import gzip
import io
import lzma
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gwmatter.errors import InputError
from gwmatter.files import bulk, tables
from gwmatter.files.export import write_csv
from gwmatter.files.formats import MAX_BYTES
from gwmatter.files.tables import name_lookup, read_number_columns, read_numbers, read_table

LOOKUP = name_lookup({"mass": ("m",), "lambda_tilde": ()})


def read(text):
    Path("table.txt").write_bytes(text.encode())
    table = read_table(Path("table.txt"), LOOKUP)
    return {name: table.numbers(name).tolist() for name in table.cells}


@pytest.mark.parametrize(
    "text",
    [
        "mass,lambda_tilde\n1.35,1310.5\n1.4,400\n",
        "\ufeffMASS;Lambda Tilde\r\n1,35;1310,5\r\n;\r\n1,4;400\r\n",
        "Runs by mass, 2024\n\nmass\tnote\tlambda-tilde\n1.35\ta b\t1310.5\n1.4\t\t400\n",
        "# made by hand\n#  m   lambda_tilde\n  1.35  1.3105D+03\n# skipped\n1.4 400",
        '"mass (Msun)","lambda_tilde"\n"1.35","1,310.5"\n"1.4","400"\n',
        'mass;note;lambda_tilde\n1,35;"two\nlines";1\xa0310,5\n1,4;;400\n',
        ",mass,lambda_tilde,\n0,1.35,1310.5,\n1,1.4,400\n",
        "mass|lambda_tilde\r1.35|1310.5\rmass|lambda_tilde\r1.4|400\r",
    ],
)
def test_ordinary_ways_of_saving_read_alike(text):
    assert read(text) == {"mass": [1.35, 1.4], "lambda_tilde": [1310.5, 400]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mass;lambda_tilde\n1.35;1,310\n", "line 2.*decimals or thousands"),
        ("mass;lambda_tilde\n1,35;1.310\n", "line 2.*one decimal mark"),
        ("mass,lambda_tilde\n1,35,400\n", "line 2 has 3 cells"),
        ("mass,lambda_tilde\n1.35,400\n1.4\n", "line 3 has 1 cells"),
        ("mass,lambda_tilde\n1.35,big\n", "line 2: lambda_tilde is 'big'"),
        ("mass,lambda_tilde\n1.35,400\n#DIV/0!,300\n", "line 3: mass is '#DIV/0!'"),
        ("mass,Mass\n1,2\n", "two columns"),
        ("a,b\n1,2\n", "no header"),
        ('// saved\n{\n"mass": [\n1\n]}', "JSON with other text"),
        ("mass,lambda_tilde\n", "no rows"),
    ],
)
def test_doubtful_tables_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_random_tables_survive_any_separator():
    rng = np.random.default_rng(0)
    for separator in ",;\t |" * 4:
        frame = pd.DataFrame(
            rng.lognormal(0, 5, (rng.integers(1, 40), 2)), columns=["mass", "lambda_tilde"]
        )
        assert read(frame.to_csv(sep=separator, index=False)) == frame.to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "t h\n0.5 1e-22\n1.5 -2\n",
        "0.5,1e-22\n1.5,-2",
        "x\n0,5;1e-22\n1,5;-2",
        "0.5, 1e-22\n1.5, -2",
    ],
)
def test_numbers_need_no_header(text):
    Path("numbers").write_text(text)
    assert read_numbers(Path("numbers")).tolist() == [[0.5, 1e-22], [1.5, -2]]


def test_an_oversized_file_is_refused_unread():
    with Path("huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        read_numbers(Path("huge"))


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compression_is_seen_through_whatever_the_name(packer):
    Path("table").write_bytes(packer.compress(b"mass lambda_tilde\n1.35 400\n"))
    assert read_table(Path("table"), LOOKUP).numbers("mass").tolist() == [1.35]
    assert read_numbers(Path("table")).tolist() == [[1.35, 400]]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\nmass lambda_tilde\n1 2\n", "a PDF document"),
        ("mass lambda_tilde\n1 2\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(b"\x89HDF\r\n", mtime=0), "HDF5"),
    ],
)
def test_what_is_not_text_is_named(content, kind):
    Path("table.txt").write_bytes(content)
    for reader in (read_numbers, lambda path: read_table(path, LOOKUP)):
        with pytest.raises(InputError, match=f"is {kind}.*; give a table"):
            reader(Path("table.txt"))


@pytest.mark.parametrize("start", ["", "mass lambda_tilde\n1 2\n", 'mass,note\n1,"two\n'])
def test_an_endless_line_is_refused_unread(start):
    Path("table.txt").write_text(start + "1 " * 10_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"line \d is longer than"):
            read_table(Path("table.txt"), LOOKUP)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_too_many_rows_are_refused_before_any_is_read():
    Path("table.txt").write_text("mass,lambda_tilde\nragged\n" + "1,2\n" * 5000)
    with pytest.raises(InputError, match="more than 2,000 rows"):
        read_table(Path("table.txt"), LOOKUP, most_rows=2000)


def test_exported_text_is_no_formula():
    written = io.StringIO()
    write_csv(pd.DataFrame({"name": ["=1+1", "-0.5", "plain"], "x": [-1, 2, 3]}), written)
    assert written.getvalue().split() == ["name,x", "'=1+1,-1", "-0.5,2", "plain,3"]


def test_a_first_row_with_a_faulty_cell_is_no_title():
    Path("numbers").write_text("Run 3 at 1.4 kpc\n0.5 oops\n1.5 2\n")
    with pytest.raises(InputError, match="line 2: column 2 is 'oops'"):
        read_numbers(Path("numbers"))
    Path("numbers").write_text("Run 3 at 1.4 kpc\n1.5 2\n")
    assert read_numbers(Path("numbers")).tolist() == [[1.5, 2]]


def outcome(reader):
    try:
        return np.asarray(reader(Path("table.txt"))).tobytes()
    except InputError as error:
        return str(error)


def named_numbers(path):
    return list(read_number_columns(path, LOOKUP, 1000, "")[0].values())


@pytest.mark.parametrize("separator", ",;\t |")
def test_arrow_reads_as_the_careful_reader_does_or_not_at_all(separator, monkeypatch):
    rng, taken = np.random.default_rng(0), []
    oddities = ["", "#9", "nan", "inf", "1,5", "1d3", '"2"', "x", "1e400", "\u22121", " 4", "mass"]
    for trial in range(150):
        rows = [["id", "mass", "lambda_tilde"], *rng.lognormal(0, 9, (6, 3)).astype(str).tolist()]
        if trial % 3:
            rows[rng.integers(1, 7)][rng.integers(3)] = rng.choice(oddities)
        lines = [separator.join(row) + separator * (trial % 5 == 0) for row in rows]
        if trial % 2:
            lines.insert(
                rng.integers(8),
                rng.choice(["", "A title", separator * 2, lines[0], lines[1] + "7"]),
            )
        ending = rng.choice(["\n", "\r\n", "\r"])
        Path("table.txt").write_bytes(("\ufeff" * (trial % 7 == 0) + ending.join(lines)).encode())
        for reader in (named_numbers, read_numbers):
            careful = outcome(reader)
            with monkeypatch.context() as patch:
                patch.setattr(bulk, "_SMALLEST_BYTES", 0)
                assert outcome(reader) == careful, lines
                patch.setattr(tables, "_collect", None)
                with suppress(TypeError):
                    taken.append(isinstance(outcome(reader), bytes))
    assert sum(taken) > 40
