import numpy as np
import pytest

from gwmatter.remnant.evidence.eos import Ensemble
from gwmatter.remnant.evidence.samples import to_samples
from gwmatter.remnant.evidence.scenarios import EosGrid
from gwmatter.remnant.readers.posteriors.columns import Columns


def test_the_sampling_prior_is_divided_out():
    """Samples of the prior times a known likelihood must give that likelihood back."""
    rng = np.random.default_rng(0)
    lambdas = rng.uniform(0, 5000, (2, 2_000_000))
    kept = lambdas[:, rng.random(lambdas.shape[1]) < np.exp(-lambdas.mean(axis=0) / 400)]
    mass = np.full(kept.shape[1], 1.4)
    samples = to_samples(
        Columns(
            {"mass_1_source": mass, "mass_2_source": mass, "lambda_1": kept[0], "lambda_2": kept[1]}
        )
    )
    tides = np.array([200.0, 500, 900])
    ensemble = Ensemble(
        "flat", np.full(3, 2.2), np.log(tides)[:, None] * np.ones(32), np.ones(3) / 3
    )
    found = EosGrid(samples, ensemble).likelihood.mean(axis=1)
    assert found / found[0] == pytest.approx(np.exp(-(tides - 200) / 400), rel=0.1)
