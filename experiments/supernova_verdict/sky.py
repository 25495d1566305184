"""Does the true sky position ever lose a signal that is found without it?"""

import tempfile

import numpy as np
from experiments.supernova_verdict.strain import GALACTIC_CENTRE
from experiments.tools import markdown
from tqdm import tqdm

from gwmatter.supernova import predict
from gwmatter.supernova.injection import inject

NETWORKS = (["H1"], ["H1", "L1"], ["H1", "L1"], ["H1", "L1", "V1"])


def with_and_without(count=40):
    """Half of the signals come from the Galactic centre, and the rest from anywhere."""
    rng, rows = np.random.default_rng(2029), []
    for low, high in ((7, 12), (12, 20), (20, 100), (100, 1000)):
        chances = []
        for _ in tqdm(range(count), f"SNR {low} to {high}"):
            with tempfile.TemporaryDirectory() as out:
                made = inject(
                    noise="O3",
                    detectors=NETWORKS[rng.integers(len(NETWORKS))],
                    bounce=1264316117,
                    slope=rng.uniform(1200, 2300),
                    snr=low * (high / low) ** rng.random(),
                    seed=rng.integers(10**6).item(),
                    out=out,
                    **GALACTIC_CENTRE if rng.random() < 0.5 else {},
                )
                skies = ({}, {"ra": made["ra"], "dec": made["dec"]})
                verdicts = [predict(made["files"], made["bounce"], **sky) for sky in skies]
            chances.append([verdict.false_alarm_probability for verdict in verdicts])
        without, known = np.transpose(chances)
        counts = (without < 0.01, known < 0.01, (without < 0.005) & (known >= 0.01))
        rows.append([f"{low} to {high}", count, *map(np.sum, counts)])
    header = ["SNR", "signals", "found without it", "found with it"]
    return markdown([*header, "under 0.005 without it, and missed with it"], rows)
