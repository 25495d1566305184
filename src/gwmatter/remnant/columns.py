"""The one table of column names for every posterior format."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from gwmatter.errors import InputError
from gwmatter.files.tables import name_lookup

Values = dict[str, np.ndarray]
MAX_SAMPLES = 20_000_000
_MASSES = {
    "mass_1": ("m1",),
    "mass_2": ("m2",),
    "chirp_mass": ("mc", "mchirp"),
    "total_mass": ("mtot", "mtotal"),
}
_FRAMES = {
    "": ("{}",),
    "_source": ("{}_source", "{}_source_frame", "{}_src", "src_{}", "source_{}"),
    "_detector": ("{}_detector", "{}_detector_frame", "{}_det", "det_{}", "redshifted_{}"),
}
_STARS = {
    "lambda_{}": (),
    "spin_{}z": ("s{}z", "a{}z", "chi_{}", "chi_{}z"),
    "a_{}": ("spin{}", "spin{}_a"),
    "tilt_{}": ("spin{}_polar",),
    "cos_tilt_{}": (),
}
_SPELLINGS = (
    {
        name + frame: [
            form.format(spelling) + unit
            for spelling in (name, *others)
            for form in forms
            for unit in ("", "_Msun")
        ]
        for name, others in _MASSES.items()
        for frame, forms in _FRAMES.items()
    }
    | {
        name.format(star): [other.format(star) for other in others]
        for name, others in _STARS.items()
        for star in "12"
    }
    | {
        "mass_ratio": ["q"],
        "symmetric_mass_ratio": ["eta"],
        # A search's effective distance is no distance, and has no place here.
        "luminosity_distance": [
            "luminosity_distance_Mpc",
            "distance",
            "distance_Mpc",
            "dist",
            "dist_Mpc",
            "d_L",
        ],
        "log_distance": [],
        "redshift": ["z"],
        "lambda_tilde": ["lambdat", "lam_tilde"],
        "lambda_common": ["lambdasym"],
        "chi_eff": [],
        "weight": ["weights"],
        "log_weight": ["log_weights", "log_w", "logwt", "ln_weight", "ln_weights"],
        # Only their presence matters: each shows that the samples were drawn under an EOS prior.
        "eos": [
            "radius_1",
            "radius_1_km",
            "logp1",
            "sdgamma0",
            "eos_spectral_gamma_0",
            "eos_spectral_pca_gamma_0",
            "eos_polytrope_gamma_0",
            "lambda_symmetric",
        ],
    }
)
column_name = name_lookup(_SPELLINGS)


@dataclass
class Columns:
    """What a file holds, under the table's names, and what is known about it.

    ``frame`` is that of masses whose names do not tell, where the format itself does.
    """

    values: Values
    notes: list[str] = field(default_factory=list)
    frame: Literal["source", "detector"] | None = None
    flat_in_lambda_tilde: bool = False
    chirp_mass_only: bool = False

    def override(self, stated: Values) -> None:
        """Let a stated lambda_tilde or chi_eff replace whatever the file says of it."""
        if "lambda_tilde" in stated:
            self.flat_in_lambda_tilde = True
            self.values = {
                n: v for n, v in self.values.items() if not n.startswith(("lambda", "eos"))
            }
        self.values |= stated
        self.notes += [f"{name} is {value[0]:g}, as given." for name, value in stated.items()]


def is_mass(name: str | None) -> bool:
    return name is not None and name.removesuffix("_source").removesuffix("_detector") in _MASSES


def checked(values: Values, name: str, low: float, high: float) -> np.ndarray:
    column = values[name]
    good = (low <= column) & (column <= high)
    if not good.all():
        row = int(np.argmin(good))
        where = f" in sample {row + 1}" if np.ptp(column) != 0 else ""
        raise InputError(
            f"{name} is {column[row]:g}{where}, but must lie between {low:g} and {high:g}"
        )
    return column
