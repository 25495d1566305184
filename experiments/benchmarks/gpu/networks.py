"""Train each network on the fastest device, on single-detector events in white noise."""

import platform
import time

import numpy as np
import torch
from experiments.benchmarks import race
from experiments.pages import markdown

from gwmatter.learn.devices import device_for, has_fast_bf16
from gwmatter.learn.networks import build, logits
from gwmatter.learn.neural import NetworkClassifier, NetworkRegressor
from gwmatter.supernova.conditioning import maps
from gwmatter.supernova.physics.axes import EOS_SLOPES, KNOT_TIMES, LONG, SHORT
from gwmatter.supernova.physics.realistic import FRAME_TIMES, realistic
from gwmatter.supernova.physics.waveforms import plain
from gwmatter.supernova.tracker import RidgeTracker

SNR = 40
# A GPU rounds its convolutions more coarsely than a CPU.
LARGEST_GAP = 0.02


def energy(signals, grid, rng):
    """(event, frequency, time) maps of (event, time) strain."""
    signals = signals * np.float32(1e22)
    whitened = SNR * signals / np.linalg.norm(signals, axis=1, keepdims=True)
    whitened += rng.standard_normal(whitened.shape, "f4")
    amplitudes = maps.pixels(whitened[:, None], np.zeros((len(signals), 1)), grid)
    return maps.power(amplitudes[:, 0]).swapaxes(1, 2)


def tasks(events):
    """Each network's estimator, inputs and targets."""
    rng = np.random.default_rng(0)
    labels = rng.integers(len(EOS_SLOPES), size=events)
    slopes = np.array(list(EOS_SLOPES.values()))[labels]
    parts = np.array_split(slopes, 1 + events // 256)
    short = np.vstack([maps.compact(energy(plain(part, rng), SHORT, rng)) for part in parts])
    image, fine = (maps.model_input(short, kind) for kind in ("image", "fine"))
    # Long events cost more to make.
    signals = [realistic(part[::5], rng) for part in parts]
    aims = np.hstack([part[::5] for part in parts])
    long = np.vstack([energy(each.strain[:, 0], LONG, rng) for each in signals])[:, None]
    tracks = [
        [slope, 1, 0, *np.interp(KNOT_TIMES, FRAME_TIMES, ridge)]
        for slope, ridge in zip(aims, np.vstack([each.ridge for each in signals]), strict=True)
    ]
    own, cnn = "gwmatter.supernova", {"dropout": 0.2, "learning_rate": 0.003, "weight_decay": 0.05}
    return {
        "cnn": (NetworkClassifier(**cnn), image, labels),
        "dense": (NetworkRegressor("gwmatter.learn.networks.Dense"), image, slopes),
        "ridge": (NetworkClassifier(f"{own}.networks.RidgeClassifier"), fine, labels),
        "ridge_slope": (NetworkRegressor(f"{own}.networks.RidgeRegressor"), fine, slopes),
        "tracker": (
            RidgeTracker(f"{own}.tracker_network.RidgeChain"),
            long.astype("f2"),
            np.array(tracks),
        ),
    }


def gap_from_cpu(estimator, inputs, device):
    """The largest difference in any probability."""
    trained = estimator.predictor_
    trained = trained.network if isinstance(estimator, RidgeTracker) else trained
    network = build(trained.network, trained.arguments)
    network.load_state_dict({name: torch.tensor(array) for name, array in trained.weights.items()})
    here, there = (
        logits(network.to(place), torch.tensor(inputs[:512]), place).softmax(dim=1).cpu()
        for place in ("cpu", device)
    )
    return (here - there).abs().max().item()


def timed(estimator, inputs, targets):
    """The microseconds a map that it takes to train on four fifths, and its score on the rest."""
    cut, start = len(inputs) * 4 // 5, time.perf_counter()
    said = estimator.fit(inputs[:cut], targets[:cut]).predict(inputs[cut:])
    pace = 1e6 * (time.perf_counter() - start) / (estimator.max_epochs * cut)
    truth = targets[cut:].reshape(len(said), -1)[:, 0]
    if said.ndim == 1:
        return pace, f"accuracy {np.mean(said == truth):.3f}"
    return pace, f"slope within {np.median(np.abs(said[:, 1] / truth - 1)):.1%}"


def measure(events):
    """The page's sections, and whether every network agrees with the CPU."""
    device, every, rows, gaps = device_for("auto"), tasks(events), [], []
    cnn, image, labels = every["cnn"]
    sides = [(image[part], labels[part]) for part in np.s_[: events // 2, events // 2 :]]
    beside = race.race(cnn, *sides, "bf16" if has_fast_bf16(device) else "32", seeds=[0])
    for name, (estimator, inputs, targets) in every.items():
        pace, score = timed(estimator, inputs, targets)
        gaps.append(gap_from_cpu(estimator, inputs, device))
        rows.append([name, len(inputs), f"{pace:.1f}", score, f"{gaps[-1]:.1e}"])
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "No GPU: the CPU"
    header = ["model", "maps", "µs a map", "held out", "largest gap from the CPU"]
    return {
        "Machine": f"{name}, torch {torch.__version__}, Python {platform.python_version()}.",
        "Every network": markdown(header, rows),
        "The CNN, to the same accuracy as plain Lightning": markdown(race.HEADER, beside),
    }, max(gaps) < LARGEST_GAP
