"""Which of a file's channels are strain, and whose."""

import re
from collections.abc import Sequence
from pathlib import Path

from gwmatter.errors import InputError, require
from gwmatter.supernova.readers.strain.channels import Channel
from gwmatter.supernova.readers.strain.quality import is_mask

# What LIGO, KAGRA and GWOSC, Virgo, and GEO600 call their calibrated strain.
_STRAIN_NAME = r"(?i)STRAIN|Hrec_hoft|:h_\d+Hz|DER_DATA_H"
_DETECTOR_NAME = r"([HLVKGI]1|E[123])(?![A-Z0-9])"


def choose_strain(present: list[Channel], wanted: Sequence[str], source: str) -> dict[str, Channel]:
    """Each detector's one strain channel."""
    named = [channel for channel in present if any(answers_to(channel.name, w) for w in wanted)]
    by_detector: dict[str, list[Channel]] = {}
    for channel in named or _candidates(present):
        by_detector.setdefault(detector_of(channel, source), []).append(channel)
    require(by_detector, "holds no strain with a GPS start and a sampling rate")
    chosen = {}
    for detector, channels in by_detector.items():
        likely = [c for c in channels if not named and re.search(_STRAIN_NAME, c.name)] or channels
        names = ", ".join(channel.name for channel in likely[:8])
        lacking = [name for name in wanted if not named and name.startswith(f"{detector}:")]
        require(not lacking, f"has no channel {', '.join(lacking)}, but has {names}")
        require(
            len(likely) == 1,
            f"has several channels that may be {detector}'s strain ({names}); choose one with "
            "`channels`, or save it in a file of its own",
        )
        chosen[detector] = likely[0]
    return chosen


def _candidates(present: list[Channel]) -> list[Channel]:
    """Beside a channel that is called strain, another counts only if it is some detector's."""
    series = [channel for channel in present if not is_mask(channel.name)]
    if any(re.search(_STRAIN_NAME, channel.name) for channel in series):
        return [c for c in series if re.search(f"{_STRAIN_NAME}|^{_DETECTOR_NAME}", c.name)]
    return series


def answers_to(channel: str, name: str) -> bool:
    """A name without its detector's prefix stands for that channel of every detector."""
    return name in (channel, channel.split(":")[-1])


def detector_of(channel: Channel, source: str, default: str = "") -> str:
    for text in (*channel.labels, channel.name, default, Path(source).name):
        found = set(re.findall(f"(?<![A-Z0-9]){_DETECTOR_NAME}", text.upper()))
        # In GWOSC's file names, V1 is also a version number.
        first = re.match(f"(?:[A-Z]-)?{_DETECTOR_NAME}", text.upper())
        if first or len(found) == 1:
            return first[1] if first else found.pop()
    raise InputError("does not say which detector it is from; put H1, L1, V1 or K1 in its name")
