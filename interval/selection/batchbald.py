"""BatchBALD (Kirsch, van Amersfoort and Gal 2019): the texts whose labels together say most.

Axes: n texts, s draws from the posterior, k classes, c joint labellings of the texts chosen so far.
"""

import numpy as np

EXACT = 10_000  # joint labellings; beyond this many they are sampled
_BLOCK = 32


def _xlogx(p: np.ndarray) -> np.ndarray:
    return p * np.log(np.maximum(p, np.float32(1e-37)))


def systematic(weights: np.ndarray, count: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions drawn in proportion to their weights, and the share of draws that each got. The
    draws are evenly spaced, from an offset below 1, which varies less than independent ones."""
    total = np.cumsum(weights, dtype=np.float64)
    points = (np.arange(count) + offset) / count * total[-1]
    drawn, times = np.unique(total.searchsorted(points), return_counts=True)
    return drawn, (times / count).astype(np.float32)


class Joint:
    """The labels of the chosen texts: all their joint values while few, then a sample of them."""

    def __init__(self, draws: int, rng: np.random.Generator, exact: int = EXACT) -> None:
        self.rng, self.exact = rng, exact
        self.draws_c_s = np.full((1, draws), 1 / draws, np.float32)  # the draw, given a labelling
        self.chance_c = np.ones(1, np.float32)

    def entropy_given(self, probs_n_s_k: np.ndarray) -> np.ndarray:
        """The entropy of each text's label, given the chosen texts' labels."""
        n, s, k = probs_n_s_k.shape
        probs_nk_c = probs_n_s_k.transpose(0, 2, 1).reshape(n * k, s) @ self.draws_c_s.T
        return -(_xlogx(probs_nk_c) @ self.chance_c).reshape(n, k).sum(1)

    def add(self, probs_s_k: np.ndarray) -> None:
        given_c_k = self.draws_c_s @ probs_s_k
        chance = (self.chance_c[:, None] * given_c_k).ravel()
        kept = np.flatnonzero(chance > 1e-20)
        chance = chance[kept]
        if len(kept) > self.exact:
            drawn, chance = systematic(chance, self.exact, self.rng.random())
            kept = kept[drawn]
        before, label = np.divmod(kept, probs_s_k.shape[1])
        self.draws_c_s = self.draws_c_s[before] * probs_s_k.T[label] / given_c_k.ravel()[kept, None]
        self.chance_c = chance


def batchbald(
    probs_n_s_k: np.ndarray,
    size: int,
    rng: np.random.Generator,
    worth_n: np.ndarray | None = None,
    exact: int = EXACT,
) -> tuple[list[int], float]:
    """Greedy picks, and the mutual information between their labels and the model.

    `worth` scales each text's gain. A gain can only fall as picks are added, so old gains are upper
    bounds, and only texts whose bound beats the best fresh gain are scored again (Minoux 1978).
    """
    probs = np.asarray(probs_n_s_k, np.float32)
    n, draws, classes = probs.shape
    worth = np.ones(n) if worth_n is None else worth_n + 1e-30
    noise = -_xlogx(probs).reshape(n, draws * classes).sum(1) / draws
    joint = Joint(draws, rng, exact)
    gains = worth * (joint.entropy_given(probs) - noise)
    picks: list[int] = []
    information = 0.0
    for _ in range(min(size, n)):
        if picks:
            joint.add(probs[picks[-1]])
            stale, best, block = np.argsort(-gains)[: n - len(picks)], -np.inf, _BLOCK
            while len(stale) and gains[stale[0]] > best:
                fresh, stale = stale[:block], stale[block:]
                gains[fresh] = worth[fresh] * (joint.entropy_given(probs[fresh]) - noise[fresh])
                best, block = max(best, gains[fresh].max()), min(2 * block, 4 * _BLOCK)
        picks.append(int(gains.argmax()))
        information += gains[picks[-1]] / worth[picks[-1]]
        gains[picks[-1]] = -np.inf
    return picks, float(information)
