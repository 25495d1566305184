"""Any nn.Module trains from one file, and a mistake in it gets one line before the run starts."""

from pathlib import Path

import numpy as np
import pytest
from torch import nn

from gwmatter import pipeline
from gwmatter.errors import InputError
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.neural import NetworkClassifier


class Viewing(nn.Module):
    """Its ``view`` fails with the channels last, and its normalisation on a batch of one."""

    def __init__(self, shape, outputs, depth=1, width=3):
        super().__init__()
        self.first = nn.Conv2d(shape[0], width, 3, padding=1)
        self.norms = nn.Sequential(*(nn.BatchNorm1d(width * 16) for _ in range(depth)))
        self.last = nn.Linear(width * 16, outputs)

    def forward(self, maps):
        return self.last(self.norms(self.first(maps).view(len(maps), -1)))


class NoShape(nn.Linear):
    def __init__(self, outputs):
        super().__init__(784, outputs)


class FiveOutputs(nn.Sequential):
    def __init__(self, shape, outputs):
        super().__init__(nn.Flatten(), nn.Linear(784, 5))


class WrongSize(nn.Sequential):
    def __init__(self, shape, outputs):
        super().__init__(nn.Flatten(), nn.Linear(100, outputs))


def test_options_reach_the_network_and_its_own_defaults_stay():
    inputs = np.random.default_rng(0).normal(size=(9, 2, 4, 4)).astype("f4")
    network = NetworkClassifier(f"{__name__}.Viewing", batch_size=4, max_epochs=1)
    deeper = Recipe(network).with_params({"options.depth": 2}).estimator
    weights = deeper.fit(inputs, np.arange(9) % 2).predictor_.weights
    assert "norms.1.weight" in weights and weights["first.weight"].shape[0] == 3
    assert network.options is None and deeper.predict_proba(inputs).shape == (9, 2)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (f"{__name__}.NoShape", "unexpected keyword argument 'shape'"),
        (f"{__name__}.FiveOutputs", r"returns shape \(4, 5\) for 4 rows and outputs=3"),
        (f"{__name__}.WrongSize", r"fails on inputs of shape \(4, 1, 28, 28\)"),
        ("pathlib.Path", "is not a torch.nn.Module"),
        ("nowhere.Net", "cannot be imported"),
    ],
)
def test_a_mistake_is_told_before_the_run_starts(network, cause):
    own = (f"model.estimator.network={network}", "model.estimator.width=null")
    with pytest.raises(InputError, match=cause):
        pipeline.train("dataset=supernovae", "dataset.events=40", *own, "~model.estimator.dropout")
    assert not Path("mlruns").exists()
