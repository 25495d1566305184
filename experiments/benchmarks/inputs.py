"""Inputs of any size, so that the benchmarks need no download."""

import sqlite3
from contextlib import closing
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from gwmatter.remnant.readers.mergers.table import EMBEDDED
from gwmatter.supernova.readers.curves import noise_curve

START = 1264316101


def posterior(samples, suffix):
    """Like GW170817's, in the layout of GWTC-1."""
    rng, path = np.random.default_rng(samples), Path(f"posterior-{samples}.{suffix}")
    ratio = rng.uniform(0.7, 1, samples)
    heavier = 1.1977 * (1 + ratio) ** 0.2 / ratio**0.6
    table = pd.DataFrame(
        {
            "m1_detector_frame_Msun": heavier,
            "m2_detector_frame_Msun": heavier * ratio,
            "luminosity_distance_Mpc": rng.uniform(25, 50, samples),
        }
        | {f"lambda{star}": rng.gamma(2, 220, samples) for star in "12"}
        | {f"spin{star}": rng.uniform(0, 0.05, samples) for star in "12"}
        | {f"costilt{star}": rng.uniform(-1, 1, samples) for star in "12"}
    )
    if suffix == "csv":
        table.to_csv(path, index=False)
    elif suffix == "dat":
        np.savetxt(path, table, "%16.8f", header=" ".join(table))
    else:
        with h5py.File(path, "w") as file:
            file["IMRPhenomPv2NRT_lowSpin_posterior"] = table.to_records(index=False)
    return path


def binaries(count):
    rng = np.random.default_rng(count)
    return pd.DataFrame(
        {"mass_1": rng.uniform(1.2, 2, count), "mass_2": rng.uniform(1.1, 1.5, count)}
    )


def mergers(copies):
    table = pd.concat([pd.read_csv(EMBEDDED)] * copies)
    table["lambda_tilde"] *= np.random.default_rng(0).lognormal(0, 0.05, len(table))
    table.to_csv(path := f"mergers-{copies}.csv", index=False)
    return path


def strain(seconds, rate=4096):
    """H1 and L1 in GWOSC's layout, compressed as it serves them."""
    rng, paths = np.random.default_rng(seconds), []
    asd = noise_curve("O3", np.fft.rfftfreq(seconds * rate, 1 / rate))
    for detector in ("H1", "L1"):
        paths.append(Path(f"{detector[0]}-{detector}_GWOSC-{START}-{seconds}.hdf5"))
        noise = np.fft.irfft(
            np.fft.rfft(rng.standard_normal(seconds * rate)) * asd * np.sqrt(rate / 2)
        )
        with h5py.File(paths[-1], "w") as file:
            samples = file.create_dataset(
                "strain/Strain", data=noise, compression="gzip", compression_opts=1
            )
            samples.attrs.update(Xstart=START, Xspacing=1 / rate)
    return paths


def multiply_runs(path, total):
    """Copy a store's finished run in SQL, since training thousands would take hours."""
    with closing(sqlite3.connect(path)) as database, database:
        (original,) = database.execute(
            "SELECT run_uuid FROM tags WHERE key = 'benchmark'"
        ).fetchone()
        (present,) = database.execute("SELECT count(*) FROM runs").fetchone()
        rng = np.random.default_rng(total)
        for table in ("runs", "params", "tags", "metrics", "latest_metrics"):
            rows = pd.read_sql(
                f"SELECT * FROM {table} WHERE run_uuid = ?", database, params=[original]
            )
            copies = rows.iloc[np.tile(np.arange(len(rows)), total - present)].copy()
            copies["run_uuid"] = np.repeat([f"{k:032x}" for k in range(present, total)], len(rows))
            if "metrics" in table:
                copies["value"] *= rng.uniform(0.8, 1.2, len(copies))
            copies.to_sql(table, database, if_exists="append", index=False)
