"""The default teacher: a Bayesian linear model of labels and verdicts.

A text's class scores are linear in its features, a constant, and the marks of `design.py`. A
label observes one text's scores; a verdict observes a mean over the rule's matches, so it counts
as one answer however much the rule covers. The posterior is Gaussian, with one covariance for all
classes.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.task import Task, blur
from interval.teachers.descriptions import Described, spread_of
from interval.teachers.design import Design
from interval.teachers.evidence import Evidence
from interval.teachers.likelihood import Shares, verdict_fits
from interval.teachers.prior import self_taught, sharpened
from interval.teachers.propagation import Moments, Sites
from interval.teachers.space import Space
from interval.teachers.votes import some_labels, supported
from interval.teachers.working import WorkingSet

_BATCH = 4_096


class Foreseen(NamedTuple):
    """The labelled docs, and what all the other answers made of each."""

    docs: np.ndarray
    labels: np.ndarray
    probs: np.ndarray

    @property
    def log_chance(self) -> float:
        chances = self.probs[np.arange(len(self.labels)), self.labels]
        return float(np.log(chances + tuning.SLIP / 2).sum())


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weights with mean `weights` and, per class, covariance diag(prior) - explainedᵀ explained."""

    task: Task
    design: Design
    weights: np.ndarray  # columns × classes
    prior: np.ndarray
    explained: np.ndarray
    # How far rules' matches have differed from what their features say.
    rule_variance: float = tuning.RULE_VARIANCE
    foreseen: Foreseen = Foreseen(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 0)))

    @property
    def working(self) -> WorkingSet:
        return self.design.space.working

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
    def working_scores(self) -> np.ndarray:
        return self.design.scores(self.weights)

    @cached_property
    def working_probs(self) -> np.ndarray:
        return self.task.probabilities(self.working_scores / self.scale)

    @cached_property
    def shares(self) -> np.ndarray:
        """How common each class is expected to be. The docs that were drawn are no fair sample."""
        return self.working_probs[: self.working.sample].mean(0)

    def probs(self, docs: np.ndarray) -> np.ndarray:
        if ((places := self.working.places(docs)) >= 0).all():
            return self.working_probs[places]
        batches = np.array_split(docs, len(docs) // _BATCH + 1)
        scores = [self.design.scores(self.weights, batch) for batch in batches]
        return self.task.probabilities(np.vstack(scores) / self.scale)


class _Answers:
    """The labels, and then the verdicts on rules that match some of the working set."""

    def __init__(self, design: Design, evidence: Evidence) -> None:
        self.docs, self.labels = docs, labels = some_labels(evidence, tuning.TEACHER_LABELS)
        self.labelled = design.rows(docs)
        self.truth = evidence.task.targets(labels, len(evidence.classes))
        self.trust = evidence.trust_in(docs)
        matched = np.flatnonzero(np.diff(design.covers.indptr))
        self.covers, rules = design.covers[matched], [design.rules[at] for at in matched]
        self.rule_labels = np.array([rule.label for rule in rules], int)
        self.fits = verdict_fits([rule.verdict for rule in rules], len(evidence.classes))

    def __len__(self) -> int:
        return len(self.truth) + len(self.fits)

    def around(self, belief: Posterior) -> tuple[np.ndarray, Moments]:
        """The row that each answer observes, and their likelihood with verdicts made linear."""
        of_labels = partial(belief.task.likelihood, self.truth, trust_n=self.trust)
        count = len(self.truth)
        if not len(self.fits):
            return self.labelled, of_labels
        shares = Shares.around(self.covers, self.rule_labels, belief.working_probs, belief.scale)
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


def _prior(design: Design, evidence: Evidence, described: Described) -> Posterior:
    (ruled, guessed, cued), classes, width = design.marks, len(evidence.classes), design.width
    mean, variance = np.zeros((cued.stop, classes), np.float32), np.ones(cued.stop, np.float32)
    mean[: width + 1] = np.vstack(described.start) * spread_of(evidence)
    for row, rule in enumerate(design.rules, ruled.start):
        mean[row, rule.label] = rule.lift
    np.fill_diagonal(mean[guessed], tuning.GUESS_WEIGHT + np.log(classes))
    sound = np.array(evidence.reading or range(classes)) == np.arange(classes)
    np.fill_diagonal(mean[cued], tuning.CUE_WEIGHT * sound)
    variance[ruled], variance[guessed] = tuning.RULE_VARIANCE, tuning.GUESS_VARIANCE / classes
    # A lone class would take all texts if a label or two could move them all at once.
    common = len(supported(evidence)) > 1 or len(evidence.docs) >= tuning.LONE_LABELS
    variance[:width], variance[width] = tuning.FEATURE_VARIANCE, tuning.CONSTANT_VARIANCE * common
    return Posterior(evidence.task, design, mean, variance, np.zeros((0, len(mean)), np.float32))


def bayesian(pool: Pool, evidence: Evidence, rounds: int = tuning.ROUNDS) -> Posterior:
    """The posterior given all labels and verdicts.

    Each round makes the verdicts linear at the last posterior, lets the unlabelled texts move the
    prior mean, and learns how much a rule says that the features do not, and how much a hint.
    """
    design = Design.of(pool, evidence)
    described = Described.of(Space.of(pool, evidence.topical), evidence)
    belief, answers = _prior(design, evidence, described), _Answers(design, evidence)
    start, prior, (ruled, *hinted) = belief.weights.copy(), belief.prior.copy(), design.marks
    lifted = np.array([rule.lift > 0 for rule in design.rules], bool)
    informed = len(supported(evidence)) > 1 or bool(evidence.guesses)
    sites = Sites(len(answers), len(evidence.classes))
    unaided = sites.unaided
    for round_ in range(rounds):
        if round_ and informed:
            # What a policy says of its matches is not to spread to the texts around them.
            own = design.covers.T @ (belief.weights[ruled] * lifted[:, None])
            guesses = sharpened(belief.working_scores - own)
            start[: design.width + 1] = self_taught(design.space, described, guesses, evidence)
        if not len(answers):
            belief = replace(belief, weights=start.copy())
            continue
        rows, moments = answers.around(belief)
        spread = np.sqrt(prior)
        moved = spread[:, None] * sites.update(rows * spread, rows @ start, moments)
        explained = sites.explained(rows * spread)
        usual, prior[ruled] = _rule_variances(moved[ruled], explained[:, ruled])
        belief = Posterior(
            evidence.task, design, start + moved, spread**2, explained * spread, usual
        )
        # In the topical space a label takes its cluster along, and would soon foresee itself.
        unaided = unaided if round_ and evidence.topical else sites.unaided
        for hints in hinted:  # what answers say of some classes' guesses or cues goes for all
            shared = np.trace(moved[hints]) / (np.square(explained[:, hints]).sum() + 1)
            np.fill_diagonal(start[hints], np.maximum(start[hints].diagonal() + shared, 0))
    mean, variance = (part[: len(answers.docs)] for part in unaided)
    probs = evidence.task.probabilities(mean / blur(variance)[:, None])
    return replace(belief, foreseen=Foreseen(answers.docs, answers.labels, probs))
