"""The formats of samples and alerts: whole, damaged and oversized."""

import gzip
import io
import json
import lzma
import resource
import struct
import subprocess
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import COMMAND, gwmatter, posterior

from gwmatter.errors import InputError
from gwmatter.remnant import predict

SOURCE = posterior(40)
RECORDS = SOURCE.to_records(index=False)
BILLION = 10**9


def write_each_format():
    SOURCE.to_csv("table.csv.gz")
    SOURCE.to_csv("table.csv.zip")
    SOURCE.to_feather("table.feather")
    SOURCE.to_parquet("table.parquet")
    for orient in ("columns", "records", "split"):
        SOURCE.to_json(f"{orient}.json", orient=orient)
    np.save("records.npy", RECORDS)
    np.savez_compressed("nested.npz", posterior=RECORDS, settings=np.array({}))
    with h5py.File("rows.h5", "w") as file:
        file["run/parameter_names"], file["run/samples"] = list(SOURCE), SOURCE.to_numpy()
    Path("rows.h5.xz").write_bytes(lzma.compress(Path("rows.h5").read_bytes()))
    return sorted(Path().iterdir())


def avro(alert_type, name, histogram=None, codec=b"null"):
    """An alert, encoded as Avro's specification says."""

    def long(number):
        number <<= 1
        groups = [number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7)]
        return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])

    def sized(content):
        return long(len(content)) + content

    def record(name, **fields):
        fields = [{"name": key, "type": kind} for key, kind in fields.items()]
        return {"type": "record", "name": name, "fields": fields}

    kinds, doubles = ["UPDATE", "RETRACTION"], {"type": "array", "items": "double"}
    bins = record("Bins", bin_edges=doubles, probabilities=doubles)
    schema = record(
        "igwn.alerts.Alert",
        alert_type={"type": "enum", "name": "AlertType", "symbols": kinds},
        superevent_id="string",
        event=["null", record("EventInfo", mchirp_source=bins)],
    )
    body = long(kinds.index(alert_type)) + sized(name.encode()) + long(histogram is not None)
    for column in histogram or ():
        body += long(len(column)) + struct.pack(f"<{len(column)}d", *column) + long(0)
    body = zlib.compress(body, wbits=-15) if codec == b"deflate" else body
    header = b"".join(
        map(sized, [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", codec])
    )
    return b"Obj\x01" + long(2) + header + long(0) + bytes(16) + long(1) + sized(body) + bytes(16)


def voevent(**stated):
    params = "".join(f'<Param name="{name}" value="{value}"/>' for name, value in stated.items())
    root = '<voe:VOEvent xmlns:voe="http://www.ivoa.net/xml/VOEvent/v2.0">'
    return f'<?xml version="1.0"?>{root}<What>{params}</What></voe:VOEvent>'.encode()


def ligo_lw(table, names, rows):
    columns = "".join(f'<Column Name="{table}:{name}"/>' for name in names.split())
    stream = f'<Stream Delimiter=",">\n{rows}\n</Stream>'
    return f'<LIGO_LW><Table Name="{table}:table">{columns}{stream}</Table></LIGO_LW>'.encode()


def test_every_format_reads_alike_whatever_its_name():
    expected = predict(SOURCE).inputs
    for path in write_each_format():
        assert predict(path.rename("samples.dat")).inputs == pytest.approx(expected), path


def test_damage_is_refused_in_one_line_and_never_crashes():
    rng = np.random.default_rng(0)
    Path("alert.avro").write_bytes(avro("UPDATE", "S1", ([1.1, 1.2], [1.0])))
    for path in write_each_format():
        whole = path.read_bytes()
        for share in (0.1, 0.5, 0.95):
            path.write_bytes(whole[: int(share * len(whole))])
            with pytest.raises(InputError, match=f"^{path}: [^\n]*$"):
                predict(path)
        for place in rng.integers(8, len(whole), 3):
            path.write_bytes(whole[:place] + b"\xff" * 8 + whole[place + 8 :])
            with suppress(InputError):
                assert sum(predict(path).probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([[1.4, 1.3]], "no column names"),
        ([], "no posterior samples"),
        ({"m1_source": ["heavy"], "m2_source": [1.3]}, "m1_source holds something other"),
        ({"m1_source": [[1.4], [1.4, 1.5]], "m2_source": [1.3]}, "cannot be read"),
        ({"m1_source": [[1.4, 1.4]], "m2_source": [[1.3, 1.3]]}, "raw chains"),
        ({"m1_source": [], "m2_source": []}, "no samples"),
        ({"parameter_names": ["m1", "m2"], "samples": [[1.4]]}, "each have a value"),
        ({"prior": {"m1_source": [1.4], "m2_source": [1.3]}}, "no posterior samples"),
        ({"bin_edges": [1, 2]}, "a probability for each bin"),
        ({"bin_edges": "wide", "probabilities": [1]}, "other than numbers"),
        ({"alert_type": "UPDATE", "event": "soon"}, "no masses"),
        ({"extra_attributes": {"CoincInspiral": {"mchirp": "heavy"}}}, "other than numbers"),
        ({"extra_attributes": None}, "no chirp mass"),
    ],
)
def test_odd_json_is_refused_for_its_cause(content, cause):
    Path("odd.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        predict("odd.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (voevent(GraceID="S1", AlertType="Retraction"), "VOEvent alert S1 is a retraction"),
        (voevent(GraceID="MS1", AlertType="Initial"), "mock VOEvent alert MS1 has no masses"),
        (avro("RETRACTION", "S1"), "Avro alert S1 is a retraction"),
        (avro("UPDATE", "S1"), "Avro alert S1 has no masses"),
        (gzip.compress(b"SIMPLE  =  T".ljust(2880), mtime=0), "FITS.*sky map.*no masses"),
        (ligo_lw("sim_inspiral", "mass1 mass2", "1.4,1.3"), "injections"),
        (ligo_lw("sngl_inspiral", "mass1 mass2", "1.4"), "does not match"),
        (ligo_lw("sngl_inspiral", "mchirp", "1.2,\n1.4"), "several events"),
        (b"\x80\x04N.", "is a Python pickle"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_no_masses_is_told_for_what_it_is(content, cause):
    Path("file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        predict("file")


@pytest.mark.parametrize("codec", [b"null", b"deflate"])
def test_an_avro_alert_gives_its_histogram(codec):
    Path("alert").write_bytes(avro("UPDATE", "S1", ([1.0, 1.1, 1.4, 1.5], [0.75, 0, 0.25]), codec))
    verdict = predict("alert")
    assert verdict.probabilities["prompt"] == pytest.approx(0.25, abs=0.02) and not verdict.mock


def test_a_search_with_no_chirp_mass_gives_it_through_its_template():
    rows = '"H1",1.45,1.31,\n"L1",1.45,1.31'
    Path("coinc.xml").write_bytes(ligo_lw("sngl_inspiral", "ifo mass1 mass2", rows))
    event = {"extra_attributes": {"SingleInspiral": [{"mass1": 1.45, "mass2": 1.31}]}}
    Path("event.json").write_text(json.dumps(event))
    for path in ("coinc.xml", "event.json"):
        assert predict(path, redshift=0).inputs == pytest.approx(
            predict(chirp_mass=1.1995).inputs, abs=2e-4
        )


def test_an_event_is_a_mock_by_its_data_and_not_by_a_word():
    Path("alert").write_bytes(avro("UPDATE", "MS1", ([1.1, 1.2], [1.0])))
    assert predict("alert").mock
    assert "(MOCK EVENT)" in gwmatter("remnant", "alert").stdout.splitlines()[0]
    Path("real.json").write_text('{"hammock": {"samples": {"m1": [1.4], "m2": [1.3]}}}')
    with pytest.raises(InputError, match=r"real\.json: has detector-frame masses"):
        predict("real.json")


def test_sizes_are_checked_before_memory_is_taken():
    Path("small.json.gz").write_bytes(gzip.compress(json.dumps(SOURCE.to_dict("list")).encode()))
    with h5py.File("plain.h5", "w") as file:
        for name in SOURCE:
            file.create_dataset(f"samples/{name}", (BILLION,), float, chunks=True)
    with h5py.File("compound.h5", "w") as file:
        file.create_dataset("posterior", (BILLION,), RECORDS.dtype, chunks=True)
    with h5py.File("rows.h5", "w") as file:
        file["parameter_names"] = list(SOURCE)
        file.create_dataset("samples", (BILLION, SOURCE.shape[1]), float, chunks=True)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": RECORDS.dtype.descr, "fortran_order": False, "shape": (BILLION,)}
    )
    Path("records.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile("arrays.npz", "w") as archive:
        archive.writestr("posterior.npy", header.getvalue())
    done = subprocess.run(
        [*COMMAND, "remnant", "--json", *Path().iterdir()],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 * BILLION, 4 * BILLION)),
    )
    assert json.loads(done.stdout)["samples"] == len(SOURCE)
    assert ["more than 20,000,000 samples" in line for line in done.stderr.splitlines()] == [
        True
    ] * 5
