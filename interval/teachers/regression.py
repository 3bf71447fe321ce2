"""Penalised logistic regression on soft labels."""

import numpy as np
from scipy import optimize, sparse

from interval import tuning
from interval.task import Task


def regress(
    task: Task, dense: np.ndarray, terms: sparse.csr_array, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights of the dense features, those of the terms, and the bias."""
    width, classes = dense.shape[1], targets.shape[1]
    # The optimiser needs far fewer steps where all directions curve alike.
    spread, axes = np.linalg.eigh(dense.T @ dense)
    stretch = (1 + np.append(spread.clip(0), len(dense)) / 10) ** -0.5
    turned = np.hstack([dense @ axes, np.ones((len(dense), 1), np.float32)]) * stretch.astype("f4")
    term_stretch = (1 + terms.power(2).sum(0) / 10) ** -0.5
    terms = terms @ sparse.diags_array(term_stretch)
    stretch = np.concatenate([stretch, term_stretch]).astype(np.float32)[:, None]
    penalty, transposed = tuning.PENALTY * stretch**2, terms.T

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        w = flat.astype(np.float32).reshape(-1, classes)
        probs = task.probabilities(turned @ w[: width + 1] + terms @ w[width + 1 :])
        error = weights[:, None] * (probs - targets)
        value = weights @ task.loss(probs, targets) + (penalty * w * w).sum() / 2
        slope = np.vstack([turned.T @ error, transposed @ error]) + penalty * w
        return float(value), slope.ravel().astype(np.float64)

    options = {"maxiter": tuning.STEPS, "maxcor": 5, "ftol": 1e-4}
    found = optimize.minimize(
        loss, np.zeros(len(stretch) * classes), jac=True, method="L-BFGS-B", options=options
    )
    w = found.x.astype(np.float32).reshape(-1, classes) * stretch
    return axes @ w[:width], w[width + 1 :], w[width]
