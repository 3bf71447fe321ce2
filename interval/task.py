"""What an answer about a text is. Nothing else needs to know.

Axes: n texts, k classes.
"""

from collections.abc import Sequence

import numpy as np

from interval import tuning


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the last axis. SciPy's is several times slower for a few classes."""
    by_class = np.ascontiguousarray(np.moveaxis(scores, -1, 0))
    raised = np.exp(by_class - by_class.max(0))
    return np.moveaxis(raised / raised.sum(0), 0, -1)


def one_hot(labels: Sequence[int] | np.ndarray, classes: int) -> np.ndarray:
    return (np.asarray(labels)[:, None] == np.arange(classes)).astype(np.float32)


def blur(variance: np.ndarray | float) -> np.ndarray:
    """What to divide scores by so that probabilities allow for their variance (MacKay 1992)."""
    return np.sqrt(1 + np.float32(np.pi / 4) * variance)


class Task:
    """Each text has exactly one class."""

    targets = staticmethod(one_hot)  # answers as rows of probabilities
    probabilities = staticmethod(softmax)  # scores as the same

    def doubt(self, probs_n_k: np.ndarray) -> np.ndarray:
        """The curvature of the likelihood: 0 for a sure class, and 1/2 from an even pair on."""
        return np.clip(1 - np.einsum("nk,nk->n", probs_n_k, probs_n_k), 0, 0.5)

    def likelihood(
        self,
        targets_n_k: np.ndarray,
        mean_n_k: np.ndarray,
        variance_n: np.ndarray,
        trust_n: np.ndarray | float = 1,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The slope and curvature of each answer's log probability, given Gaussian scores. An
        answer that is very unlikely is taken for a slip, and pulls less. So does one that is
        not trusted."""
        scale = blur(variance_n)
        probs = softmax(mean_n_k / scale[:, None])
        right = np.einsum("nk,nk->n", probs, targets_n_k) * trust_n
        trust = right / (right + (1 - trust_n + tuning.SLIP) / targets_n_k.shape[1])
        slope = (targets_n_k - probs) * (trust / scale)[:, None]
        return slope, trust * self.doubt(probs) / scale**2

    def loss(self, probs_n_k: np.ndarray, targets_n_k: np.ndarray) -> np.ndarray:
        """Each text's cross-entropy. Its slope in the scores is `probs - targets`."""
        return -(targets_n_k * np.log(probs_n_k + 1e-30)).sum(1)

    def decision(
        self, probs_n_k: np.ndarray, factors_k: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each text's class, when some are favoured by a factor, and the confidence in it."""
        best = (probs_n_k * factors_k).argmax(1)
        return best, probs_n_k[np.arange(len(best)), best]


ONE_CLASS = Task()
