"""What the columns of posterior samples are called, by their producers and by the user."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from gwmatter.errors import InputError, require
from gwmatter.files.tables import name_lookup, simplify

Quantity = Literal["deformability", "spin", "distance", "weight"]
IGNORE = "ignore"
_MASSES = {
    "mass_1": ("m1", "primary_mass"),
    "mass_2": ("m2", "secondary_mass"),
    "chirp_mass": ("mc", "mchirp"),
    "total_mass": ("mtot", "mtotal"),
}
_FRAMES = {
    "": ("{}",),
    "_source": ("{}_source", "{}_source_frame", "{}_src", "src_{}", "source_{}"),
    "_detector": ("{}_detector", "{}_detector_frame", "{}_det", "det_{}", "redshifted_{}"),
}
_STARS = {
    "lambda_{}": ("l{}",),
    "spin_{}z": ("s{}z", "a{}z", "chi_{}", "chi_{}z"),
    "a_{}": ("spin{}", "spin{}_a", "a_spin{}", "s{}", "s{}_mag"),
    "tilt_{}": ("spin{}_polar", "a_{}_polar", "tilt_spin{}", "theta_{}l", "s{}_theta"),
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
        "mass_ratio": ["q", "asym_massratio", "inverted_mass_ratio", "invq"],
        "symmetric_mass_ratio": ["eta", "sym_massratio"],
        # A search's effective distance is no distance, and has no place here.
        "luminosity_distance": [
            "luminosity_distance_Mpc",
            "distance",
            "distance_Mpc",
            "dist",
            "dist_Mpc",
            "d_L",
            "d_luminosity",
        ],
        "log_distance": ["log_luminosity_distance"],
        "redshift": ["z"],
        "lambda_tilde": ["lambdat", "lam_tilde"],
        "delta_lambda_tilde": ["dlambdat", "dlam_tilde", "delta_lambda"],
        "lambda_common": ["lambdasym"],
        "chi_eff": [],
        "weight": ["weights"],
        "log_weight": ["log_weights", "log_w", "logwt", "ln_weight", "ln_weights"],
        "geocent_time": ["geocent_end_time"],
    }
)
column_name = name_lookup(_SPELLINGS)

# The parameters of an EOS or of a universal relation, simplified, as the samplers name them.
_EOS_PARAMETER = (
    r"eos.*|radius[12](km)?|logp1|logpressure|(sd|spectraldecomposition)gamma0|lambdas(ymmetric)?"
)
# Searched for in the words of a name that is not understood.
_SUSPICIOUS: dict[Quantity, str] = {
    "deformability": r"lambda|λ|deform|love|tild|\b(d?lam|tid[ae]|compactn|lt\b)"
    r"|^(kappa|k 2|l [ab12]\b)",
    "spin": r"spin|χ|tilt|\b(chi(?!rp|sq)|xi\b)|^[as] ?([12]|z\b|eff)|^theta [12]",
    "distance": r"dist|redshift|comoving|\b[kmg]pc\b|^(d|dl|dlum|z)\b",
    "weight": r"weight|wgt|multiplicity|\b(log|ln)?(w|wt|wts)\b",
}
# Understood, and no help: in-plane and final spins, post-Newtonian orders, a detector's own
# columns, and a search's effective distance.
_HARMLESS = (
    r"(spin|[as]|chi)[12]([xy]n?|inplane|azimuthal)|chip(2spin|infinity.*)?|phispin[12]|finalspin.*"
    r"|.*(order|spino|tideo)|[hlv]1.*(snr|time|delay|amp|phase|calib|spcal|logl).*|eff(ective)?dist.*"
)
# A column that the user names must not lose to one that the reader would prefer.
_PREFERRED_TO = {
    "lambda_[12]": "(delta_)?lambda_tilde",
    "lambda_common": "(delta_)?lambda_(tilde|[12])",
    "spin_.z": "chi_eff",
    "(a|cos_tilt)_.": "chi_eff|spin_.z",
    "tilt_.": "chi_eff|spin_.z|cos_tilt_.",
    "luminosity_distance": "redshift",
    "log_distance": "redshift|luminosity_distance",
    "log_weight": "weight",
}


class Naming:
    """The known names, amended by the user's ``{our name or "ignore": the file's name(s)}``."""

    def __init__(self, columns: Mapping[str, str | Sequence[str]] | None = None) -> None:
        self._given: dict[str, str] = {}
        self._ours: dict[str, str | None] = {}
        for name, theirs in (columns or {}).items():
            ours = column_name(name)
            require(
                ours or name == IGNORE,
                f"`columns` does not know {name}; NAME is {IGNORE}, {', '.join(_SPELLINGS)}",
            )
            for written in [theirs] if isinstance(theirs, str) else theirs:
                require(
                    simplify(written) not in self._ours
                    and (ours is None or ours not in self._ours.values()),
                    f"`columns={{'{name}': '{written}'}}` repeats a name; give each once",
                )
                self._given[simplify(written)], self._ours[simplify(written)] = written, ours
        named = set(filter(None, self._ours.values()))
        rivals = (r for own, r in _PREFERRED_TO.items() if any(re.fullmatch(own, n) for n in named))
        self._replaced = re.compile("|".join([*named, *rivals]))

    def __call__(self, written: str) -> str | None:
        """Our name for a column, or None if it is not to be read."""
        if self._ours and simplify(written) in self._ours:
            return self._ours[simplify(written)]
        name = column_name(written)
        return None if name and self._replaced.fullmatch(name) else name

    def untouched(self, header: Sequence[str]) -> list[str]:
        """The names in ``header`` that the user has said nothing about."""
        present = set(map(simplify, header))
        for key, written in self._given.items():
            if key not in present:
                raise InputError(f"has no column called {written}; check `columns`")
        return [written.strip() for written in header if simplify(written) not in self._ours]


def is_mass(name: str | None) -> bool:
    return name is not None and name.removesuffix("_source").removesuffix("_detector") in _MASSES


def is_eos_parameter(written: str) -> bool:
    return re.fullmatch(_EOS_PARAMETER, simplify(written)) is not None


def may_be(quantity: Quantity, written: str) -> bool:
    """Whether a column is not understood, and its name suggests that quantity."""
    if column_name(written) or re.fullmatch(_HARMLESS, simplify(written)):
        return False
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", written.casefold()))
    is_suspicious = re.search(_SUSPICIOUS[quantity], words) is not None
    return is_suspicious or (quantity == "deformability" and is_eos_parameter(written))
