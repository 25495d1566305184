import pytest

from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.generation import events


def test_snr_follows_distance_and_inclination():
    def snr(**settings):
        return Supernovae(events=40, **settings).load().rows["snr"].to_numpy()

    assert snr(distance_kpc=2, inclination_deg=30) == pytest.approx(snr() / 8, rel=1e-4)
    assert snr(snr=25) == pytest.approx(25)


def test_events_are_cached_and_do_not_depend_on_the_threads(monkeypatch, tmp_path):
    first = Supernovae(events=200, seed=7).load()
    monkeypatch.setenv("GWMATTER_CACHE", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert Supernovae(events=200, seed=7).load().fingerprint == first.fingerprint
    monkeypatch.setattr(events, "generate", lambda *_: pytest.fail("generated again"))
    assert Supernovae(events=200, seed=7, maps="fine").load().rows.equals(first.rows)


def test_a_realisation_stays_in_one_block():
    rows = Supernovae(events=400, realisations=6, blocks=3).load().rows
    assert rows.groupby("waveform")["group"].nunique().tolist() == [1] * 30
    assert rows.groupby("label")["group"].nunique().tolist() == [3] * 5
