"""Save samples.csv with bilby and PESummary themselves. Runs in the reference environment."""

from pathlib import Path

import bilby
import pandas as pd
from pesummary.io import write
from pesummary.utils.samples_dict import MultiAnalysisSamplesDict

samples = pd.read_csv("samples.csv")
Path("written").mkdir()
priors = bilby.core.prior.PriorDict({name: bilby.core.prior.Uniform(0, 5000) for name in samples})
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
