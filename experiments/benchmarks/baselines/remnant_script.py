"""The short script that people write today, with its model fitted beforehand."""

import pickle
import sys
from pathlib import Path

import h5py
import numpy as np
from astropy.cosmology import Planck15
from bilby.gw.conversion import lambda_1_lambda_2_to_lambda_tilde

if sys.argv[1] == "--fit":
    import pandas as pd
    from sklearn.ensemble import GradientBoostingClassifier

    table = pd.read_csv(sys.argv[2])
    inputs = np.column_stack(
        [
            table.mass_1 + table.mass_2,
            table.mass_2 / table.mass_1,
            table.lambda_tilde,
            table.chi_eff,
        ]
    )
    Path("model.pickle").write_bytes(
        pickle.dumps(GradientBoostingClassifier().fit(inputs, table.lifetime_max_ms <= 2))
    )
    sys.exit()

samples = h5py.File(sys.argv[1])["IMRPhenomPv2NRT_lowSpin_posterior"][:]
# Interpolated, because bilby's own conversion solves for each sample and takes ten seconds.
grid = np.geomspace(1e-4, 2, 200)
redshift = np.interp(
    samples["luminosity_distance_Mpc"], Planck15.luminosity_distance(grid).value, grid
)
mass_1, mass_2 = (samples[f"m{star}_detector_frame_Msun"] / (1 + redshift) for star in "12")
lambda_tilde = lambda_1_lambda_2_to_lambda_tilde(
    samples["lambda1"], samples["lambda2"], mass_1, mass_2
)
spin_1, spin_2 = (samples[f"spin{star}"] * samples[f"costilt{star}"] for star in "12")
chi_eff = (mass_1 * spin_1 + mass_2 * spin_2) / (mass_1 + mass_2)
model = pickle.loads(Path("model.pickle").read_bytes())
print(
    model.predict_proba(
        np.column_stack([mass_1 + mass_2, mass_2 / mass_1, lambda_tilde, chi_eff])
    ).mean(axis=0)
)
