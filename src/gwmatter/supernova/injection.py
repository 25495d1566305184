"""Add one supernova to copies of strain files, or to Gaussian noise."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import fft

from gwmatter.errors import require
from gwmatter.files.tables import simplify
from gwmatter.supernova.conditioning.gates import within
from gwmatter.supernova.conditioning.whitening import estimate_asd, gain, network_snr, on_grid
from gwmatter.supernova.generation.long_events import true_slopes
from gwmatter.supernova.generation.strain_copies import Injection, copy_name, write_copy
from gwmatter.supernova.physics import waveforms
from gwmatter.supernova.physics.axes import EOS_SLOPES, FREQUENCIES, LONG, RATE, grid_of
from gwmatter.supernova.physics.detectors import check_detectors, check_sky, respond, sky_positions
from gwmatter.supernova.physics.realistic import realistic
from gwmatter.supernova.readers.curves import noise_curve
from gwmatter.supernova.readers.simulations import read_manifest
from gwmatter.supernova.readers.strain.files import Strain, strain_files
from gwmatter.supernova.search.strain import Moment, read_around, through_bounce, to_gps

NOISE_SECONDS = 32


def inject(
    strain: Sequence[str | Path] = (),
    *,
    bounce: Moment,
    out: str | Path,
    channels: Sequence[str] = (),
    noise: str | None = None,
    detectors: Sequence[str] = ("H1", "L1"),
    waveform: str | None = None,
    eos: str | None = None,
    slope: float | None = None,
    family: str = "plain",
    distance_kpc: float | None = None,
    snr: float | None = None,
    ra: float | None = None,
    dec: float | None = None,
    seed: int = 0,
) -> Injection:
    """Add a supernova to strain, and return its slope, distance, SNR, position and ``files``.

    strain, channels: files or folders of real strain, as in ``predict``. Each file gets a copy.
    noise, detectors: in place of strain, a noise curve or its file, and who has 32 s of such noise.
    bounce: GPS seconds or a UTC time, at the Earth's centre.
    out: the folder to write to. No file is overwritten.
    waveform, eos, slope: give one: ``MANIFEST:NAME``, the name of an EOS, or a slope in Hz/s.
    family: "plain" or "realistic", for the generated signal of an ``eos`` or a ``slope``.
    distance_kpc, snr: give one. The SNR is the whole network's.
    ra, dec: the sky position in degrees. By default it is random.
    seed: draws the signal, the noise, the position and the polarisation angle.
    """
    require(bool(strain) != (noise is not None), "give strain files or `noise`, but not both")
    channels = [channels] if isinstance(channels, str) else channels
    require(strain or not channels, "`channels` needs strain files, not `noise`")
    require((distance_kpc is None) != (snr is None), "give one of `distance_kpc` and `snr`")
    require(0 < (snr or distance_kpc or 0) < 1e9, "`distance_kpc` and `snr` must be positive")
    check_sky(ra, dec)
    gps = to_gps(bounce)
    signal_rng, sky_rng, noise_rng = np.random.default_rng(seed).spawn(3)
    name, slope, polarisations = _signal(waveform, eos, slope, family, signal_rng)
    grid = grid_of(polarisations)

    if noise is None:
        paths = [path for each in strain for path in strain_files(Path(each))]
        around = through_bounce(read_around(paths, gps, channels), gps)
        names, asds = (
            [s.detector for s in around],
            [estimate_asd(s.at_analysis_rate(), s.holes()) for s in around],
        )
        targets = {path: Path(out) / copy_name(path) for path in paths}
        require(
            len(set(targets.values())) == len(paths),
            "two strain files have the same name; rename one",
        )
    else:
        check_detectors(detectors)
        around = []
        names, asds = list(detectors), [noise_curve(noise, FREQUENCIES)] * len(detectors)
        start = int(gps) - NOISE_SECONDS // 2
        made = {
            Path(f"{d[0]}-{d}_SIMULATED-{start}-{NOISE_SECONDS}.hdf5"): Strain(
                noise, d, start, RATE, _gaussian(noise, noise_rng)
            )
            for d in names
        }
        targets = {path: Path(out) / path for path in made}
    for target in targets.values():
        require(
            not target.exists(), f"{target} exists, and is never overwritten; choose another `out`"
        )

    sky = sky_positions(ra, dec, 1, sky_rng)
    spectra = respond(names, sky, np.array([gps])).project(polarisations[None].astype(float))
    snr_at_10_kpc = float(
        network_snr(spectra * on_grid(np.array([gain(asd) for asd in asds]), grid))[0]
    )
    distance = distance_kpc or 10 * snr_at_10_kpc / (snr or 1)
    about: Injection = {
        "signal": name,
        "slope": slope,
        "bounce": gps,
        "distance_kpc": distance,
        "snr": snr_at_10_kpc * 10 / distance,
        "ra": float(np.degrees(sky[0, 0])),
        "dec": float(np.degrees(sky[0, 1])),
        "seed": seed,
    }
    signals = dict(zip(names, spectra[0] * 10 / distance, strict=True))
    for gated in (s for s in around if s.gates):
        # A gate would have removed the signal too, and a signal in it would hide the gate.
        kept = ~within(gated.gates, gps + grid.times)
        signals[gated.detector] = fft.rfft(fft.irfft(signals[gated.detector]) * kept)
    Path(out).mkdir(parents=True, exist_ok=True)
    # The files appear only once all of them are whole.
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        for source, target in targets.items():
            original = source if noise is None else made[source]
            write_copy(original, channels, Path(scratch) / target.name, signals, about)
        for target in targets.values():
            (Path(scratch) / target.name).replace(target)
    return about | {"files": [str(target) for target in targets.values()]}


def _signal(
    waveform: str | None,
    eos: str | None,
    slope: float | None,
    family: str,
    rng: np.random.Generator,
) -> tuple[str, float, np.ndarray]:
    require(
        sum(choice is not None for choice in (waveform, eos, slope)) == 1,
        "give one of `waveform`, `eos` and `slope`",
    )
    require(family in ("plain", "realistic"), "`family` is plain or realistic")
    if waveform is not None:
        manifest, _, name = waveform.rpartition(":")
        require(manifest, "`waveform` has the form MANIFEST:NAME")
        (simulation,) = read_manifest(Path(manifest), name, LONG)
        return simulation.name, simulation.slope, simulation.strain
    if slope is None:
        slope = {simplify(name): value for name, value in EOS_SLOPES.items()}.get(simplify(eos), 0)
        require(slope, f"`eos={eos}` is none of {', '.join(EOS_SLOPES)}")
    require(100 <= slope <= 4000, "`slope` must lie between 100 and 4000 Hz/s")
    name = f"a phenomenological {eos or 'signal'}{' signal' * bool(eos)}"
    if family == "plain":
        return name, slope, waveforms.plain(np.array([slope]), rng)
    made = realistic(np.array([slope]), rng)
    return f"{name} of the realistic family", float(true_slopes(made)[0]), made.strain[0]


def _gaussian(curve: str, rng: np.random.Generator) -> np.ndarray:
    length = NOISE_SECONDS * RATE
    asd = noise_curve(curve, fft.rfftfreq(length, 1 / RATE))
    return fft.irfft(fft.rfft(rng.standard_normal(length)) * asd * np.sqrt(RATE / 2))
