"""Whether texts are like those that a model was taught on, going by their embeddings.

The taught texts are kept as the centres of small groups, and the spread around those, so a model
holds no single text's embedding. A text's *residual* is what the nearest centre leaves of it, in
units of that spread.

Axes: n texts, d dimensions.
"""

from dataclasses import dataclass

import numpy as np

from interval import tuning, vectors

_FOLDS, _STEPS = 4, 4


def _residuals(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return points - centres[((centres**2).sum(1) - 2 * points @ centres.T).argmin(1)]


def _fit(vectors_n_d: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """The matrix that evens out the spread, and the centres after it."""
    count = min(tuning.FAMILIAR_GROUPS, len(vectors_n_d) // tuning.FAMILIAR_GROUP_SIZE)
    points = vectors.unit(vectors_n_d - vectors_n_d.mean(0))
    leads = vectors.centres(points, (points @ points[:count].T).argmax(1), _STEPS)
    members = vectors.members((points @ leads.T).argmax(1))
    sizes = members.sum(0)
    centres = members.T @ vectors_n_d / sizes[:, None]
    left = vectors_n_d - members @ centres
    spread, axes = np.linalg.eigh(left.T @ left / len(left))
    evening = (axes / np.sqrt(spread.clip(0) + ridge)).astype(np.float32)
    return evening, centres[sizes >= tuning.GROUP] @ evening


@dataclass(frozen=True, eq=False)
class Familiar:
    """Float32 arrays. The last two are measured on taught texts that the fit had not seen."""

    evening: np.ndarray  # d × d
    centres: np.ndarray
    lengths: np.ndarray  # a residual's median, and the one that only `USUALLY_UNLIKE` exceed
    spread: np.ndarray  # of residuals along the direction of another

    @classmethod
    def of(cls, vectors_n_d: np.ndarray) -> "Familiar":
        """The texts must be in random order."""
        size, width = vectors_n_d.shape
        # Few texts leave most directions unseen, and those must not all look strange.
        ridge = float(vectors_n_d.var(0).mean()) * (tuning.FAMILIAR_RIDGE + width / size) + 1e-9
        lengths, along = [], []
        for fold in range(_FOLDS):
            held = np.arange(size) % _FOLDS == fold
            evening, centres = _fit(vectors_n_d[~held], ridge)
            left = _residuals(vectors_n_d[held] @ evening, centres)
            lengths.append(np.linalg.norm(left, axis=1))
            along.append((left @ vectors.unit(left).T)[~np.eye(len(left), dtype=bool)])
        bars = np.quantile(np.hstack(lengths), [0.5, 1 - tuning.USUALLY_UNLIKE]).astype("f4")
        return cls(*_fit(vectors_n_d, ridge), bars, np.hstack(along).std(keepdims=True))

    def strangeness(self, vectors_n_d: np.ndarray) -> np.ndarray:
        """Above 1 for a text that is unlike anything taught: one that is far from every centre, or
        fairly far in the same direction as the others given with it."""
        left = _residuals(vectors_n_d @ self.evening, self.centres)
        (median, far), length = self.lengths + 1e-9, np.linalg.norm(left, axis=1)
        together = (left * vectors.unit(left.sum(0) - left)).sum(1) / (self.spread + 1e-9)
        return np.maximum(length / far, np.minimum(together / tuning.TOGETHER, length / median))
