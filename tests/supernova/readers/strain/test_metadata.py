from pathlib import Path

import numpy as np
import pytest
from gwpy.timeseries import TimeSeries, TimeSeriesDict
from support import GPS

from gwmatter.errors import InputError
from gwmatter.supernova.readers.strain.files import read_source


def test_the_detector_comes_from_the_metadata_or_else_the_name():
    samples = np.random.default_rng(0).standard_normal(8192) * 1e-22
    TimeSeries(samples, t0=GPS, sample_rate=4096, name="L1:STRAIN", channel="L1:STRAIN").write(
        "H1.gwf"
    )
    TimeSeries(samples, t0=GPS, sample_rate=4096, name="Strain").write("night_V1.hdf5")
    TimeSeries(samples, t0=GPS, sample_rate=4096, name="Strain").write("night.hdf5")
    for name, detector in (("H1.gwf", "L1"), ("night_V1.hdf5", "V1")):
        (strain,) = read_source(Path(name))
        assert (strain.detector, strain.start) == (detector, GPS) and np.array_equal(
            strain.data, samples
        )
    with pytest.raises(InputError, match="which detector"):
        read_source(Path("night.hdf5"))


def test_a_frames_flags_are_read():
    channels = {
        "H1:GWOSC-4KHZ_R1_STRAIN": (np.full(3 * 4096, 1e-22), 4096),
        "H1:GWOSC-4KHZ_R1_DQMASK": (np.array([127, 19, 0], "u4"), 1),
    }
    frame = {
        name: TimeSeries(values, t0=GPS, sample_rate=rate, name=name, channel=name)
        for name, (values, rate) in channels.items()
    }
    TimeSeriesDict(frame).write("frame.gwf")
    (strain,) = read_source(Path("frame.gwf"))
    assert (strain.missing, strain.flagged) == ({GPS + 2}, {GPS + 1, GPS + 2})


def test_real_flags_are_read(data):
    (strain,) = read_source(data / "strain" / "L-L1_GWOSC_4KHZ_R1-1264316101-32.hdf5")
    assert {second - GPS for second in strain.flagged} == {*range(15, 23), 25}
