"""One bounce's strain: whitened, cleared of glitches and mergers, and scanned."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from gwmatter.cores import cores
from gwmatter.supernova.conditioning.gates import Gate, Stretch, merged
from gwmatter.supernova.conditioning.glitches import glitch_columns
from gwmatter.supernova.conditioning.pieces import Piece, whiten_together
from gwmatter.supernova.physics.detectors import respond
from gwmatter.supernova.readers.strain.files import Strain
from gwmatter.supernova.search.black_holes import Merger, find_merger
from gwmatter.supernova.search.scan import Scan, scan
from gwmatter.supernova.search.strain import (
    UNGATED_SECONDS,
    further_stretches,
    through_bounce,
    ungated_seconds,
)
from gwmatter.supernova.search.transients import transients_in

# How many loud transients are tried, and how much either side of each is inpainted.
_MOST_CUTS = 8
_CUT_SECONDS = 0.08
# What is cut out around a merger, since its template never fits exactly.
_MERGER_SECONDS = (-0.09, 0.05)
# The cuts that a reader hears of.
_NEAR_SECONDS = (-1, 2)
# A detector and the seconds after the bounce at which a transient was cut out of it.
Cut = tuple[str, float]


@dataclass
class Observation:
    """The ``scans`` of ``strains``, and each detector's (time, frequency) ``noise``."""

    strains: list[Stretch]
    scans: list[Scan]
    noise: list[np.ndarray]
    cut: list[Cut]
    merger: Merger | None

    def without(self, index: int) -> "Observation":
        """With that detector left out of every map."""
        others = (np.arange(len(self.strains)) != index)[:, None]
        return replace(self, scans=[replace(s, live=s.live & others) for s in self.scans])


def observe(
    given: list[Strain], bounce: float, ra_deg: float | None, dec_deg: float | None
) -> Observation:
    """A scan that adds the detectors' energies and, given a sky position, a coherent one.

    Detectors that are nearly aligned, like H1 and L1, barely feel one of the two polarisations, and
    the coherent map all but ignores it. A signal that is loud there shows only in the first scan.
    """
    strains = through_bounce(given, bounce)
    detectors = [strain.detector for strain in strains]
    mended, whole, added, cut = _inpainted(strains, bounce)
    hidden = np.zeros(added.live.shape, bool)
    if merger := find_merger(whole, detectors, bounce):
        whole = merger.rest
        added = scan(mended, whole, bounce, None)
        hidden[:, np.digitize(added.times - merger.time, _MERGER_SECONDS) == 1] = True
        added.live &= ~hidden
    glitches = _glitches(added, whole, detectors)
    for detector, columns in zip(detectors, glitches, strict=True):
        cut += [
            (detector, added.times[run].mean())
            for run in ndimage.find_objects(ndimage.label(columns)[0])
        ]

    scans = [added]
    if ra_deg is not None and dec_deg is not None:
        # The map adds both polarisations, so their angle does not matter.
        sky = np.radians([[ra_deg, dec_deg, 0]])
        scans.append(scan(mended, whole, bounce, respond(detectors, sky, np.array([bounce]))))
    for each in scans:
        each.live &= ~(hidden | glitches)
    # Once slid, a merger's chirp is one detector's alone, and would be cut out like any glitch.
    alone = replace(added, live=added.live & ~_glitches(added, whole, detectors, shared=False))
    used = max(s.start for s in strains), min(s.end for s in strains)
    noise = [
        np.vstack([near, *_further_noise(strain, used, bounce)])
        for strain, near in zip(given, alone.noise(), strict=True)
    ]
    return Observation(
        strains,
        scans,
        noise,
        sorted(c for c in cut if _NEAR_SECONDS[0] < c[1] < _NEAR_SECONDS[1]),
        merger,
    )


def _further_noise(strain: Strain, used: tuple[float, float], bounce: float) -> list[np.ndarray]:
    def cleaned(stretch: Stretch) -> np.ndarray:
        _, whole, own, _ = _inpainted([stretch], bounce)
        own.live &= ~_glitches(own, whole, [stretch.detector])
        return own.noise()[0]

    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(cleaned, further_stretches(strain, used)))


def _inpainted(
    strains: list[Stretch], bounce: float
) -> tuple[list[Stretch], Piece, Scan, list[Cut]]:
    """The strains with gates over their loud transients, and those whitened and scanned."""
    whole = whiten_together(strains)
    added, detectors = scan(strains, whole, bounce, None), [strain.detector for strain in strains]
    cut, tried = [], []
    for _ in range(_MOST_CUTS):
        untried = (t for t in transients_in(added) if (t.index, t.column) not in tried)
        if not (transient := next(untried, None)):
            break
        tried.append((transient.index, transient.column))
        time = float(added.times[transient.column])
        trial = _cut_out(strains, transient.index, bounce + time)
        if (
            transient.may_open_a_supernova(added, whole, detectors)
            or ungated_seconds(trial) < UNGATED_SECONDS
        ):
            continue
        whitened = whiten_together(trial)
        if transient.is_gone_from(rescan := scan(trial, whitened, bounce, None)):
            strains, whole, added = trial, whitened, rescan
            cut.append((detectors[transient.index], time))
    return strains, whole, added, cut


def _cut_out(strains: list[Stretch], index: int, time: float) -> list[Stretch]:
    gates = merged([*strains[index].gates, Gate(time - _CUT_SECONDS, time + _CUT_SECONDS)])
    return [replace(s, gates=gates) if k == index else s for k, s in enumerate(strains)]


def _glitches(added: Scan, whole: Piece, detectors: list[str], shared: bool = True) -> np.ndarray:
    """(detector, time). Unless ``shared``, no transient is spared for being in two detectors."""
    excess, whitened = added.excess[None], whole.whitened[None]
    if not shared:
        excess, whitened, detectors = excess.swapaxes(0, 1), whitened.swapaxes(0, 1), detectors[:1]
    delays = np.zeros(excess.shape[:2])
    cut = glitch_columns(excess, added.times, whitened, added.first, detectors, delays)
    return cut.reshape(added.live.shape)
