"""How likely each verdict is, given class scores that are known only roughly.

The likelihood takes Gaussian scores (a mean per class, one variance for all) and returns the slope
and curvature of the verdict's log probability, as expectation propagation needs them (Rasmussen and
Williams 2006, section 3.6).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from interval import tuning

_STRAY = 0.002  # how well any verdict fits any share, since any may be a slip
_EDGES = logit([0, 1 - tuning.USUALLY, tuning.USUALLY, tuning.ALWAYS, 1])
# How well each verdict fits a share that is: low, middling, usual, near total. Someone who says
# "no" to a low share could have named the right class instead, but may not have bothered.
_FITS = {
    "no": (0.3, 1, 0, 0),
    "usually": (0, 0, 1, 0.05),
    "always": (0, 0, 0.15, 1),
    "written": (0, 0.1, 1, 1),
}


@dataclass(frozen=True, eq=False)
class Shares:
    """For each rule, the log odds of its class among its matches, as a linear function of one
    weighted mean of their scores. Matches in doubt weigh most, since only they can move it."""

    weights: sparse.csr_array  # rules × docs; rows sum to 1
    odds: np.ndarray
    slope: np.ndarray  # rules × classes
    noise: np.ndarray  # the variance that no knowledge of the scores would remove

    @classmethod
    def around(
        cls, covers: sparse.csr_array, labels: np.ndarray, probs: np.ndarray, scale: float
    ) -> "Shares":
        """Linearised at `probs`, the softmax of the scores over `scale`. No rule may be empty."""
        sizes, starts = np.diff(covers.indptr), covers.indptr[:-1]
        own = probs[covers.indices, np.repeat(labels, sizes)].clip(1e-4, 1 - 1e-4)
        share, spread = np.add.reduceat(own, starts) / sizes, own * (1 - own)
        total = np.add.reduceat(spread, starts)
        layout = (covers.indices, covers.indptr)
        weights = sparse.csr_array((spread / np.repeat(total, sizes), *layout), covers.shape)
        rivals = sparse.csr_array((own, *layout), covers.shape) @ probs + 1e-9
        rivals[np.arange(len(labels)), labels] = 0
        slope = -rivals / rivals.sum(1, keepdims=True)
        slope[np.arange(len(labels)), labels] = 1
        gain = total / (sizes * share * (1 - share))
        middling = share.clip(0.1, 0.9)
        noise = tuning.VAGUENESS**2 + gain / (sizes * middling * (1 - middling))
        return cls(weights, logit(share), slope * (gain / scale)[:, None], noise)

    @property
    def steepness(self) -> np.ndarray:
        return np.einsum("rk,rk->r", self.slope, self.slope)

    def _bands(self, odds: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each band's probability, with its first two derivatives in the log odds."""
        # A logistic curve of this variance: its long tails let a surprising verdict still be heard.
        width = np.sqrt((self.noise + self.steepness * variance) * 3 / np.pi**2)[:, None]
        below = expit((_EDGES - odds[:, None]) / width)
        density = below * (1 - below)
        bend = density * (1 - 2 * below)
        return np.diff(below), -np.diff(density) / width, np.diff(bend) / width**2

    def moments(
        self, fits: np.ndarray, shift_r_k: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The slope and curvature for verdicts, where the mean scores have moved by `shift`."""
        odds = self.odds + np.einsum("rk,rk->r", self.slope, shift_r_k)
        chance, first, second = ((fits * band).sum(1) for band in self._bands(odds, variance))
        curvature = np.maximum((first / chance) ** 2 - second / chance, 0)
        return self.slope * (first / chance)[:, None], self.steepness * curvature

    def information(self, variance: np.ndarray) -> np.ndarray:
        """The curvature that a verdict not yet given is expected to have."""
        chance, first, _ = self._bands(self.odds, variance)
        return self.steepness * (first**2 / (chance + tuning.SLIP)).sum(1)


def verdict_fits(verdicts: list[str], classes: int) -> np.ndarray:
    """Verdicts × bands of the share."""
    # Among many classes, a low share for one does not mean that another could have been named.
    fits = _FITS if classes == 2 else _FITS | {"no": (1, 1, 0, 0)}
    return np.array([fits[verdict] for verdict in verdicts]).reshape(-1, 4) + _STRAY
