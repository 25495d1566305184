import json
from pathlib import Path

import h5py
import numpy as np
import pytest

from gwmatter.errors import InputError
from gwmatter.remnant.mergers import Mergers
from gwmatter.remnant.readers.mergers.core_database import measure_lifetime


def waveform(collapse_ms=np.inf, fade_ms=np.inf):
    """The merger is at 10 ms, and two dips to zero follow."""
    time = np.arange(0, 50, 0.02)
    after = (
        0.5
        * np.minimum(np.abs(time - 11), 1)
        * np.minimum(np.abs(time - 14), 1)
        * np.exp(-(time - 10) / fade_ms)
    )
    amplitude = np.where(time <= 10, 0.5 + time / 20, after)
    return time, amplitude * np.exp(-np.maximum(time - 10 - collapse_ms, 0) / 0.05)


def test_a_collapse_is_abrupt_and_final():
    assert measure_lifetime(*waveform(collapse_ms=7)) == pytest.approx((7.15, 7.15), abs=0.1)
    assert measure_lifetime(*waveform()) == pytest.approx((38, np.inf), abs=0.1)
    assert measure_lifetime(*waveform(fade_ms=4)) == pytest.approx((38, np.inf), abs=0.1)


def test_the_real_waveform_does_not_collapse(data):
    table = np.loadtxt(data / "mergers" / "Rh_l2_m2_r00400.txt")
    bounds = measure_lifetime(table[:, 0] * 2.728 * 4.92549e-3, table[:, 4])
    assert bounds == pytest.approx((52.77 - 2 - 11.56, np.inf), abs=0.02)


def write_run(name, spacing, collapses, **extra):
    folder = Path("core", name)
    folder.mkdir(parents=True)
    star = {"id_mass_star": 1.4, "id_spin_star": "0, 0, 0.1", "id_Lambdaell_star": "500, 9, 9"}
    about = {key + s: value for key, value in star.items() for s in "AB"} | {
        "id_eos": "SLy",
        "id_Lambda": 1,
        "id_eccentricity": "",
        "grid_spacing_min": spacing,
    }
    (folder / "metadata.txt").write_text(
        "".join(f"{key} = {value}\n" for key, value in (about | extra).items())
    )
    with h5py.File(folder / "data.h5", "w") as file:
        for radius, collapse in collapses.items():
            time, amplitude = waveform(collapse)
            file[f"rh_22/Rh_l2_m2_r{radius:05}.txt"] = np.column_stack(
                [time / (2.8 * 4.92549e-3), amplitude, 0 * time]
            )


def test_a_core_folder_uses_the_finest_run_and_the_largest_radius():
    write_run("BAM_0001/R01", 0.2, {400: 0.5})
    write_run("BAM_0001/R02", 0.1, {400: 3, 1000: 12})
    write_run("BAM_0002/R01", 0.1, {400: 0.5}, id_eccentricity=0.4)
    (row,) = json.loads(Mergers(path="core").load().rows.to_json(orient="records"))
    assert [
        row[key] for key in ("lambda_tilde", "chi_eff", "lifetime_max_ms", "max_mass")
    ] == pytest.approx([500, 0.1, 12.15, 2.055], abs=0.1)


@pytest.mark.parametrize(
    ("extra", "chi_eff"),
    [
        ({"id_spin_starA": "(0, 0, 0)", "id_spin_starB": "(0.0,0.0,-2e-1)"}, -0.1),
        ({"id_spin_starA": "[0 0 .3]", "id_Lambdaell_starA": "(500., 9, 9)"}, 0.2),
        ({"id_spin_starA": "", "id_spin_starB": "0", "id_type": "Irrotational"}, 0),
        ({"id_eccentricity": "nan", "grid_spacing_min": "n/a"}, 0.1),
    ],
)
def test_core_metadata_in_each_of_its_forms(extra, chi_eff):
    write_run("BAM_0001/R01", 0.1, {400: 12}, **extra)
    inputs = Mergers(path="core").load().inputs
    assert inputs.loc[0, ["lambda_tilde", "chi_eff"]].tolist() == pytest.approx([500, chi_eff])


def test_a_core_folder_without_its_data_says_why():
    write_run("BAM_0001/R01", 0.1, {})
    with pytest.raises(InputError, match="BAM_0001: has no waveform"):
        Mergers(path="core").load()
    Path("core/BAM_0001/R01/data.h5").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match="Git LFS pointer"):
        Mergers(path="core").load()
