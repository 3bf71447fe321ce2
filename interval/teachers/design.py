"""The columns of the default teacher's linear model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from interval.features.pool import Pool
from interval.teachers.descriptions import cues
from interval.teachers.evidence import Evidence, Judgement
from interval.teachers.space import Space
from interval.teachers.votes import coverage_of, in_fixed_order


@dataclass(frozen=True, eq=False)
class Design:
    """The space's features, a constant, and the marks: whether each rule matches, which class was
    guessed, and the cues of each description."""

    pool: Pool
    space: Space
    rules: list[Judgement]
    guesses: tuple[np.ndarray, ...]
    cues: sparse.csr_array  # the pool × none or all of the classes

    @classmethod
    def of(cls, pool: Pool, evidence: Evidence) -> "Design":
        space = Space.of(pool, evidence.topical).over(pool, evidence.working)
        rules = in_fixed_order([rule for rule in evidence.judgements if len(rule.docs)])
        # The topic encoder has read the descriptions' words well enough.
        none = sparse.csr_array((len(pool), 0), dtype=np.float32)
        return cls(
            pool, space, rules, evidence.guesses, none if evidence.topical else cues(pool, evidence)
        )

    @property
    def width(self) -> int:
        """Of the features, and so the constant's column."""
        return self.space.features.shape[1]

    @property
    def marks(self) -> list[slice]:
        """The columns of the rules, of the guesses and of the cues."""
        edges = np.cumsum([self.width + 1, len(self.rules), len(self.guesses), self.cues.shape[1]])
        return list(map(slice, edges[:-1], edges[1:]))

    @cached_property
    def covers(self) -> sparse.csr_array:
        """Rules × the working set."""
        return self.space.working.coverage([rule.docs for rule in self.rules])

    @cached_property
    def marked(self) -> sparse.csr_array:
        """The working set × marks."""
        working = self.space.working
        parts = [self.covers.T, working.coverage(self.guesses).T, self.cues[working.docs]]
        return sparse.hstack(parts, "csr")

    def _marks_of(self, docs: np.ndarray) -> sparse.csr_array:
        if ((places := self.space.working.places(docs)) >= 0).all():
            return self.marked[places]
        matches = [*(rule.docs for rule in self.rules), *self.guesses]
        indexed = docs < len(self.pool)
        cues = self.cues[docs * indexed].multiply(indexed[:, None])
        return sparse.hstack([coverage_of(matches, docs), cues], "csr")

    def rows(self, docs: np.ndarray) -> np.ndarray:
        ones = np.ones((len(docs), 1), np.float32)
        return np.hstack([self.space.rows(self.pool, docs), ones, self._marks_of(docs).toarray()])

    def means(self, weights: sparse.csr_array) -> np.ndarray:
        """Weighted means of the working set's rows."""
        ones = np.ones((weights.shape[0], 1), np.float32)
        return np.hstack([weights @ self.space.features, ones, (weights @ self.marked).toarray()])

    def scores(self, weights: np.ndarray, docs: np.ndarray | None = None) -> np.ndarray:
        """Of the given docs, or of the working set."""
        dense = self.space.features if docs is None else self.space.rows(self.pool, docs)
        marks, width = self.marked if docs is None else self._marks_of(docs), self.width
        return dense @ weights[:width] + weights[width] + marks @ weights[width + 1 :]
