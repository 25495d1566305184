"""Logistic stages under a Gaussian prior, with draws from Laplace's form of their posterior."""

import numpy as np

from gwmatter.learn.stages import set_likelihood, sigmoid

_MOST_STEPS = 100
_TOLERANCE = 1e-6


def posterior_draws(
    design: np.ndarray,
    possible: np.ndarray,
    weight: np.ndarray,
    prior_mean: np.ndarray,
    prior_scale: np.ndarray,
    noise: np.ndarray,
) -> np.ndarray:
    """(member, stage, term) coefficients of the log-odds of passing each stage.

    ``design`` is (row, term) and ``possible`` each row's mask of classes. The prior is (stage,
    term), and a scale of zero fixes a coefficient. ``noise`` is standard normal, like the result.
    """
    # A row that may be of every class from a stage onwards says nothing about that stage.
    informs = ~np.logical_and.accumulate(possible.T[::-1])[::-1][:-1]
    scaled, start = design * prior_scale[:, None], prior_mean @ design.T

    def assess(shift: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, its gradient and each stage's curvature, in units of the prior's scale."""
        passing = sigmoid(start + (scaled @ shift[..., None])[..., 0])
        likelihood, reached = set_likelihood(passing, possible.T)
        surplus = (reached[1:] - reached[:-1] * passing) * weight
        variance = informs * reached[:-1] * passing * (1 - passing) * weight
        return (
            0.5 * (shift**2).sum() - weight @ np.log(likelihood),
            shift - (surplus[:, None] @ scaled)[:, 0],
            np.eye(shift.shape[1]) + (scaled * variance[..., None]).mT @ scaled,
        )

    shift, length = np.zeros(prior_mean.shape), 1.0
    loss, gradient, curvature = assess(shift)
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        if (step * gradient).sum() < _TOLERANCE:
            break
        if (tried := assess(shift - length * step))[0] < loss:
            shift, length, (loss, gradient, curvature) = shift - length * step, 1.0, tried
        else:
            length /= 2
    scatter = np.linalg.solve(np.linalg.cholesky(curvature).mT, noise.transpose(1, 2, 0))
    return prior_mean + prior_scale * (shift + scatter.transpose(2, 0, 1))
