"""What a run says of itself: its name, its parameters and its tags."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from gwmatter import __version__
from gwmatter.config import CHOICES, Config
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.scoring.metrics import loss_name
from gwmatter.learn.splits import Fold, benchmark
from gwmatter.tracking.pyfunc import install_origin
from gwmatter.tracking.registry import OPTIMISTIC
from gwmatter.tracking.runs import DESCRIPTION

# A run's name tells these already, or they do not change its result.
_LEFT_OUT_OF_NAMES = (
    *CHOICES,
    "dataset.classifier",
    "dataset.max_mass",
    "dataset.maps",
    "explain",
    "register",
    "tracking.experiment",
)


def short_overrides(config: Config) -> list[str]:
    """Each with the last word of its key, or the whole key if another ends in that word too."""
    settings = {name: value for name, value in config.items() if name not in ("command", "trainer")}
    endings = Counter(key.rpartition(".")[2] for key, _ in flattened(settings))
    shown = []
    for override in config["command"]["overrides"]:
        key, _, value = override.lstrip("+").partition("=")
        if key not in _LEFT_OUT_OF_NAMES:
            word = key.rpartition(".")[2]
            files = re.sub(r"[^,\[]*/(?=[^,\]])", "", value)
            # In a sweep, Hydra escapes characters such as a colon.
            files = re.sub(r"\\(.)", r"\1", files)
            shown.append(f"{word if endings[word] < 2 else key}={files}")
    return shown


def flattened(node: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in node.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        elif key != "_target_" and value is not None:
            yield f"{prefix}{key}", value


def run_tags(
    data: Dataset, folds: list[Fold], about: Mapping[str, object], caveat: str
) -> dict[str, str]:
    """``caveat`` says why the scores may be optimistic, if they may."""
    lines = (f"**{label.capitalize()}:** {text}" for label, text in about.items())
    return {
        "benchmark": benchmark(data, folds),
        "name": data.name,
        "data": data.description,
        "dataset_fingerprint": data.fingerprint,
        "loss_name": loss_name(data.classes),
        "version": __version__,
        "commit": _commit(),
        DESCRIPTION: "\n\n".join(lines),
    } | ({OPTIMISTIC: caveat} if caveat else {})


@cache
def _commit() -> str:
    checkout = Path(__file__).parents[2]
    if not (checkout / ".git").exists():
        return install_origin().commit or "unknown"
    # A run that is killed must not leave the checkout's index locked.
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]
    status = subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout
    commit = re.search(r"# branch.oid (\w+)", status)
    return commit[1] + "-dirty" * bool(re.search(r"(?m)^[^#]", status)) if commit else "unknown"
