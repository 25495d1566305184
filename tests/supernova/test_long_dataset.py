"""Long maps, and the searches and the tracker that learn from them."""

from pathlib import Path

import numpy as np
import pytest
from support import GPS, strain_with, sweep, write_chirp, write_gwosc

from gwmatter import pipeline
from gwmatter.errors import InputError
from gwmatter.learn.fitting import Recipe
from gwmatter.supernova import predict
from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL
from gwmatter.supernova.long_dataset import LongSupernovae
from gwmatter.supernova.searches import ExcessPower, RisingTracks
from gwmatter.tracking import load_model

LONG = "dataset=supernovae_long"


def test_a_maps_excess_is_the_squared_snr_and_noise_has_none():
    data = LongSupernovae(events=80, snr=40, detectors=["H1"], glitch_fraction=0).load()
    excess = (data.inputs.astype(float) - 1).sum(axis=(1, 2, 3)) * ENERGY_PER_PIXEL
    is_noise = data.labels == 1
    # A lone detector loses the opening burst, which passes for a glitch.
    assert np.quantile(excess[~is_noise], 0.75) == pytest.approx(1600, rel=0.12)
    assert (
        abs(excess[is_noise].mean()) < 60 and data.rows["snr"].isna().tolist() == is_noise.tolist()
    )
    far = LongSupernovae(events=20, distance_kpc=7).load().rows
    assert far["distance_kpc"].dropna().to_numpy() == pytest.approx(7)


def test_a_search_is_trained_scored_and_used_in_a_verdict(store):
    ours = pipeline.train(LONG, "dataset.events=1200", "model.estimator.features=12")
    assert "version 1" in ours.registration and 0.6 < ours.metrics["efficiency"] < 0.95
    along = ours.tables["scores_by_axis"].query("axis == 'snr'")["efficiency"]
    assert along.iloc[0] < 0.4 and along.iloc[-1] > 0.9
    strain, model = strain_with(sweep(300, 1500), 30), load_model("models:/supernova-detector/1")
    verdict = predict(strain, GPS + 16, search_model=model)
    assert verdict.detected and "models:/supernova-detector/1" in verdict.model
    with pytest.raises(
        InputError, match="`model` needs a classifier trained with dataset=supernovae,"
    ):
        predict(strain, GPS + 16, model=model)


def test_the_shipped_search_finds_more_than_its_baselines(store):
    training = LongSupernovae(events=600, snr=[6, 30]).load()
    for estimator in (ExcessPower(10), RisingTracks()):
        Recipe(estimator).fit(training).save(Path(type(estimator).__name__))
    models = ["shipped:supernova-detector", "ExcessPower", "RisingTracks"]
    events = ("dataset.events=1500", "dataset.snr=11", "dataset.seed=1")
    ours, *others = (result.metrics["efficiency"] for result in pipeline.evaluate(models, *events))
    assert ours > max(others) + 0.05 and min(others) > 0.1


def test_the_tracker_learns_from_decoys_that_are_not_scored(store):
    events = (
        "dataset.events=200",
        "dataset.snr=60",
        "trainer.max_epochs=1",
        "trainer.batch_size=16",
    )
    result = pipeline.train(LONG, "model=tracker", *events)
    rows = result.tables["held_out"]
    assert (rows["answered"] == (rows["kind"] == "supernova")).all() and not rows["answered"].all()
    # Slopes that are even in their logarithm scatter by 850 Hz/s.
    assert result.metrics["rmse"] < 700
    model = load_model(f"runs:/{result.run_id}/model")
    assert model.estimator.beliefs(result.plan.data.inputs[:2]).ridge.sum(axis=2) == pytest.approx(
        1
    )
    with pytest.raises(InputError, match="which this dataset lacks"):
        pipeline.train("dataset=supernovae", "dataset.events=20", "model=tracker")


def test_waveforms_keep_their_length_in_real_noise_with_real_glitches():
    for detector in ("H1", "L1"):
        write_gwosc(detector)
    files = write_chirp("long.dat", 700, end=1.4), write_chirp("short.dat", 700, end=0.4)
    Path("m.csv").write_text(
        "path,label,bounce,units\n" + "".join(f"{f},x,0.2,10 kpc\n" for f in files)
    )
    glitches = np.random.default_rng(0).standard_normal((3, 4 * 4096))
    glitches[:, 2 * 4096] = 100
    np.savez("glitches.npz", whitened=glitches)
    settings = {
        "waveforms": "m.csv",
        "noise": "strain",
        "glitch_fraction": 1,
        "snr": 60,
        "blocks": 2,
    }
    data = LongSupernovae(events=60, glitches="glitches.npz", sky_known=0, **settings).load()
    late = (data.inputs[:, 0, :, 60:].astype(float) - 1).sum(axis=(1, 2)) * ENERGY_PER_PIXEL
    typical = data.rows.assign(late=late).groupby("waveform")["late"].median()
    # The glitches, of squared SNR 10,000 or so, are cut out of the noise.
    assert typical["long"] > 800 and abs(typical["short"]) < 150 and abs(typical[""]) < 150
    np.savez("glitches.npz", whitened=glitches[:, :4096])
    with pytest.raises(InputError, match="4 s or more"):
        LongSupernovae(events=60, glitches="glitches.npz").load()
