import numpy as np
import pytest

from gwmatter.remnant.physics import conversions


def test_redshifts_match_astropy():
    from astropy.cosmology import Planck15

    redshifts = np.geomspace(1e-3, 5, 30)
    assert conversions.distance_to_redshift(
        Planck15.luminosity_distance(redshifts).value
    ) == pytest.approx(redshifts, rel=1e-3)
