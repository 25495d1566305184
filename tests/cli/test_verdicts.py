import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from support import GPS, QUICK_MAPS, gwmatter, json_lines, posterior, refusal

from gwmatter import pipeline, remnant, supernova
from gwmatter.errors import InputError


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gwmatter", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_quick_commands_import_little():
    posterior().to_csv("samples.csv")
    assert not imported_by("--help") & {"numpy", "hydra", "mlflow"}
    assert not imported_by("remnant", "samples.csv") & {
        "torch",
        "skops",
        "mlflow",
        "sklearn",
        "pandas",
        "scipy",
        "astropy",
    }


def test_one_bad_file_does_not_stop_the_rest_and_python_agrees():
    posterior().to_csv("good.csv")
    (row,) = json_lines("remnant", "gone.csv", "good.csv", "--plot", "out.png", status=2)
    assert row == {"file": "good.csv"} | remnant.predict(posterior()).to_dict()
    assert Image.open("out.png").width > 500
    assert not Path("mlruns").exists()


def test_the_text_leads_with_prompt_collapse_and_ends_with_advice():
    text = gwmatter("remnant", "--chirp-mass", 1.44).stdout
    assert text.startswith("Prompt collapse 99%")
    assert text.splitlines()[2].split()[-4:] == ["none", "pulsars", "current", "(used)"]
    assert "does not mean no light" in " ".join(text.split("For follow-up")[1].split())


def test_the_papers_classifier_a_on_gw170817(data, store):
    pipeline.train("model=gbdt", "dataset.classifier=a")
    (row,) = json_lines(
        "remnant",
        data / "posteriors/GW170817_GWTC-1.hdf5",
        "--model",
        "models:/remnant-a@champion",
        "--eos",
        "none",
    )
    low, high = row["intervals"]["prompt"]
    assert (
        0.25 < row["probabilities"]["prompt"] < 0.5 and low < row["probabilities"]["prompt"] < high
    )


def test_bad_options_get_one_line():
    assert "--mass-1" in refusal("remnant", "--mass-1", "heavy")
    assert "no store" in refusal(
        "remnant", "--chirp-mass", 1.2, "--model", "models:/remnant@champion"
    )
    assert "--bounce" in refusal("supernova", "strain.hdf5")
    assert "gone.hdf5" in refusal("supernova", "gone.hdf5", "--bounce", GPS)


def test_a_supernova_verdict_with_the_papers_network_agrees_with_python(store):
    from gwmatter.tracking import load_model

    pipeline.train(*QUICK_MAPS)
    (made,) = json_lines(
        "inject", "--noise", "O3", "--eos", "sfhx", "--snr", 60, "--bounce", GPS, "--out", "out"
    )
    (row,) = json_lines(
        "supernova",
        *made["files"],
        "--bounce",
        "2020-01-29T06:54:43",
        "--model",
        "models:/supernova/1",
        "--plot",
        "out.png",
    )
    expected = supernova.predict(made["files"], GPS, model=load_model("models:/supernova/1"))
    assert row == expected.to_dict() and row["detected"]
    assert Image.open("out.png").width > 500


def test_a_message_names_what_its_reader_would_type():
    table = posterior().rename(columns={"lambda_1": "tide_a", "lambda_2": "tide_b"})
    table.to_csv("samples.csv")
    assert "or --column ignore=tide_a" in refusal("remnant", "samples.csv")
    assert "give --distance-mpc or --redshift" in refusal(
        "remnant", "--chirp-mass", 1.2, "--frame", "detector"
    )
    with pytest.raises(InputError, match=re.escape("or `columns={'ignore': 'tide_a'}`")):
        remnant.predict(table)


def test_only_the_commands_know_their_flags():
    """Apart from MLflow's and git's own, in the two modules that run those."""
    root = Path(remnant.__file__).parents[1]
    texts = [
        (path.name, node.value)
        for path in root.rglob("*.py")
        if "cli" not in path.parts[len(root.parts) :]
        and path.name not in ("ui.py", "provenance.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert [pair for pair in texts if re.search(r"(?<![\w-])--[a-z]", pair[1])] == []
