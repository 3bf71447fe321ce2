"""A project at one moment. Views and the choice of a query read this, and nothing that moves."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from interval import tuning
from interval.corpus.bag import Bag
from interval.corpus.stored import StoredCorpus
from interval.corpus.texts import Texts
from interval.errors import IntervalError
from interval.features.pool import Pool
from interval.features.settings import Settings
from interval.history.events import Guessed, Skipped
from interval.history.known import KnownRule
from interval.history.state import State
from interval.rules import Condition, Rule, binding, matching, parse_condition, wording
from interval.rules.language import uses
from interval.rules.scope import Scope, slow_families
from interval.rules.wording import Segment
from interval.selection.turn import Fit


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    state: State
    corpus: StoredCorpus
    settings: Settings
    seed: int
    pool: Pool | None  # None while no features are loaded
    details: Mapping[str, Bag]  # slow families, as far as they were loaded for rules
    hurried: bool = False  # match in the pool, rather than wait for the words of every text

    @property
    def parts(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def partial(self) -> bool:
        """Whether more texts are to come into the pool."""
        return len(self.pool or ()) < self.corpus.held

    def suits(self, now: "Snapshot") -> bool:
        """Whether what was fitted to this one can stand in for a later one's fit."""
        same = self.state.classes.by_id.keys() == now.state.classes.by_id.keys()
        return same and (self.state.withdrawn, self.settings) == (now.state.withdrawn, now.settings)

    def faults(self, condition: Condition) -> str:
        try:
            matching.check_columns(condition, self.corpus)
        except IntervalError as error:
            return str(error)
        return matching.faults(condition, self.settings, self.state.function_votes)

    def condition(self, given: str | Rule | Condition) -> Condition:
        """A condition that this project can match."""
        if faults := self.faults(condition := parse_condition(given)):
            raise IntervalError(faults)
        return condition

    def among(self, condition: Condition | None = None, teaching: bool = False) -> Texts:
        """Where a condition is sought: in every text that has the features it needs. For `teaching`
        that is the pool or the sample, whatever else has been computed."""
        whole = len(self.pool or ()) == len(self.corpus)
        plain = self.pool if self.pool and (teaching or self.hurried or whole) else self.corpus
        if condition is None or not matching.needs_models(condition):
            return plain
        sampled = teaching and slow_families(condition)
        return Scope.of(
            condition, plain, self.pool, self.details, tuning.SAMPLE if sampled else len(plain)
        )

    def match(self, condition: Condition, teaching: bool = False) -> np.ndarray:
        """The docs in any of whose rows it holds. A blank row is no text, and so never matches. A
        rule that has lost its model matches none."""
        if self.faults(condition):
            return np.zeros(0, np.int32)
        if matching.by_row(condition):
            return np.unique(self.corpus.of_row[self.rows(condition, teaching)])
        docs = matching.match(condition, self.among(condition, teaching))
        return docs[~self.corpus.blank[docs]] if self.corpus.empty else docs

    def rows(self, condition: Condition, teaching: bool = False) -> np.ndarray:
        """The ids of the rows that it holds for."""
        if self.faults(condition) or not matching.by_row(condition):
            return self.corpus.rows(self.match(condition, teaching))
        among, votes = self.among(condition, teaching), self.state.function_votes
        holds = matching.match_rows(condition, self.corpus, among, votes)
        return np.flatnonzero(holds & ~self.corpus.blank[self.corpus.of_row])

    def count(self, condition: Condition) -> int:
        """How many rows that is."""
        if matching.by_row(condition):
            return len(self.rows(condition))
        return int(self.corpus.repeats[self.match(condition)].sum())

    def binding(self) -> list[KnownRule]:
        """The rules that bind. Where two disagree, the first wins: the one that matches fewer rows,
        since it is the exception, or else the newer."""
        rules = [known for known in self.state.rules if known.binds]
        return sorted(rules, key=lambda known: (self.count(known.rule.condition), -known.id))

    @cached_property
    def decided(self) -> np.ndarray:
        """The pool's docs whose every row gets its class from a rule. No rule gives all tags."""
        rules = tuple(known.rule for known in self.state.rules if known.binds)
        if not (rules and (pool := self.pool)) or self.state.classes.task.multi_label:
            return np.zeros(0, int)

        def find() -> np.ndarray:
            free = self.corpus.of_row[binding.deciding(rules, self.corpus, pool) < 0]
            return np.flatnonzero(np.bincount(free, minlength=len(pool))[: len(pool)] == 0)

        return pool.memo(("decided", rules, len(self.corpus.of_row)), find)

    def match_all(
        self, conditions: Sequence[Condition], teaching: bool = False
    ) -> list[np.ndarray]:
        """Asked again after every answer, so the last results for teaching are kept."""
        among = self.among(None, teaching)
        lengths = tuple(sorted((name, len(bag)) for name, bag in self.details.items()))
        unmoved = len(self.corpus.of_row), len(self.pool or ()), lengths, repr(self.settings)
        known: dict[str, np.ndarray] = among.latest(f"matches {teaching}", unmoved, dict)
        fresh = [each for each in conditions if each.key not in known]
        matching.search_together(fresh, among)
        found = {each.key: self.match(each, teaching) for each in fresh}
        # A function's votes can be replaced under the same name.
        known |= {each.key: found[each.key] for each in fresh if not uses(each, "function")}
        return [found[each.key] if each.key in found else known[each.key] for each in conditions]

    def coverage(self, condition: Condition) -> dict[str, Any]:
        """The rows that it matches: their number and share, and whether those are `estimated`
        from the texts indexed so far."""
        scale = len(self.corpus) / max(len(self.among(condition)), 1)
        rows = round(self.count(condition) * scale)
        share = min(1, rows / len(self.corpus.of_row))
        return {"coverage": rows, "share": share, "estimated": scale > 1}

    def closed(
        self, skips: Iterable[Skipped], audit: bool = False, program: bool = False
    ) -> frozenset[int]:
        """The docs that need no asking about. An audit also checks those that rules decide, or that
        were skipped in teaching. A person may be asked what only a program has answered."""
        skipped = (skip.doc for skip in skips if skip.doc is not None and skip.audit >= audit)
        decided = () if audit else self.decided.tolist()
        labelled = self.state.labels if audit or program else self.state.by_people
        audited = self.state.audited if program else self.state.tests
        return self.corpus.empty.union(labelled, audited, skipped, decided)

    def guesses(self) -> tuple[np.ndarray, ...]:
        """If there are any: by class, the docs that were last guessed to have it, ascending."""
        events, classes = list(self.state.of_kind(Guessed)), self.state.classes

        def gather() -> tuple[np.ndarray, ...]:
            found: list[list[int]] = [[] for _ in range(len(classes) * bool(events))]
            for doc, said in sorted(self.state.guessed.items()):
                for each in classes.each(said) if doc < len(self.corpus) else ():
                    found[classes.position(each.id)].append(doc)
            return tuple(np.array(docs, int) for docs in found)

        return self.corpus.memo(("guesses", len(events), classes.version), gather)

    def sentence(self, condition: Condition, label: Any, forbids: bool = False) -> list[Segment]:
        verb = wording.verb(self.state.classes.task.multi_label, forbids)
        return wording.sentence(condition, label, self.settings.templates, verb)

    def spans(self, doc: int, condition: Condition) -> list[tuple[int, int]]:
        """Where in a doc the things that a condition looks for start and end."""
        among = self.among(condition)
        return wording.evidence(condition, among if doc < len(among) else self.corpus, doc)

    def excerpt(
        self, doc: int, condition: Condition | None = None, width: int = 280
    ) -> dict[str, Any]:
        """A doc's `text_id`, and an `excerpt` in which a condition's evidence is marked."""
        spans = self.spans(doc, condition) if condition else []
        excerpt = wording.marked(self.corpus.texts[doc], spans, width)
        row = self.corpus.first_row[doc]
        if condition and matching.by_row(condition):
            row = next(row for row in self.rows(condition) if self.corpus.of_row[row] == doc)
        return {"text_id": int(row), "excerpt": excerpt}


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted(Snapshot):
    """With the teacher. It may be a few answers behind the state, but has the same classes."""

    pool: Pool
    fit: Fit
    unlearned: int = 0  # labels that were left out, so as not to wait for their texts to be encoded
