"""Add one supernova to copies of strain files, or to Gaussian noise."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import fft

from gwmatter.errors import require
from gwmatter.files.tables import simplify
from gwmatter.supernova import waveforms
from gwmatter.supernova.axes import EOS_SLOPES, FREQUENCIES, RATE, TIMES
from gwmatter.supernova.curves import noise_curve
from gwmatter.supernova.detectors import check_detectors, check_sky, respond, sky_positions
from gwmatter.supernova.observation import strain_around, to_gps
from gwmatter.supernova.simulations import read_manifest
from gwmatter.supernova.strain import INJECTION_MARK, Strain, is_gwosc, read_strain
from gwmatter.supernova.whitening import estimate_asd, gain, network_snr

NOISE_SECONDS = 32


def inject(
    strain: Sequence[str | Path] = (),
    *,
    bounce: Any,
    out: str | Path,
    noise: str | None = None,
    detectors: Sequence[str] = ("H1", "L1"),
    waveform: str | None = None,
    eos: str | None = None,
    slope: float | None = None,
    distance_kpc: float | None = None,
    snr: float | None = None,
    ra: float | None = None,
    dec: float | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Write one new file a detector, and describe what went into them. No file is overwritten."""
    require(bool(strain) != (noise is not None), "give strain files or --noise, but not both")
    require((distance_kpc is None) != (snr is None), "give one of --distance-kpc and --snr")
    require(0 < (snr or distance_kpc or 0) < 1e9, "--distance-kpc and --snr must be positive")
    check_sky(ra, dec)
    gps = to_gps(bounce)
    signal_rng, sky_rng, noise_rng = np.random.default_rng(seed).spawn(3)
    name, slope, polarisations = _signal(waveform, eos, slope, signal_rng)

    if noise is None:
        around = strain_around(strain, gps)
        names, asds = (
            [s.detector for s in around],
            [estimate_asd(s.at_analysis_rate()) for s in around],
        )
        targets = {Path(path): Path(out) / _output_name(Path(path)) for path in strain}
        require(
            len(set(targets.values())) == len(strain),
            "two strain files have the same name; rename one",
        )
    else:
        check_detectors(detectors)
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
            not target.exists(), f"{target} exists, and is never overwritten; choose another --out"
        )

    sky = sky_positions(ra, dec, 1, sky_rng)
    spectra = respond(names, sky, np.array([gps])).project(polarisations[None].astype(float))
    snr_at_10_kpc = float(network_snr(spectra * np.array([gain(asd) for asd in asds]))[0])
    distance = distance_kpc or 10 * snr_at_10_kpc / (snr or 1)
    about = {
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
    Path(out).mkdir(parents=True, exist_ok=True)
    # The files appear only once all of them are whole.
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        for source, target in targets.items():
            _write(
                source if noise is None else made[source],
                Path(scratch) / target.name,
                signals,
                about,
            )
        for target in targets.values():
            (Path(scratch) / target.name).replace(target)
    return about | {"files": [str(target) for target in targets.values()]}


def _signal(
    waveform: str | None, eos: str | None, slope: float | None, rng: np.random.Generator
) -> tuple[str, float, np.ndarray]:
    require(
        sum(choice is not None for choice in (waveform, eos, slope)) == 1,
        "give one of --waveform, --eos and --slope",
    )
    if waveform is not None:
        manifest, _, name = waveform.rpartition(":")
        require(manifest, "--waveform has the form MANIFEST:NAME")
        (simulation,) = read_manifest(Path(manifest), name)
        return simulation.name, simulation.slope, simulation.strain
    if slope is None:
        slope = {simplify(name): value for name, value in EOS_SLOPES.items()}.get(simplify(eos), 0)
        require(slope, f"--eos {eos} is none of {', '.join(EOS_SLOPES)}")
    require(100 <= slope <= 4000, "--slope must lie between 100 and 4000 Hz/s")
    return (
        f"a phenomenological {eos or 'signal'}{' signal' * bool(eos)}",
        slope,
        waveforms.plain(np.array([slope]), rng),
    )


def _gaussian(curve: str, rng: np.random.Generator) -> np.ndarray:
    length = NOISE_SECONDS * RATE
    asd = noise_curve(curve, fft.rfftfreq(length, 1 / RATE))
    return fft.irfft(fft.rfft(rng.standard_normal(length)) * asd * np.sqrt(RATE / 2))


def _output_name(path: Path) -> str:
    return path.name if h5py.is_hdf5(path) else f"{path.stem}.hdf5"


def _write(
    source: Path | Strain, target: Path, signals: dict[str, np.ndarray], about: dict[str, Any]
) -> None:
    """A GWOSC file keeps its layout and flags; anything else becomes gwpy's HDF5."""
    if isinstance(source, Path) and is_gwosc(source):
        strain, channel = read_strain(source, (0, 0)), "strain/Strain"
        shutil.copyfile(source, target)
    else:
        from gwpy.timeseries import TimeSeries

        strain = read_strain(source) if isinstance(source, Path) else source
        channel = f"{strain.detector}:STRAIN"
        TimeSeries(
            strain.data, t0=strain.start, sample_rate=strain.rate, name=channel, channel=channel
        ).write(target, format="hdf5", compression=None)
    rate = round(strain.rate)
    position = (about["bounce"] - strain.start + TIMES[0]) * rate
    first = round(position)
    spectrum = signals[strain.detector] * np.exp(
        -2j * np.pi * FREQUENCIES * (position - first) / rate
    )
    samples = fft.irfft(spectrum, rate) * rate / RATE
    with h5py.File(target, "r+") as file:
        low, high = np.clip([first, first + rate], 0, len(file[channel]))
        if high > low:
            file[channel][low:high] += samples[low - first : high - first]
        file.attrs[INJECTION_MARK] = json.dumps(about)
