import numpy as np
import pytest
from gwpy.astro import sensemon_range
from gwpy.frequencyseries import FrequencySeries

from gwmatter.errors import InputError
from gwmatter.supernova.readers.curves import noise_curve


def test_a_curve_may_be_an_asd_or_a_psd():
    for power in (1, 2):
        np.savetxt("curve.txt", [[10, 1e-22**power], [4000, 1e-22**power]])
        assert noise_curve("curve.txt", np.array([500.0])) * 1e22 == pytest.approx(1)


def test_the_total_of_a_curves_parts_is_found_by_its_values():
    frequency = np.geomspace(5, 4000, 60)
    low, high, limit = 1e-23 * (frequency / 100) ** np.array([[-2], [1], [-1]])
    at = frequency[[25, 50]]

    def read(*curves):
        np.savetxt("curve.txt", np.column_stack([frequency, *curves]), "%.4e")
        return noise_curve("curve.txt", at) * 1e23

    added, combined = np.hypot(low, high), 1 / np.hypot(1 / low, 1 / high)
    assert read(added, low, high, limit) == pytest.approx(read(added), rel=1e-3)
    assert read(low**2, high**2, added**2) == pytest.approx(read(added), rel=1e-3)
    assert read(low, high, combined) == pytest.approx(read(combined), rel=1e-3)
    for curves in ((added, 1.01 * added), (added, 2 * added, 5 * added)):
        with pytest.raises(InputError, match="none is the total"):
            read(*curves)


def test_the_o3_curve_is_near_the_measured_one(data):
    band = np.arange(200.0, 1600)
    ratio = noise_curve(str(data / "noise-curves" / "O3b_L1.txt"), band) / noise_curve("O3", band)
    assert np.median(ratio) == pytest.approx(1.2, abs=0.2)


@pytest.mark.parametrize(("name", "mpc"), [("O3", 140), ("O4", 175)])
def test_a_named_curve_has_the_range_that_ligo_t1800545_gives_it(name, mpc):
    psd = FrequencySeries(noise_curve(name, np.arange(10.0, 2000)) ** 2, f0=10, df=1)
    assert sensemon_range(psd).value == pytest.approx(mpc, rel=0.05)
