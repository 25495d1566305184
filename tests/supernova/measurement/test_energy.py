from pathlib import Path

import numpy as np
import pytest
from support import GPS, refusal

from gwmatter.supernova import predict
from gwmatter.supernova.injection import inject

BOUNCE = GPS + 16
# The chirp's amplitude is 3e-22 at 10 kpc in each polarisation, and it rises from 270 to 1,050 Hz
# in 0.52 s. Its mean squared frequency is 486,000, so its squared rate of strain integrates to
# 8.98e-37 a second. Times c D² / 4G, over the Sun's mass:
ENERGY = 8.98e-37 * 2.998e8 * 3.086e20**2 / (4 * 6.674e-11) / 1.989e30


def injected(distance_kpc):
    time = np.arange(-0.1, 0.6, 1 / 16384)
    wave = 3e-22 * np.exp(2j * np.pi * (300 * time + 750 * (time - 0.1) ** 2)) * (time > 0.08)
    np.savetxt("h.dat", np.c_[time, wave.real, wave.imag])
    Path("m.csv").write_text("path,label,bounce,units\nh.dat,x,0,10 kpc\n")
    return inject(
        noise="O3", bounce=BOUNCE, waveform="m.csv:h", distance_kpc=distance_kpc, out="out"
    )


def test_the_energy_of_a_chirp_by_hand():
    made = injected(4)
    known, unknown = (
        predict(made["files"], BOUNCE, distance_kpc=4, **sky).energy
        for sky in ({"ra": made["ra"], "dec": made["dec"]}, {})
    )
    assert known["median"] == pytest.approx(ENERGY, rel=0.35, abs=0)
    for energy in (known, unknown):
        assert energy["low"] < ENERGY < energy["high"]


def test_nothing_detected_gives_an_upper_limit_that_grows_as_the_distance_squared():
    files = injected(200)["files"]
    near, far = (predict(files, BOUNCE, distance_kpc=kpc).energy for kpc in (20, 200))
    assert list(far) == ["high"] and far["high"] > ENERGY
    assert far["high"] == pytest.approx(100 * near["high"], rel=1e-3, abs=0)
    assert predict(files, BOUNCE).energy is None
    assert "--distance-kpc must" in refusal(
        "supernova", *files, "--bounce", BOUNCE, "--distance-kpc", 0
    )
