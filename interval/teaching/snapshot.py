"""A project at one moment. Views and the choice of a query read this, and nothing that moves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from interval.corpus.texts import Corpus, Texts
from interval.errors import IntervalError
from interval.features.pool import Pool
from interval.features.settings import Settings
from interval.history.events import Skipped
from interval.history.state import State
from interval.rules import Condition, Rule, matching, parse_condition, wording
from interval.rules.wording import Segment
from interval.selection.turn import Fit


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    state: State
    corpus: Corpus
    settings: Settings
    seed: int
    pool: Pool | None  # None while no features are loaded
    hurried: bool = False  # match in the pool, rather than wait for the words of every text

    @property
    def partial(self) -> bool:
        """Whether some texts are not in the pool."""
        return len(self.pool or ()) < len(self.corpus)

    def faults(self, condition: Condition) -> str:
        return matching.faults(condition, self.settings, self.state.function_votes)

    def condition(self, given: str | Rule | Condition) -> Condition:
        """A condition that this project can match."""
        if faults := self.faults(condition := parse_condition(given)):
            raise IntervalError(faults)
        return condition

    def among(self, condition: Condition | None = None) -> Texts:
        """Where a condition is sought: in every text, unless it needs features."""
        needs_pool = condition is not None and matching.needs_models(condition)
        return (
            self.pool
            if self.pool and (needs_pool or self.hurried or not self.partial)
            else self.corpus
        )

    def match(self, condition: Condition, among: Texts | None = None) -> np.ndarray:
        """Its docs. A rule that is not in use may have lost its model, and then matches none."""
        if self.faults(condition) or (not self.pool and matching.needs_models(condition)):
            return np.zeros(0, np.int32)
        return matching.match(condition, among or self.among(condition), self.state.function_votes)

    def match_all(
        self, conditions: Sequence[Condition], among: Texts | None = None
    ) -> list[np.ndarray]:
        matching.search_patterns(conditions, among or self.among())
        return [self.match(condition, among) for condition in conditions]

    def coverage(self, condition: Condition) -> dict[str, Any]:
        """The rows that it matches: their number and share, and whether those are `estimated`
        from the texts indexed so far."""
        scale = len(self.corpus) / len(self.among(condition))
        rows = round(int(self.corpus.repeats[self.match(condition)].sum()) * scale)
        share = min(1, rows / len(self.corpus.of_row))
        return {"coverage": rows, "share": share, "estimated": scale > 1}

    def closed(self, skips: Iterable[Skipped]) -> frozenset[int]:
        """The docs that need no asking about."""
        skipped = (skip.doc for skip in skips if skip.doc is not None)
        return self.corpus.empty.union(self.state.labels, self.state.audited, skipped)

    def sentence(self, condition: Condition, label: str | None) -> list[Segment]:
        """A rule in plain words, as in "Texts that mention *prime minister* are *World*"."""
        said = [("Texts that ", False), *wording.describe(condition, self.settings.templates)]
        return [*said, (" are ", False), (label, True)] if label else said

    def excerpt(
        self, doc: int, condition: Condition | None = None, width: int = 280
    ) -> dict[str, Any]:
        """A doc's `text_id`, and an `excerpt` in which a condition's evidence is marked."""
        spans = wording.evidence(condition, self.among(condition), doc) if condition else []
        excerpt = wording.marked(self.corpus.texts[doc], spans, width)
        return {"text_id": int(self.corpus.first_row[doc]), "excerpt": excerpt}


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted(Snapshot):
    """With the teacher. It may be a few answers behind the state, but has the same classes."""

    pool: Pool
    fit: Fit
