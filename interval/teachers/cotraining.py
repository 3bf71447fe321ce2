"""The teacher of INTERVAL (Karamanolakis, Hsu and Gravano 2024): rules and the student vote."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from interval.features.pool import Pool
from interval.task import one_hot, softmax
from interval.teachers.evidence import Evidence
from interval.teachers.regression import regress
from interval.teachers.space import Space
from interval.teachers.votes import Majority, majority, shares, some_labels

MOST_LABELS = 5_000


@dataclass(frozen=True, eq=False)
class Voters:
    """The accepted rules, and a logistic regression on the embedding as one more of them."""

    pool: Pool
    rules: Majority
    weights: np.ndarray
    bias: np.ndarray

    def student(self, docs: np.ndarray) -> np.ndarray:
        features = Space.of(self.pool).views[0](self.pool, docs)
        return softmax(features @ self.weights + self.bias)

    def probs(self, docs: np.ndarray) -> np.ndarray:
        return shares(self.rules.tally(docs) + self.student(docs))


def cotrained(pool: Pool, evidence: Evidence) -> Voters:
    """The student learns the labels, then the labels and the teacher's view of covered texts."""
    space, rules = Space.of(pool), majority(pool, evidence)
    labelled, labels = some_labels(evidence, MOST_LABELS)
    truth = one_hot(labels, rules.classes)

    def taught(docs: np.ndarray, targets: np.ndarray) -> Voters:
        # A student that has seen one class would vote for it everywhere, so it abstains.
        weights = np.full(len(docs), len(set(targets.argmax(1).tolist())) > 1, np.float32)
        features = space.views[0](pool, docs)
        no_terms = sparse.csr_array((len(docs), 0), dtype=np.float32)
        on_features, _, bias = regress(evidence.task, features, no_terms, targets, weights)
        return Voters(pool, rules, on_features, bias)

    voters = taught(labelled, truth)
    voted = np.flatnonzero(rules.tally(np.arange(len(space.features))).any(1))
    voted = np.setdiff1d(voted, labelled)
    if not len(voted):
        return voters
    return taught(np.concatenate([labelled, voted]), np.vstack([truth, voters.probs(voted)]))
