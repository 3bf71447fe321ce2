"""The default teacher: a Bayesian linear model of labels and verdicts.

A text's class scores are linear in its features, a constant, and one indicator per judged rule. A
label observes one text's scores; a verdict observes a mean over the rule's matches. The posterior
is Gaussian, with one covariance for all classes, and is found by expectation propagation. How much
each view and the rules' own indicators matter is learned from the answers along the way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from interval.features.pool import Pool
from interval.learning.answers import Shares, blur, label_moments, softmax, verdict_fits
from interval.learning.evidence import Evidence, Judgement
from interval.learning.prior import described
from interval.learning.space import Space
from interval.learning.votes import coverage, coverage_of, in_fixed_order, one_hot

# Prior variances of a score's parts, and the descriptions' part as a standard deviation.
EMBEDDING, PROMPTS, CONSTANT, RULE, DESCRIBED = 16.0, 16.0, 1.0, 0.5, 1.5
FIRMNESS = 4.0  # how many well-determined weights it takes to move a prior variance halfway
ROUNDS, SWEEPS, DAMPING = 3, 3, 0.7
MOST_LABELS = 2_000  # the latest; the student reads the rest
_BATCH = 4_096

Moments = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Design:
    """The columns of the model: the space's features, a constant, and the rules' indicators."""

    pool: Pool
    space: Space
    rules: list[Judgement]

    @cached_property
    def covers(self) -> sparse.csr_array:
        return coverage([rule.docs for rule in self.rules], len(self.space.features))

    @cached_property
    def covered(self) -> sparse.csr_array:
        return self.covers.T.tocsr()

    @property
    def widths(self) -> list[int]:
        return [*self.space.widths, 1, len(self.rules)]

    def indicators(self, docs: np.ndarray) -> sparse.csr_array:
        if docs.max(initial=0) < len(self.space.features):
            return self.covered[docs]
        return coverage_of([rule.docs for rule in self.rules], docs)

    def rows(self, docs: np.ndarray) -> np.ndarray:
        ones = np.ones((len(docs), 1), np.float32)
        return np.hstack([self.space.rows(self.pool, docs), ones, self.indicators(docs).toarray()])

    def means(self, weights: sparse.csr_array) -> np.ndarray:
        """Weighted means of the sample's rows."""
        ones = np.ones((weights.shape[0], 1), np.float32)
        return np.hstack([weights @ self.space.features, ones, (weights @ self.covered).toarray()])

    def scores(self, weights: np.ndarray, docs: np.ndarray | None = None) -> np.ndarray:
        """Of the given docs, or of the sample."""
        dense = self.space.features if docs is None else self.space.rows(self.pool, docs)
        indicators = self.covered if docs is None else self.indicators(docs)
        width = dense.shape[1]
        return dense @ weights[:width] + weights[width] + indicators @ weights[width + 1 :]


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weights with mean `weights` and, per class, covariance diag(prior) - explainedᵀ explained."""

    design: Design
    weights: np.ndarray  # columns × classes
    prior: np.ndarray
    explained: np.ndarray
    rule_variance: float  # how far a rule's matches have tended to differ from what features say

    def times_covariance(self, rows: np.ndarray) -> np.ndarray:
        return rows * self.prior - (rows @ self.explained.T) @ self.explained

    def variance(self, rows: np.ndarray) -> np.ndarray:
        known = rows @ self.explained.T
        return np.maximum((rows * rows) @ self.prior - np.einsum("nr,nr->n", known, known), 1e-6)

    @cached_property
    def scale(self) -> float:
        """The blur of a typical text's scores."""
        docs = np.arange(min(64, len(self.design.space.features)))
        return float(blur(self.variance(self.design.rows(docs)).mean()))

    @cached_property
    def sample_probs(self) -> np.ndarray:
        return softmax(self.design.scores(self.weights) / self.scale)

    def probs(self, docs: np.ndarray) -> np.ndarray:
        batches = np.array_split(docs, len(docs) // _BATCH + 1)
        return softmax(
            np.vstack([self.design.scores(self.weights, b) for b in batches]) / self.scale
        )


def _root(rows: np.ndarray) -> np.ndarray:
    """Rows with the same inner products, in no more columns than there are rows."""
    if len(rows) >= rows.shape[1]:
        return rows.astype(np.float64)
    gram = (rows @ rows.T).astype(np.float64)
    return np.linalg.cholesky(gram + 1e-4 * (1 + gram.diagonal().max()) * np.eye(len(rows)))


def _whiten(root: np.ndarray, precision: np.ndarray, target: np.ndarray) -> np.ndarray:
    """L⁻¹ target, where L Lᵀ = I + rootᵀ diag(precision) root."""
    scaled = root * np.sqrt(precision)[:, None]
    lower = np.linalg.cholesky(np.eye(root.shape[1]) + scaled.T @ scaled)
    return linalg.lapack.dtrtri(lower, lower=True)[0] @ target


class _Sites:
    """A Gaussian stand-in for each answer's likelihood: a precision, and precision × mean."""

    def __init__(self, answers: int, classes: int) -> None:
        self.precision, self.pull = np.zeros(answers), np.zeros((answers, classes))

    def _marginals(self, root: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        white = _whiten(root, self.precision, root.T)
        mean = start + white.T @ (white @ (self.pull - self.precision[:, None] * start))
        return mean, np.einsum("dn,dn->n", white, white)

    def settle(self, rows: np.ndarray, start: np.ndarray, moments: Moments) -> np.ndarray:
        """Update all sites together a few times, for weights with a unit prior and scores that
        begin at `start`. Returns the weights' mean."""
        root = _root(rows)
        for _ in range(SWEEPS):
            mean, variance = self._marginals(root, start)
            kept = np.maximum(1 - variance * self.precision, 1e-4)
            mean, variance = (mean - variance[:, None] * self.pull) / kept[:, None], variance / kept
            slope, curvature = moments(mean, variance)
            shrink = np.maximum(1 - variance * curvature, 0.1)
            precision = curvature / shrink
            pull = precision[:, None] * (mean + variance[:, None] * slope) + slope
            self.precision += DAMPING * (precision - self.precision)
            self.pull += DAMPING * (pull - self.pull)
        residual = self.pull - self.precision[:, None] * self._marginals(root, start)[0]
        return rows.T @ residual.astype(np.float32)

    def explained(self, rows: np.ndarray) -> np.ndarray:
        """E such that the weights' covariance is I - Eᵀ E."""
        scaled = rows * np.sqrt(self.precision, dtype=np.float32)[:, None]
        if len(rows) > rows.shape[1]:
            scaled = np.linalg.qr(scaled, mode="r")
        lower = np.linalg.cholesky(np.eye(len(scaled)) + scaled @ scaled.T)
        return linalg.lapack.dtrtri(lower, lower=True)[0].astype(np.float32) @ scaled


def _block_variances(space: Space, supported: int) -> np.ndarray:
    prompts = len(space.views) - 1
    # While only one class has been seen, a free constant would hand it every text.
    constant = CONSTANT if supported > 1 else 1e-4
    views = [EMBEDDING, *[PROMPTS / prompts for _ in range(prompts)]]
    views = [v * (EMBEDDING + PROMPTS) / sum(views) for v in views]
    return np.array([*views, constant, RULE], np.float32)


def bayesian(pool: Pool, evidence: Evidence, prompts: bool = True) -> Posterior:
    """The posterior given all labels and verdicts. Without `prompts`, their states are ignored."""
    space, classes = Space.of(pool, prompts), len(evidence.classes)
    design = Design(pool, space, in_fixed_order([j for j in evidence.judgements if len(j.docs)]))
    docs, labels = evidence.docs[-MOST_LABELS:], evidence.labels[-MOST_LABELS:]
    supported = {*labels.tolist(), *(j.label for j in design.rules if j.verdict != "no")}
    variances = usual = _block_variances(space, len(supported))
    block = np.repeat(np.arange(len(usual)), design.widths)
    start = np.zeros((len(block), classes), np.float32)
    start[: sum(space.widths)] = DESCRIBED * described(space, evidence.descriptions)
    belief = Posterior(design, start, usual[block], np.zeros((0, len(block)), np.float32), RULE)

    seen = np.flatnonzero(np.diff(design.covers.indptr))
    if not len(docs) + len(seen):
        return belief
    covers, rules = design.covers[seen], [design.rules[at] for at in seen]
    fits = verdict_fits([rule.verdict for rule in rules], classes)
    rule_labels = np.array([rule.label for rule in rules], int)
    labelled, truth = design.rows(docs), one_hot(labels, classes)
    sites = _Sites(len(docs) + len(rules), classes)
    for _ in range(ROUNDS):
        rows, n = labelled, len(docs)
        if rules:
            shares = Shares.around(covers, rule_labels, belief.sample_probs, belief.scale)
            rows = np.vstack([labelled, design.means(shares.weights)])
            centre = rows[n:] @ belief.weights

        def moments(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            slope, curvature = label_moments(truth, mean[:n], variance[:n])
            if not rules:
                return slope, curvature
            more = shares.moments(fits, mean[n:] - centre, variance[n:])
            return np.vstack([slope, more[0]]), np.concatenate([curvature, more[1]])

        spread = np.sqrt(variances[block])
        scaled = rows * spread
        moved = sites.settle(scaled, rows @ start, moments)
        explained = sites.explained(scaled)
        weights = start + spread[:, None] * moved
        belief = Posterior(design, weights, spread**2, explained * spread, float(variances[-1]))
        # MacKay's update: a block's variance is its weights' size over how many are determined.
        size = np.bincount(block, (moved**2).sum(1), len(usual)) / (classes - 1) ** FREE
        determined = np.bincount(block, (explained**2).sum(0), len(usual))
        variances = ((variances * size + FIRMNESS * usual) / (determined + FIRMNESS)).astype("f4")
    return belief


FREE = 0.0
