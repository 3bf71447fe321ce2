"""What a question is expected to teach, in one currency for texts and rules.

An answer's gain is the variance that it should remove from the scores of the texts in doubt.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from interval.learning.answers import Shares, blur, doubt, softmax
from interval.learning.posterior import Posterior

WITNESSES = 256


def evenly(weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A sample in proportion to the weights, without randomness: positions and their shares."""
    total = np.cumsum(weights + 1e-9, dtype=np.float64)
    points = (np.arange(count) + 0.5) / count * total[-1]
    at, times = np.unique(total.searchsorted(points), return_counts=True)
    return at, (times / count).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Stakes:
    """How much each text of the sample has to gain, and a few texts that stand for them all."""

    belief: Posterior
    of_docs: np.ndarray  # sums to 1
    witnesses: np.ndarray  # their rows times the covariance, weighted

    @staticmethod
    @lru_cache(maxsize=1)
    def of(belief: Posterior) -> "Stakes":
        probs = belief.sample_probs
        # Macro-F1 counts a mistake in a rare class for more.
        rarity = (probs.mean(0) + 0.1 / probs.shape[1]) ** -RARITY
        stakes = (doubt(probs) ** POWER + 1e-6) * (probs @ rarity)
        docs, shares = evenly(stakes, WITNESSES)
        witnesses = belief.times_covariance(belief.design.rows(docs)) * np.sqrt(shares)[:, None]
        return Stakes(belief, stakes / stakes.sum(), witnesses)

    def _reach(self, rows: np.ndarray) -> np.ndarray:
        """The mean squared covariance of each row's score with those of the texts in doubt."""
        covariance = rows @ self.witnesses.T
        squares = covariance * covariance
        # The largest is left out: it is the text itself whenever that is a witness.
        return squares.sum(1) - squares.max(1) * (len(self.witnesses) > 1)

    def of_texts(self, docs: np.ndarray) -> np.ndarray:
        rows = self.belief.design.rows(docs)
        scale = blur(self.belief.variance(rows))
        probs = softmax(rows @ self.belief.weights / scale[:, None])
        return doubt(probs) / scale**2 * self._reach(rows)

    def of_rules(self, covers: sparse.csr_array, label: int) -> np.ndarray:
        belief, labels = self.belief, np.full(covers.shape[0], label)
        shares = Shares.around(covers, labels, belief.sample_probs, belief.scale)
        rows = belief.design.means(shares.weights)
        # A judged rule also becomes a feature, which reaches its own matches.
        own = belief.rule_variance
        variance = belief.variance(rows)
        reach = self._reach(rows) + (covers @ self.of_docs) * own * (own + 2 * variance)
        return shares.information(variance + own) * reach


RARITY, POWER = 0.5, 1.0
