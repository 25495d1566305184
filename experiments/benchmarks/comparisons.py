"""gwmatter beside what users would run otherwise, in one run on one machine."""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from experiments.benchmarks import inputs
from experiments.benchmarks.timing import call, command, process
from experiments.pages import markdown
from experiments.tools import GWMATTER, ROOT

from gwmatter.remnant.readers.mergers.table import EMBEDDED

BASELINES = Path(__file__).parent.resolve() / "baselines"


def remnant():
    python, path = ROOT / ".venv-reference" / "bin" / "python", inputs.posterior(8000, "hdf5")
    process(python, BASELINES / "remnant_script.py", "--fit", EMBEDDED)
    theirs, _ = process(python, BASELINES / "remnant_script.py", path, repeats=5)
    ours, _ = command("remnant", path, repeats=5)
    return ["remnant verdict, 8,000 samples (s)", "bilby, astropy and scikit-learn", theirs, ours]


def population():
    from gwmatter.remnant import predict, predict_each

    table, answers, verdicts = inputs.binaries(1000), [], []
    some = table[:60].to_dict("records")
    predict_each(table[:2]), predict(**some[0])
    ours = call(lambda: answers.append(predict_each(table))) / len(table)
    theirs = call(lambda: verdicts.extend(predict(**binary) for binary in some)) / len(some)
    single = [[*v.probabilities.values(), *v.intervals["prompt"]] for v in verdicts]
    names = [*verdicts[0].probabilities, "prompt_low", "prompt_high"]
    gap = 100 * np.abs(answers[0][names][: len(some)].to_numpy() - single).max()
    label = f"predict_each, within {gap:.1f} points of the single verdicts (ms a binary)"
    return [label, "a loop over predict", 1e3 * theirs, 1e3 * ours]


def generation():
    from experiments.benchmarks.baselines.gwpy_loop import many_events

    from gwmatter.supernova.dataset import Supernovae

    many_events(100)
    theirs = call(lambda: many_events(500)) / 500
    ours = call(Supernovae(events=20_000).load) / 20_000
    return ["two-detector event (ms)", "gwpy, on every core", 1e3 * theirs, 1e3 * ours]


def sweep(jobs):
    """The mean of two runs of each side, in an order that cancels the machine's drift."""
    seeds, seconds = f"seed=range({jobs})", {"ours": [], "theirs": []}
    same = ("model=gbdt_default", "dataset.classifier=a", "dataset.path=embedded:mergers")
    options = ("-m", "hydra/launcher=joblib", f"+{seeds}", f"+path={EMBEDDED}")
    commands = {
        "ours": (*GWMATTER, "train", "-m", *same, seeds),
        "theirs": (sys.executable, BASELINES / "sweep.py", *options),
    }
    for side in ("ours", "theirs", "theirs", "ours"):
        # Each run starts with no store.
        with TemporaryDirectory() as folder, chdir(folder):
            seconds[side].append(process(*commands[side])[0])
    baseline = "Hydra's joblib launcher and MLflow's autolog"
    return [f"{jobs}-job sweep (s)", baseline, np.mean(seconds["theirs"]), np.mean(seconds["ours"])]


def table(rows):
    cells = [
        [task, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.2f}", name]
        for task, name, theirs, ours in rows
    ]
    return markdown(["task", "gwmatter", "baseline", "times faster", "the baseline"], cells)


def verdicts():
    return {"Verdicts and events": table([remnant(), population(), generation()])}


def sweeps():
    return {"Sweeps": table([sweep(24), sweep(240)])}
