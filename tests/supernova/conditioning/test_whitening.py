import numpy as np
from gwpy.timeseries import TimeSeries

from gwmatter.supernova.conditioning.whitening import whiten


def assert_whitens_like_gwpy(series):
    """Compared in the band that gwmatter keeps."""
    ours = TimeSeries(
        whiten(series.value)[0].astype(float), t0=series.t0.value + 1, sample_rate=4096
    )
    theirs = series.whiten(1, 0.5, method="median").crop(*ours.span)
    ours, theirs = (np.fft.rfft(each.value)[30 * 80 : 30 * 1500] for each in (ours, theirs))
    assert np.std(ours - theirs) < 0.02 * np.std(theirs)


def test_whitening_agrees_with_gwpy():
    white = np.random.default_rng(0).standard_normal(32 * 4096)
    assert_whitens_like_gwpy(
        TimeSeries(1e-22 * (white + np.convolve(white, np.hanning(40), "same")), sample_rate=4096)
    )


def test_whitening_agrees_with_gwpy_on_real_strain(data):
    assert_whitens_like_gwpy(
        TimeSeries.read(
            data / "strain" / "H-H1_GWOSC_4KHZ_R1-1264316101-32.hdf5", format="hdf5.gwosc"
        )
    )
