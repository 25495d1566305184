import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gwmatter.errors import InputError
from gwmatter.files import tables
from gwmatter.files.export import write_csv
from gwmatter.files.tables import name_lookup, read_numbers, read_table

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
        file.truncate(tables.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        read_numbers(Path("huge"))


def test_exported_text_is_no_formula():
    written = io.StringIO()
    write_csv(pd.DataFrame({"name": ["=1+1", "-0.5", "plain"], "x": [-1, 2, 3]}), written)
    assert written.getvalue().split() == ["name,x", "'=1+1,-1", "-0.5,2", "plain,3"]
