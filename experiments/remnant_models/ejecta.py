"""The models of the ejecta and the disc, beside a constant and the published fits."""

import numpy as np
import pandas as pd
from experiments.pages import markdown
from experiments.tools import held_out, pick, sweep

from gwmatter.config import compose_config
from gwmatter.learn.model import QUANTILES
from gwmatter.plan import make_plan
from gwmatter.remnant.physics.collapse import lambda_tilde_to_radius
from gwmatter.remnant.physics.outcomes import LEAST_EJECTA
from gwmatter.remnant.readers.mergers.table import EMBEDDED

SPLITS = {"by_eos": "families", "by_source": "sources"}
SOLAR_MASS_KM = 1.4766


def radius(t):
    return lambda_tilde_to_radius(t.mass_1 + t.mass_2, t.mass_2 / t.mass_1, t.lambda_tilde)


def coughlin(t):
    """Coughlin et al. 2019 (arXiv:1812.04803)."""
    stars = (t.mass_1, t.compactness_1, t.mass_2), (t.mass_2, t.compactness_2, t.mass_1)
    terms = (
        -0.0719 * m * (1 - 2 * c) / c + 0.2116 * m * (other / m) ** -2.905 for m, c, other in stars
    )
    return 10 ** (sum(terms) - 2.42)


def krueger_foucart(t):
    """Krüger and Foucart 2020 (arXiv:2002.07728)."""
    return t.mass_2 * np.maximum(5e-4, np.maximum(0, 1.4820 - 8.1324 * t.compactness_2) ** 1.7784)


def krueger_foucart_from_lambda_tilde(t):
    return krueger_foucart(t.assign(compactness_2=SOLAR_MASS_KM * t.mass_2 / radius(t)))


def nmma(t):
    """Equation 22 of arXiv:2205.08513, with the coefficients that NMMA uses."""
    threshold = (2.38 - 3.606 * SOLAR_MASS_KM * t.max_mass / radius(t)) * t.max_mass
    equality = 0.5 * np.tanh(5.879 * (t.mass_2 / t.mass_1 - 0.886))
    step = np.tanh((0.958 - (t.mass_1 + t.mass_2) / threshold) / 0.057)
    return 10 ** ((-1.725 - 2.337 * equality) * (1 + (-0.564 - 0.437 * equality) * step))


# Each target's preset, its column, and the published fits of it.
TARGETS = {
    "dynamical": ("shipped_ejecta", "ejecta_mass", {"Coughlin et al. 2019": coughlin}),
    "disc": (
        "shipped_disc",
        "disc_mass",
        {
            "Krüger and Foucart 2020": krueger_foucart,
            "the same, with compactness from lambda_tilde": krueger_foucart_from_lambda_tilde,
            "NMMA's fit, which needs max_mass": nmma,
        },
    ),
}


def constant(*overrides):
    """Held-out rows, answered with the training side's own 5, 50 and 95% points."""
    plan, parts = make_plan(compose_config(*overrides)), []
    for fold in plan.folds:
        points = np.quantile(plan.data.targets[fold.train], list(QUANTILES.values()))
        part = plan.data.take(fold.test)
        parts.append(
            part.rows.assign(target=part.targets, **dict(zip(QUANTILES, points, strict=True)))
        )
    return pd.concat(parts)


def row(label, held, table):
    error, cells = table["median"] - table["target"], []
    for errors in (error, error[table["max_mass"].notna()]):
        cells.append("" if errors.isna().any() else f"{np.sqrt(np.mean(errors**2)):.3f}")
    if "low" in table:
        cells.append(f"{table['target'].between(table['low'], table['high']).mean():.0%}")
    return [label, held, *cells, ""][:5]


def measure():
    runs, sections = pd.read_csv(EMBEDDED.with_name("ejecta.csv")), {}
    for target, (preset, column, fits) in TARGETS.items():
        trained = sweep("remnant_models", f"experiment={preset}", f"split={','.join(SPLITS)}")
        rows, known = [], runs.dropna(subset=column)
        for split, held in SPLITS.items():
            rows.append(row("a constant", held, constant(f"experiment={preset}", f"split={split}")))
            rows.append(row("the shipped model", held, held_out(pick(trained, split=split))))
        for label, fit in fits.items():
            truth, said = np.log10(np.maximum([known[column], fit(known)], LEAST_EJECTA[target]))
            rows.append(row(label, "nothing", known.assign(target=truth, median=said)))
        counts = len(known), known["max_mass"].count()
        header = ["model", "held out", "{} rows", "the {1} with a max_mass", "90% interval covers"]
        title = f"{'The disc' if target == 'disc' else 'Dynamical ejecta'}: rms error in dex"
        sections[title] = markdown([cell.format(*counts) for cell in header], rows)
    return sections
