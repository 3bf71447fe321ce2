"""How likely each answer is, given class scores that are known only roughly.

Each likelihood takes Gaussian scores (a mean per class, one variance for all) and returns the slope
and curvature of the answer's log probability, as expectation propagation needs them (Rasmussen and
Williams 2006, section 3.6).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

USUALLY, ALWAYS = 0.75, 0.95  # the least share of a rule's matches that each verdict stands for
SLIP = 0.02  # the share of labels taken to be mistakes
VAGUENESS = 0.3  # of a person's sense of a share, in log odds

_STRAY = 0.002  # how well any verdict fits any share
_EDGES = logit([0, 1 - USUALLY, USUALLY, ALWAYS, 1])
# How well each verdict fits a share that is: low, middling, usual, near total. Someone who says
# "no" to a low share could have named the right class instead, but may not have bothered.
_FITS = {
    "no": (0.3, 1, 0, 0),
    "usually": (0, 0, 1, 0.05),
    "always": (0, 0, 0.15, 1),
    "written": (0, 0.1, 1, 1),
}


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the last axis. SciPy's is several times slower for a few classes."""
    by_class = np.ascontiguousarray(np.moveaxis(scores, -1, 0))
    raised = np.exp(by_class - by_class.max(0))
    return np.moveaxis(raised / raised.sum(0), 0, -1)


def blur(variance: np.ndarray | float) -> np.ndarray:
    """What to divide scores by so that their softmax allows for their variance (MacKay 1992)."""
    return np.sqrt(1 + np.float32(np.pi / 4) * variance)


def doubt(probs: np.ndarray) -> np.ndarray:
    """The softmax's curvature: 0 for a sure class, and 1/2 from an even pair on."""
    return np.clip(1 - np.einsum("nk,nk->n", probs, probs), 0, 0.5)


def label_moments(
    truth_n_k: np.ndarray, mean_n_k: np.ndarray, variance_n: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope and curvature for labels, each of which may be a slip."""
    scale = blur(variance_n)
    probs = softmax(mean_n_k / scale[:, None])
    right = np.einsum("nk,nk->n", probs, truth_n_k)
    trust = right / (right + SLIP / truth_n_k.shape[1])
    return (truth_n_k - probs) * (trust / scale)[:, None], trust * doubt(probs) / scale**2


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
        noise = VAGUENESS**2 + gain / (sizes * middling * (1 - middling))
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
        return self.steepness * (first**2 / (chance + SLIP)).sum(1)


def verdict_fits(verdicts: list[str], classes: int) -> np.ndarray:
    """Verdicts × bands of the share."""
    # Among many classes, a low share for one does not mean that another could have been named.
    fits = _FITS if classes == 2 else _FITS | {"no": (1, 1, 0, 0)}
    return np.array([fits[verdict] for verdict in verdicts]).reshape(-1, 4) + _STRAY
