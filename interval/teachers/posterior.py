"""The default teacher: a Bayesian linear model of labels and verdicts.

A text's class scores are linear in its features, a constant, and one indicator per judged rule. A
label observes one text's scores; a verdict observes a mean over the rule's matches, so it counts
as one answer however much the rule covers. The posterior is Gaussian, with one covariance for all
classes.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from interval import tuning
from interval.features.pool import Pool
from interval.task import Task, blur
from interval.teachers.evidence import Evidence, Judgement
from interval.teachers.likelihood import Shares, verdict_fits
from interval.teachers.prior import described, self_taught
from interval.teachers.propagation import Moments, Sites
from interval.teachers.space import Space
from interval.teachers.votes import coverage, coverage_of, in_fixed_order, some_labels, supported

_BATCH = 4_096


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


class Foreseen(NamedTuple):
    """The labelled docs, and what all the other answers made of each."""

    docs: np.ndarray
    labels: np.ndarray
    probs: np.ndarray


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weights with mean `weights` and, per class, covariance diag(prior) - explainedᵀ explained."""

    task: Task
    design: Design
    weights: np.ndarray  # columns × classes
    prior: np.ndarray
    explained: np.ndarray
    rule_variance: float  # how far rules' matches have differed from what their features say
    foreseen: Foreseen = Foreseen(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 0)))

    def times_covariance(self, rows: np.ndarray) -> np.ndarray:
        return rows * self.prior - (rows @ self.explained.T) @ self.explained

    def variance(self, rows: np.ndarray) -> np.ndarray:
        known = rows @ self.explained.T
        return np.maximum((rows * rows) @ self.prior - np.einsum("nr,nr->n", known, known), 1e-6)

    @cached_property
    def scale(self) -> float:
        """What to divide scores by, to allow for a typical text's variance."""
        docs = np.arange(min(64, len(self.design.space.features)))
        # Scores have a set spread, and it takes a wider one to stand out among many classes.
        crowd = max(np.log(self.weights.shape[1]), 1) ** 0.5
        return float(max(blur(self.variance(self.design.rows(docs)).mean()) / crowd, 1))

    @cached_property
    def sample_scores(self) -> np.ndarray:
        return self.design.scores(self.weights)

    @cached_property
    def sample_probs(self) -> np.ndarray:
        return self.task.probabilities(self.sample_scores / self.scale)

    def probs(self, docs: np.ndarray) -> np.ndarray:
        if docs.max(initial=0) < len(self.design.space.features):
            return self.sample_probs[docs]
        batches = np.array_split(docs, len(docs) // _BATCH + 1)
        scores = [self.design.scores(self.weights, batch) for batch in batches]
        return self.task.probabilities(np.vstack(scores) / self.scale)


class _Answers:
    """The labels, and then the verdicts on rules that match some of the sample."""

    def __init__(self, design: Design, evidence: Evidence) -> None:
        self.docs, self.labels = docs, labels = some_labels(evidence, tuning.TEACHER_LABELS)
        self.labelled = design.rows(docs)
        self.truth = evidence.task.targets(labels, len(evidence.classes))
        matched = np.flatnonzero(np.diff(design.covers.indptr))
        self.covers, rules = design.covers[matched], [design.rules[at] for at in matched]
        self.rule_labels = np.array([rule.label for rule in rules], int)
        self.fits = verdict_fits([rule.verdict for rule in rules], len(evidence.classes))

    def __len__(self) -> int:
        return len(self.truth) + len(self.fits)

    def around(self, belief: Posterior) -> tuple[np.ndarray, Moments]:
        """The row that each answer observes, and their likelihood with verdicts made linear."""
        of_labels, count = partial(belief.task.likelihood, self.truth), len(self.truth)
        if not len(self.fits):
            return self.labelled, of_labels
        shares = Shares.around(self.covers, self.rule_labels, belief.sample_probs, belief.scale)
        means = belief.design.means(shares.weights)
        centre = means @ belief.weights

        def moments(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            labels = of_labels(mean[:count], variance[:count])
            verdicts = shares.moments(self.fits, mean[count:] - centre, variance[count:])
            return np.vstack([labels[0], verdicts[0]]), np.concatenate([labels[1], verdicts[1]])

        return np.vstack([self.labelled, means]), moments


def _rule_variances(weights: np.ndarray, explained: np.ndarray) -> tuple[float, np.ndarray]:
    """The variance of indicators in general, and of each. By MacKay's update, a variance is its
    weights' size over how many of them the answers determine."""
    size, determined = np.square(weights).sum(1), np.square(explained).sum(0)
    usual = float(
        (size.sum() + tuning.ALL_RULES_INERTIA * tuning.RULE_VARIANCE)
        / (determined.sum() + tuning.ALL_RULES_INERTIA)
    )
    return usual, (size + tuning.ONE_RULE_INERTIA * usual) / (determined + tuning.ONE_RULE_INERTIA)


def bayesian(pool: Pool, evidence: Evidence, rounds: int = tuning.ROUNDS) -> Posterior:
    """The posterior given all labels and verdicts.

    Each round makes the verdicts linear at the last posterior, lets the unlabelled texts move the
    prior mean, and learns from the verdicts how much a rule says that the features do not.
    """
    space, classes = Space.of(pool), len(evidence.classes)
    design = Design(pool, space, in_fixed_order([j for j in evidence.judgements if len(j.docs)]))
    first, width = described(space, evidence.descriptions), sum(space.widths)
    start = np.vstack([first, np.zeros((1 + len(design.rules), classes), np.float32)])
    for row, rule in enumerate(design.rules, width + 1):
        start[row, rule.label] = rule.lift
    lifted = np.array([rule.lift > 0 for rule in design.rules], bool)
    # With only one class seen, nothing may move all texts at once: that class would take them all.
    several = len(supported(evidence)) > 1
    prior = np.full(len(start), tuning.RULE_VARIANCE, np.float32)
    prior[:width], prior[width] = tuning.FEATURE_VARIANCE, tuning.CONSTANT_VARIANCE * several
    unexplained = np.zeros((0, len(start)), np.float32)
    belief = Posterior(evidence.task, design, start, prior, unexplained, tuning.RULE_VARIANCE)
    answers, ruled = _Answers(design, evidence), slice(width + 1, None)
    sites = Sites(len(answers), classes)
    for round_ in range(rounds if len(answers) else 0):
        if round_ and several:
            # What a policy says of its matches is not to spread to the texts around them.
            own = design.covered @ (belief.weights[ruled] * lifted[:, None])
            start[:width], start[width] = self_taught(space, first, belief.sample_scores - own)
        rows, moments = answers.around(belief)
        spread = np.sqrt(prior)
        moved = spread[:, None] * sites.update(rows * spread, rows @ start, moments)
        explained = sites.explained(rows * spread)
        usual, prior[ruled] = _rule_variances(moved[ruled], explained[:, ruled])
        belief = Posterior(
            evidence.task, design, start + moved, spread**2, explained * spread, usual
        )
    mean, variance = (part[: len(answers.docs)] for part in sites.unaided)
    probs = evidence.task.probabilities(mean / blur(variance)[:, None])
    return replace(belief, foreseen=Foreseen(answers.docs, answers.labels, probs))
