from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import gwmatter

from gwmatter import pipeline
from gwmatter.errors import InputError
from gwmatter.remnant import predict
from gwmatter.remnant.ejecta import Ejecta
from gwmatter.remnant.models import shipped_model
from gwmatter.tracking import load_model


def test_the_disc_is_trained_scored_and_registered_like_any_dataset(store):
    result = pipeline.train("dataset=ejecta", "dataset.target=disc", "model=gaussian_process")
    # A constant is off by 0.73 dex.
    assert result.metrics["rmse"] < 0.4 and 0.85 < result.metrics["coverage"] < 0.95
    binaries = pd.DataFrame({"total_mass": 2.7, "mass_ratio": 1.0, "lambda_tilde": [200.0, 900]})
    soft, stiff = 10 ** load_model("models:/ejecta-disc@champion").predict(binaries)[:, 1]
    assert soft < 0.01 and 0.05 < stiff < 0.3


def test_a_users_table_is_floored_and_loses_its_empty_rows():
    rows = "m1,m2,LambdaTilde,Mej,EOS\n1.4,1.3,400,{},SLy\n1.4,1.4,300,0,SLy4\n1.3,1.3,900,,DD2\n"
    Path("own.csv").write_text(rows.format(0.01))
    data = Ejecta(path="own.csv").load()
    assert data.targets.tolist() == [-2, -4] and len(set(data.groups)) == 1
    with pytest.raises(InputError, match="has no disc_mass column"):
        Ejecta("disc", "own.csv").load()
    Path("own.csv").write_text(rows.format(3.5))
    with pytest.raises(InputError, match=r"line 2: ejecta_mass .* in solar masses"):
        Ejecta(path="own.csv").load()


def test_one_binarys_masses_are_the_models_own_quantiles():
    verdict = predict(mass_1=1.5, mass_2=1.2, lambda_tilde=500, eos="none")
    binary = {"total_mass": [2.7], "mass_ratio": [0.8], "lambda_tilde": [500]}
    for name, masses in verdict.to_dict()["ejecta"].items():
        expected = 10 ** shipped_model(f"ejecta-{name}").predict(binary)[0]
        assert np.array(list(masses.values())) == pytest.approx(expected, rel=0.02)


def test_the_advice_follows_the_masses_and_is_withheld_from_a_doubtful_verdict():
    def last_words(*options):
        return " ".join(gwmatter("remnant", *options).stdout.split("\n\n")[-1].split())

    assert "Expect a bright" in last_words("--mass-1", 1.35, "--mass-2", 1.35, "--eos", "DD2")
    assert "Expect a fainter" in last_words("--mass-1", 1.6, "--mass-2", 1.6, "--eos", "SFHo")
    doubtful = last_words("--chirp-mass", 1.2, "--chi-eff", 0.4)
    assert doubtful.startswith("Do not rely") and "follow-up" not in doubtful
