"""Save samples.csv with bilby and PESummary themselves. Runs in the reference environment."""

import subprocess
import sys
from pathlib import Path

import bilby
import pandas as pd
from bilby.core.prior import Constraint, PriorDict, Uniform
from pesummary.io import write
from pesummary.utils.samples_dict import MultiAnalysisSamplesDict

samples = pd.read_csv("samples.csv")
Path("written").mkdir()
priors = PriorDict({name: Uniform(0, 5000) for name in samples})
result = bilby.core.result.Result(
    "bilby",
    "written",
    posterior=samples,
    priors=priors,
    search_parameter_keys=list(samples),
    injection_parameters={"mass_1": 9.0, "mass_2": 9.0},
)
result.save_to_file(extension="json")
result.save_to_file(extension="json", gzip=True)
result.save_to_file(extension="hdf5")

names, values = list(samples), samples.to_numpy()
analyses = MultiAnalysisSamplesDict(
    {"C01:HighSpin": (1.01 * samples).to_dict("list"), "C01:LowSpin": samples.to_dict("list")}
)
for name, is_hdf5 in (("pesummary.h5", True), ("pesummary.json", False)):
    write(analyses, file_format="pesummary", outdir="written", filename=name, hdf5=is_hdf5)
write(names, values, file_format="dat", outdir="written", filename="pesummary.dat")
write(names, values, file_format="lalinference", outdir="written", filename="lalinference.hdf5")

# Whole results, with every parameter that bilby and PESummary derive.
spin = samples.pop("chi_eff")
angles = dict.fromkeys(("ra", "dec", "psi", "phase", "theta_jn"), 0.5)
full = bilby.gw.conversion.generate_all_bns_parameters(
    samples.assign(chi_1=spin, chi_2=spin, geocent_time=1187008882.4, log_likelihood=0, **angles)
)
stars = {name: Uniform(0, 3000) for name in ("lambda_1", "lambda_2")}
flat = {"lambda_tilde": Uniform(0, 3000), "delta_lambda_tilde": Uniform(-5000, 5000)}
runs = {
    "stars": stars,
    "flat": flat,
    "constrained": flat | {name: Constraint(0, 3000) for name in stars},
    "marginalised": stars,
}
for folder, tides in runs.items():
    likelihood = {"distance_marginalization": folder == "marginalised"}
    result = bilby.core.result.Result(
        "bilby",
        folder,
        posterior=full.copy(),
        priors=PriorDict(dict(tides)),
        search_parameter_keys=[name for name in tides if isinstance(tides[name], Uniform)],
        meta_data={"likelihood": likelihood},
    )
    result.save_to_file(extension="json")
    result.save_to_file(extension="hdf5")
subprocess.run(
    [
        *(sys.executable, "-m", "pesummary.cli.summarycombine", "--webdir", "summary", "--gw"),
        *("--samples", *(f"{folder}/bilby_result.json" for folder in runs), "--labels", *runs),
        *("--disable_remnant", "--disable_prior_sampling"),
    ],
    check=True,
)
