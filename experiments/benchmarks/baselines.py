"""gwmatter beside what users would run otherwise, in one run on one machine."""

import sys
from pathlib import Path

import numpy as np
from experiments.benchmarks import inputs
from experiments.benchmarks.timing import call, command, process
from experiments.pages import markdown
from experiments.tools import ROOT

from gwmatter.remnant.readers.mergers.table import EMBEDDED

STOCK = Path(__file__).parent.resolve() / "stock"


def remnant():
    python, path = ROOT / ".venv-reference" / "bin" / "python", inputs.posterior(8000, "hdf5")
    process(python, STOCK / "remnant_script.py", "--fit", EMBEDDED)
    stock, _ = process(python, STOCK / "remnant_script.py", path, repeats=5)
    return [
        "remnant verdict, 8,000 samples (s)",
        "bilby, astropy and scikit-learn",
        stock,
        command("remnant", path, repeats=5)[0],
    ]


def population():
    from gwmatter.remnant import predict, predict_each

    table, answers, verdicts = inputs.binaries(1000), [], []
    some = table[:60].to_dict("records")
    predict_each(table[:2]), predict(**some[0])
    ours = call(lambda: answers.append(predict_each(table))) / len(table)
    stock = call(lambda: verdicts.extend(predict(**binary) for binary in some)) / len(some)
    single = [[*v.probabilities.values(), *v.intervals["prompt"]] for v in verdicts]
    names = [*verdicts[0].probabilities, "prompt_low", "prompt_high"]
    gap = 100 * np.abs(answers[0][names][: len(some)].to_numpy() - single).max()
    label = f"predict_each, within {gap:.1f} points of the single verdicts (ms a binary)"
    return [label, "a loop over predict", 1e3 * stock, 1e3 * ours]


def sweep():
    seeds = f"seed={','.join(map(str, range(24)))}"
    stock, _ = process(
        sys.executable,
        STOCK / "sweep.py",
        "-m",
        "hydra/launcher=joblib",
        f"+{seeds}",
        f"+path={EMBEDDED}",
    )
    same = ("model=gbdt_default", "dataset.classifier=a", "dataset.path=embedded:mergers")
    ours, _ = command("train", "-m", *same, seeds)
    return ["24-job sweep (s)", "joblib launcher, autolog and log_model", stock, ours]


def generation():
    from experiments.benchmarks.stock.gwpy_loop import one_event

    from gwmatter.supernova.dataset import Supernovae

    one_event()
    stock = call(lambda: [one_event() for _ in range(100)]) / 100
    ours = call(Supernovae(events=20_000).load) / 20_000
    return ["two-detector event (ms)", "a gwpy loop", 1e3 * stock, 1e3 * ours]


def training():
    import torch
    from experiments.benchmarks.stock.lightning_cnn import fit_and_predict

    from gwmatter.learn.neural import NetworkClassifier
    from gwmatter.supernova.dataset import Supernovae

    data, epochs, rows = Supernovae(events=20_000).load(), 6, []
    (train, test), (labels, truth) = (
        np.split(array[data.answered], [14_000]) for array in (data.inputs, data.labels)
    )

    def timed(answer):
        said = []
        seconds = call(lambda: said.append(answer()))
        return 1e6 * seconds / (epochs * len(train)), np.mean(said[0] == truth)

    stock, stock_accuracy = timed(lambda: fit_and_predict(train, labels, test, epochs, 128))
    device = "GPU" if torch.cuda.is_available() else "CPU"
    for precision in ("auto", 32):
        network = NetworkClassifier(batch_size=128, max_epochs=epochs, precision=precision)
        ours, accuracy = timed(lambda network=network: network.fit(train, labels).predict(test))
        label = (
            f"training on the {device}, precision {precision}, accuracy {accuracy:.3f} (µs a map)"
        )
        rows.append(
            [label, f"Lightning and a DataLoader, accuracy {stock_accuracy:.3f}", stock, ours]
        )
    return rows


def measure():
    rows = [remnant(), population(), generation(), *training(), sweep()]
    cells = [
        [task, f"{ours:.3g}", f"{stock:.3g}", f"{stock / ours:.1f}", name]
        for task, name, stock, ours in rows
    ]
    return {
        "Beside the baselines": markdown(
            ["task", "gwmatter", "baseline", "times faster", "the baseline"], cells
        )
    }
