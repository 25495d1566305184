import numpy as np
import pytest

from gwmatter.supernova.physics.detectors import respond


def test_antenna_patterns_at_a_detectors_zenith():
    import lal

    gps = 1.3e9
    ra = lal.GreenwichMeanSiderealTime(gps) + np.radians(-119.408)
    response = respond(["H1"], np.array([[ra, np.radians(46.455), 0.3]]), np.array([gps]))
    assert np.linalg.norm(response.patterns) == pytest.approx(1, abs=1e-3)
    assert response.delays[0, 0] == pytest.approx(-6367e3 / 2.998e8, abs=1e-5)
