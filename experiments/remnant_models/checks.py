"""The shipped models and ensemble, against what they were not made from."""

from dataclasses import replace

import numpy as np
import pandas as pd
from experiments.eos_ensemble.prior import MERGER_BOUND, PRIORS, READINGS
from experiments.pages import markdown
from experiments.tools import data_folder, sweep
from scipy.special import ndtr

from gwmatter.remnant import predict, threshold
from gwmatter.remnant.evidence.eos import SHIPPED, Ensemble, load_ensemble
from gwmatter.remnant.readers.posteriors.files import read_columns
from gwmatter.remnant.readers.posteriors.names import Naming
from gwmatter.tracking import load_model

EVENTS = ("GW170817_GWTC-1.hdf5", "GW190425_GWTC-2.1_low_spin.npz")
# Equal-mass thresholds in full gravity, from Koeppel et al. (arXiv:1901.09977).
KOEPPEL = {"BHBlp": 3.156, "DD2": 3.301, "SFHo": 2.865, "TM1": 3.374}
# The 5, 50 and 95% points of Dietrich et al. 2020, with and without GW170817's bound.
PUBLISHED = {
    "current": ("2.06, 2.21, 2.42", "11.06, 12.06, 13.02"),
    "pulsars": ("2.15, 2.54, 3.04", ""),
}


def published_sets(data):
    """The ensemble of Dietrich et al. 2020, for each of ours that it stands beside."""
    bounded = load_ensemble(data / "eos" / "chiralEFT_MTOV_NICER.tar.gz")
    weight = bounded.weight / ndtr((MERGER_BOUND[0] - bounded.max_mass) / MERGER_BOUND[1])
    return {"current": bounded, "pulsars": replace(bounded, weight=weight / weight.sum())}


def cases(data):
    events = {name[:8]: {"source": data / "posteriors" / name} for name in EVENTS}
    return events | {f"chirp mass {m:.2f}": {"chirp_mass": m} for m in np.linspace(1.15, 1.45, 7)}


def with_interval(verdict, name="prompt"):
    return "{:.1%} ({:.1%} to {:.1%})".format(verdict.probabilities[name], *verdict.intervals[name])


def thresholds():
    """The last column is the blind one: its prior was set before these values were looked at."""
    blind = "dataset.max_mass=true", "model.estimator.offset=0.1", "split.repeats=1"
    (run,) = sweep("remnant_models", "experiment=shipped_remnant", *blind)
    models = None, load_model(f"runs:/{run.info.run_id}/model")
    rows, text = [], "{median:.3f} ({low:.3f} to {high:.3f})"
    for eos in (*KOEPPEL, "SLY", "LS220"):
        equal, unequal = (each.threshold_mass for each in threshold(eos, [1, 0.7]))
        medians = [threshold(eos, 1, model=model)[0].threshold_mass["median"] for model in models]
        gaps = [f"{median - KOEPPEL[eos]:+.3f}" if eos in KOEPPEL else "" for median in medians]
        change = f"{unequal['median'] - equal['median']:+.3f}"
        rows.append([eos, text.format(**equal), change, KOEPPEL.get(eos, ""), *gaps])
    header = ["EOS", "equal masses", "change at mass ratio 0.7", "Koeppel et al.", "difference"]
    return markdown([*header, "difference, with a prior of 0.1 on the offset"], rows)


def ensembles():
    table, rows = np.load(SHIPPED), []
    for name, published in PUBLISHED.items():
        weight = (table[name] / table[name].sum(axis=1, keepdims=True)).mean(axis=0)
        rows.append([name, f"{1 / (weight**2).sum():.0f}"])
        for column, theirs in zip(("max_mass", "radius_km_at_1_4"), published, strict=True):
            values = table[column].astype(float)
            ours = np.quantile(values, [0.05, 0.5, 0.95], weights=weight, method="inverted_cdf")
            rows[-1] += [", ".join(f"{x:.2f}" for x in ours), theirs]
    header = ["maximum mass", "published", "radius at 1.4 (km)", "published"]
    return markdown(["weights", "effective size", *header], rows)


def against_published(data):
    sets, rows = published_sets(data), []
    for label, case in cases(data).items():
        rows.append([label])
        for name, published in sets.items():
            ours, theirs = predict(**case, eos=name), predict(**case, eos=published)
            (low, high), published = ours.intervals["prompt"], theirs.probabilities["prompt"]
            rows[-1] += [
                with_interval(ours),
                f"{published:.1%}" + " (outside)" * (not low <= published <= high),
            ]
    return markdown(["binary", "current", "published", "pulsars", "published, no bound"], rows)


def by_reading(data):
    """The same checks as readings of NICER's radii were added. Only the first row is blind."""
    sets, rows = published_sets(data), []
    checks = [
        (name, case, predict(**case, eos=published).probabilities["prompt"])
        for name, published in sets.items()
        for case in cases(data).values()
    ]
    for count in range(1, len(READINGS) + 1):
        readings, misses = list(READINGS)[:count], []
        for name, case, theirs in checks:
            whole = load_ensemble(name)
            priors = whole.priors[[prior[-1] in readings for prior in PRIORS]]
            used = priors.any(axis=0)
            fewer = Ensemble(
                name="fewer priors",
                max_mass=whole.max_mass[used],
                log_deformability=whole.log_deformability[used],
                weight=priors.mean(axis=0)[used],
                priors=priors[:, used],
            )
            low, high = predict(**case, eos=fewer).intervals["prompt"]
            misses.append(max(low - theirs, theirs - high, 0))
        inside = f"{misses.count(0)} of {len(misses)}"
        rows.append(["; ".join(readings), inside, f"{100 * max(misses):.1f}"])
    return markdown(["readings", "inside our interval", "worst miss in points"], rows)


def events(data):
    rows = []
    for name in EVENTS:
        for eos in ("none", "pulsars", "current"):
            verdict = predict(data / "posteriors" / name, eos=eos)
            later = [f"{p:.0%}" for p in verdict.probabilities.values()][1:]
            masses = [
                "{median:.2g} ({low:.1g} to {high:.1g})".format(**m)
                for m in verdict.ejecta.values()
            ]
            rows.append([name[:8], eos, with_interval(verdict), *later, *masses])
    header = ["event", "EOS", "prompt", "short_lived", "long_lived", "surviving", "ejecta", "disc"]
    return markdown(header, rows)


def asymmetry():
    rows = []
    for ratio in (1, 0.85, 0.7, 0.6, 0.5):
        verdict = predict(mass_1=2.65 / (1 + ratio), mass_2=2.65 * ratio / (1 + ratio), eos="SLY")
        rows.append([ratio, with_interval(verdict), with_interval(verdict, "surviving")])
    return markdown(["mass ratio", "prompt", "surviving"], rows)


def thin_posteriors(data, tries=40):
    samples, rows = (
        pd.DataFrame(read_columns(data / "posteriors" / EVENTS[0], None, Naming()).values),
        [],
    )
    for eos in ("none", "current"):
        whole = predict(samples, eos=eos).probabilities["prompt"]
        for count in (10, 100):
            thin = (predict(samples.sample(count, random_state=k), eos=eos) for k in range(tries))
            low, high = np.array([verdict.intervals["prompt"] for verdict in thin]).T
            held = np.sum((low <= whole) & (whole <= high))
            rows.append([eos, count, f"{100 * np.median(high - low):.0f}", f"{held} of {tries}"])
    return markdown(["EOS", "samples", "width in points", "holds the answer of all 8,078"], rows)


def measure():
    data = data_folder()
    return {
        "Threshold masses": thresholds(),
        "SLY at a total mass of 2.65": asymmetry(),
        "The shipped ensemble: 5, 50 and 95% points": ensembles(),
        "Prompt collapse, beside the published ensemble": against_published(data),
        "The same checks, with fewer readings of NICER's radii": by_reading(data),
        "GW170817's interval from a few of its samples": thin_posteriors(data),
        "Verdicts of the shipped models": events(data),
    }
