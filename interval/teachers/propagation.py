"""Expectation propagation for a linear model whose classes share one covariance.

The weights have a standard normal prior, and each answer depends on one row times the weights. All
answers' stand-ins are updated at once (Rasmussen and Williams 2006, section 3.6).
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from interval import tuning

# From each row's mean scores and variance, the slope and curvature of its answer's log chance.
Moments = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def _root(rows: np.ndarray) -> np.ndarray:
    """Rows with the same inner products, in no more columns than there are rows."""
    rows = rows.astype(np.float64)
    if len(rows) >= rows.shape[1]:
        return rows
    return np.linalg.cholesky(rows @ rows.T + 1e-6 * np.eye(len(rows)))


def _whitener(rows: np.ndarray) -> np.ndarray:
    """L⁻¹, where L Lᵀ = I + rowsᵀ rows."""
    lower = np.linalg.cholesky(np.eye(rows.shape[1]) + rows.T @ rows)
    return linalg.lapack.dtrtri(lower, lower=True)[0]


class Sites:
    """A Gaussian stand-in for each answer's likelihood: a precision, and precision × mean."""

    def __init__(self, answers: int, classes: int) -> None:
        self.precision, self.pull = np.zeros(answers), np.zeros((answers, classes))
        self.unaided = self.pull, self.precision  # from `_others`, at the last sweep

    def _marginals(self, root: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        white = _whitener(root * np.sqrt(self.precision)[:, None]) @ root.T
        mean = start + white.T @ (white @ (self.pull - self.precision[:, None] * start))
        return mean, np.einsum("dn,dn->n", white, white)

    def _others(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's scores as all the other answers see them: the cavity."""
        kept = np.maximum(1 - variance * self.precision, 1e-4)
        return (mean - variance[:, None] * self.pull) / kept[:, None], variance / kept

    def update(self, rows: np.ndarray, start: np.ndarray, moments: Moments) -> np.ndarray:
        """Update all sites together a few times, for weights with a unit prior and scores that
        begin at `start`. Returns the weights' mean."""
        root = _root(rows)
        for _ in range(tuning.SWEEPS):
            mean, variance = self.unaided = self._others(*self._marginals(root, start))
            slope, curvature = moments(mean, variance)
            shrink = np.maximum(1 - variance * curvature, 0.1)
            precision = curvature / shrink
            pull = precision[:, None] * (mean + variance[:, None] * slope) + slope
            self.precision += tuning.DAMPING * (precision - self.precision)
            self.pull += tuning.DAMPING * (pull - self.pull)
        residual = self.pull - self.precision[:, None] * self._marginals(root, start)[0]
        return rows.T @ residual.astype(np.float32)

    def explained(self, rows: np.ndarray) -> np.ndarray:
        """E such that the weights' covariance is I - Eᵀ E."""
        scaled = rows * np.sqrt(self.precision, dtype=np.float32)[:, None]
        if len(rows) > rows.shape[1]:
            scaled = np.linalg.qr(scaled, mode="r")
        return _whitener(scaled.T).astype(np.float32) @ scaled
