"""Candidate rules: the predicates that hold for a text, singly and in pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from interval import tuning
from interval.rules import And, Condition
from interval.selection.catalogue import Catalogue
from interval.selection.turn import Fit, Turn
from interval.teachers.working import coverage


@dataclass(frozen=True, eq=False)
class Candidates:
    """Conditions `parts[left] and parts[right]`. A single predicate is paired with itself."""

    catalogue: Catalogue
    parts: np.ndarray  # rows of the catalogue
    masks: np.ndarray  # parts × sample, 0 or 1
    left: np.ndarray
    right: np.ndarray

    @classmethod
    def of(
        cls, catalogue: Catalogue, parts: np.ndarray, wanted: np.ndarray, most: int = 32
    ) -> "Candidates":
        """From the `most` parts whose matches are richest in `wanted`, a number for each doc of
        the sample."""
        matches = catalogue.matches[parts]
        sizes = np.diff(matches.indptr)
        usable = np.flatnonzero(catalogue.askable(parts))
        lift = (matches @ (wanted - wanted.mean())) / np.sqrt(sizes)
        kept = np.sort(usable[np.argsort(-lift[usable], kind="stable")[:most]])
        masks = matches[kept].toarray().astype(np.float32)
        both = masks @ masks.T
        narrower = both <= tuning.NEAR_REPEAT * np.minimum.outer(sizes[kept], sizes[kept])
        fair = (both >= catalogue.least) & (np.triu(narrower) | np.eye(len(kept), dtype=bool))
        return cls(catalogue, parts[kept], masks, *np.nonzero(fair))

    def __len__(self) -> int:
        return len(self.left)

    @property
    def clarity(self) -> np.ndarray:
        """How easy each is to judge, up to 1."""
        each = np.where(self.catalogue.visible(self.parts), 1, tuning.UNMARKED)
        return each[self.left] * np.where(self.left == self.right, 1, 0.8 * each[self.right])

    def of_better_part(self, values: np.ndarray) -> np.ndarray:
        """Given a value per candidate: for a pair, the higher of its parts' values; else -inf."""
        singles = np.full(len(self.parts), -np.inf)
        singles[self.left[self.left == self.right]] = values[self.left == self.right]
        better = np.maximum(singles[self.left], singles[self.right])
        return np.where(self.left == self.right, -np.inf, better)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each candidate, the sum of `values` over its matches."""
        return ((self.masks * values) @ self.masks.T)[self.left, self.right]

    def covers(self, chosen: np.ndarray) -> sparse.csr_array:
        masks = self.masks > 0
        both = masks[self.left[chosen]] & masks[self.right[chosen]]
        return coverage([np.flatnonzero(row) for row in both], masks.shape[1])

    def condition(self, at: int) -> Condition:
        rows = dict.fromkeys(self.parts[[self.left[at], self.right[at]]])
        parts = tuple(map(self.catalogue.predicate, rows))
        return parts[0] if len(parts) == 1 else And(parts)

    def first_new(self, ranked: np.ndarray, label: int, turn: Turn) -> Condition | None:
        """The first of these candidates that is new."""
        for batch in np.array_split(ranked, len(ranked) // 16 + 1):
            for at in batch[adds(self.covers(batch), label, turn)]:
                if unasked(condition := self.condition(at), label, turn):
                    return condition
        return None


def unasked(condition: Condition, label: int, turn: Turn) -> bool:
    return condition.key not in turn.offered and (condition.key, label) not in turn.passed


def adds(covers: sparse.csr_array, label: int, turn: Turn) -> np.ndarray:
    """Which rules neither repeat an earlier one, nor lie inside those accepted for their class."""
    spoken_for = coverage(
        [turn.decided, *(d for c, d in turn.accepted if c == label)], covers.shape[1]
    )
    inside = covers @ (spoken_for.sum(0) > 0).astype(np.float32)
    return (inside < tuning.NEAR_REPEAT * np.diff(covers.indptr)) & ~repeats(covers, turn.covered)


def repeats(covers: sparse.csr_array, known: Sequence[np.ndarray]) -> np.ndarray:
    """Which rules' matches nearly repeat one of the `known` lists of matches."""
    others = coverage(known, covers.shape[1])
    both = (covers @ others.T).toarray()
    either = np.diff(covers.indptr)[:, None] + np.diff(others.indptr) - both
    return (both >= tuning.NEAR_REPEAT * either).any(1)


def suggest(fit: Fit, docs: Sequence[int], limit: int = 6) -> list[tuple[Condition, int]]:
    """Predicates that several of the docs share, best first, each with its likeliest class."""
    catalogue = Catalogue.of(fit.pool)
    held = [catalogue.holding(fit.pool, doc) for doc in docs if doc < len(fit.pool)]
    rows, counts = np.unique(np.concatenate([np.zeros(0, int), *held]), return_counts=True)
    shared = catalogue.whole[rows] & (counts >= min(2, len(held)))
    rows, counts = (array[shared] for array in (rows, counts))
    matches = catalogue.matches[rows].astype(np.float32)
    sizes = np.diff(matches.indptr)
    sample = fit.belief.probs(np.arange(matches.shape[1]))
    probs, visible = matches @ sample / sizes[:, None], catalogue.visible(rows)
    # Shared by many of these docs, by few others, and pointing to one class.
    scores = counts * np.log((1 + matches.shape[1]) / sizes) * probs.max(1) * sizes / (sizes + 5)
    scores *= np.where(visible, 1, tuning.UNMARKED)
    known = [judgement.docs for judgement in fit.evidence.judgements]
    found: list[tuple[Condition, int]] = []
    for at in np.argsort(-scores, kind="stable")[: 20 * limit]:
        label = int(probs[at].argmax())
        clear = visible[at] or catalogue.lean(rows[[at]], sample[:, label])[0] >= tuning.LEAST_LEAN
        if clear and not repeats(matches[[at]], known)[0]:
            known.append(matches[[at]].indices)
            found.append((catalogue.predicate(rows[at]), label))
        if len(found) == limit:
            break
    return found
