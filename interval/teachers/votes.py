"""Labels and rules as arrays, and the majority-vote teacher."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from interval.features.pool import Pool
from interval.task import one_hot
from interval.teachers.evidence import Evidence, Judgement
from interval.teachers.working import coverage


def in_fixed_order(judgements: Sequence[Judgement]) -> list[Judgement]:
    """Sorted by content, so that not even rounding depends on the order of the answers."""
    return sorted(judgements, key=lambda j: (j.condition.key, j.label, j.verdict))


def accepted(evidence: Evidence) -> list[Judgement]:
    return in_fixed_order([j for j in evidence.judgements if j.verdict != "no"])


def supported(evidence: Evidence) -> set[int]:
    """The classes that have a label or an accepted rule."""
    ruled = (j.label for j in evidence.judgements if j.verdict != "no")
    return {*np.unique(evidence.labels).tolist(), *ruled}


def some_labels(evidence: Evidence, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` docs with their classes: the latest quarter, and a fair sample of the others,
    since an imported file may be sorted by class."""
    latest = np.arange(len(evidence.docs)) >= len(evidence.docs) - most // 4
    read = np.lexsort((evidence.docs, ~latest))[:most]
    return evidence.docs[read], evidence.labels[read]


def coverage_of(matches: Sequence[np.ndarray], docs: np.ndarray) -> sparse.csr_array:
    """These docs × rules, with a 1 where the rule matches."""
    return coverage(matches, docs.max(initial=0) + 1)[:, docs].T.tocsr()


def shares(tally: np.ndarray) -> np.ndarray:
    """Each row scaled to sum to 1. A row without votes is shared equally."""
    tally = tally + (tally.sum(1, keepdims=True) == 0)
    return tally / tally.sum(1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Majority:
    """Each accepted rule has one vote. A tie stays a tie."""

    rules: list[Judgement]
    classes: int

    @property
    def votes(self) -> np.ndarray:
        """Rules × classes."""
        return one_hot([rule.label for rule in self.rules], self.classes)

    def tally(self, docs: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Docs × classes: the number of votes or, given a weight per rule, their weight."""
        votes = self.votes if weights is None else self.votes * weights[:, None]
        return coverage_of([rule.docs for rule in self.rules], docs) @ votes

    def probs(self, docs: np.ndarray) -> np.ndarray:
        return shares(self.tally(docs))


def majority(pool: Pool, evidence: Evidence) -> Majority:
    return Majority(accepted(evidence), len(evidence.classes))
