import numpy as np
import pytest
import torch
from sklearn.metrics import log_loss

from gwmatter.learn.fitting import Recipe
from gwmatter.learn.neural import NetworkClassifier
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.likelihood import KnownFamily
from gwmatter.supernova.networks import RidgeClassifier
from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_TIMES


def test_a_network_finds_no_label_in_noise():
    data = Supernovae(events=3000, distance_kpc=1e8, maps="coarse").load()
    network = NetworkClassifier(max_epochs=3, width=8).fit(data.inputs[:2000], data.labels[:2000])
    assert network.score(data.inputs[2000:], data.labels[2000:]) == pytest.approx(0.2, abs=0.04)


def test_the_known_family_classifies_loud_signals():
    data = Supernovae(events=200, snr=80, maps="fine").load()
    assert (
        np.mean(Recipe(KnownFamily()).fit(data).predict(data.inputs).argmax(axis=1) == data.labels)
        > 0.96
    )


def drawn_ridges(slopes, rng):
    """Fine maps of exponential noise, each with a straight ridge of its own starting frequency."""
    track = rng.uniform(250, 400, (len(slopes), 1)) + slopes[:, None] * (MAP_TIMES - 0.1)
    ridge = np.exp(-0.5 * ((MAP_FREQUENCIES[:, None] - track[:, None]) / 15) ** 2)
    energy = rng.exponential(size=ridge.shape) * (1 + 20 * ridge)
    return torch.tensor(np.arcsinh(energy)[:, None]).float()


@pytest.mark.parametrize("slopes", [(1000, 1600, 2200), (2200, 1000, 1600)])
def test_before_any_training_each_class_is_tied_to_its_slope(slopes):
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    first, fresh = (drawn_ridges(np.array(slopes)[labels], rng) for _ in range(2))
    torch.manual_seed(0)
    network = RidgeClassifier(list(first.shape[1:]), 3).eval().requires_grad_(False)
    assert network(fresh).softmax(dim=1).numpy() == pytest.approx(1 / 3)
    network.start_from(first, torch.eye(3)[labels])
    assert network(fresh).softmax(dim=1)[range(90), labels].min() > 0.9


def test_training_teaches_the_ridge_classifier_more_than_its_start():
    data = Supernovae(events=1500, snr=20, maps="fine", detectors=["H1"]).load()
    seen = data.groups % 4 > 0

    def held_out_scores(learning_rate):
        network = NetworkClassifier(
            "gwmatter.supernova.networks.RidgeClassifier",
            width=8,
            learning_rate=learning_rate,
            batch_size=32,
            max_epochs=2,
        ).fit(data.inputs[seen], data.labels[seen])
        given, labels = network.predict_proba(data.inputs[~seen]), data.labels[~seen]
        return np.mean(given.argmax(axis=1) == labels), log_loss(labels, given)

    (accuracy, loss), (_, starting_loss) = held_out_scores(0.004), held_out_scores(1e-9)
    # Guessing among five classes is right one time in five, with a log loss of ln 5.
    assert accuracy > 3 * 0.2 and loss < np.log(5) / 2
    assert loss < 0.8 * starting_loss
