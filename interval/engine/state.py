"""What the answer log amounts to: classes, labels and rules, after undos."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from interval.engine.classes import Classes
from interval.errors import NotFound, quote
from interval.rules import Rule, parse_condition
from interval.rules.matching import Votes
from interval.store import Entry

OWNER = "owner"
Entries = tuple[Entry, ...]


@dataclass(frozen=True)
class KnownRule:
    """A rule that was written or judged, as it stands now."""

    id: int  # of the log entry that first gave it
    rule: Rule
    class_id: int
    entry: Entry  # the latest verdict
    enabled: bool

    @property
    def verdict(self) -> str:
        return self.entry.verdict or ""

    @property
    def in_use(self) -> bool:
        return self.enabled and self.verdict != "no"


@dataclass(eq=False)
class State:
    """A snapshot that is not changed once `after` has returned it, so threads may share it."""

    last: Entry = Entry("", "")
    classes: Classes = field(default_factory=Classes)
    recipe: str = "default"
    live: dict[int, Entry] = field(default_factory=dict)  # entries not undone, by id
    votes: dict[int, Entries] = field(default_factory=dict)  # by doc
    labels: dict[int, Entry] = field(default_factory=dict)  # by doc: the vote that stands
    answers: dict[int, Entries] = field(default_factory=dict)  # by session, skips included
    others: Entries = ()  # the live entries that are about neither labels nor classes

    def after(self, entries: Sequence[Entry]) -> "State":
        state = State(
            entries[-1],
            self.classes,
            self.recipe,
            *(dict(part) for part in (self.live, self.votes, self.labels, self.answers)),  # type: ignore[arg-type]
        )
        others, changed = {entry.id: entry for entry in self.others}, set()
        for entry in entries:
            if entry.kind in ("class", "merge"):
                state.classes = state.classes.after(entry)
                changed |= set(state.votes if entry.kind == "merge" else ())
            elif entry.kind == "recipe":
                state.recipe = entry.extra
            else:
                changed |= state._toggle(entry, others)
        for doc in changed:
            state.labels.pop(doc, None)
            if winner := state._winner(doc):
                state.labels[doc] = winner
        state.others = tuple(others.values())
        return state

    def _toggle(self, entry: Entry, others: dict[int, Entry]) -> set[int]:
        """Count an entry, or stop counting the one that it undoes. Returns the docs affected."""
        if undoing := entry.kind == "undo":
            entry = self.live.pop(entry.target or 0)
            others.pop(entry.id, None)
        else:
            self.live[entry.id] = entry

        def update(table: dict[int, Entries], key: int) -> None:
            before = table.get(key, ())
            table[key] = tuple(e for e in before if e is not entry) if undoing else (*before, entry)

        if entry.session is not None:
            update(self.answers, entry.session)
        if entry.kind in ("label", "settle") and entry.doc is not None:
            update(self.votes, entry.doc)
            return {entry.doc}
        if not undoing:
            others[entry.id] = entry
        return set()

    def standing(self, doc: int) -> list[Entry]:
        """The votes that count on a doc: each expert's latest, since it was last settled.
        Imported labels count, once for each row, until an expert gives one."""
        counted: dict[Any, Entry] = {}
        for entry in self.votes.get(doc, ()):
            if entry.kind == "settle":
                counted = {}
            if entry.class_id is not None:
                counted[entry.id if is_imported(entry) else entry.expert] = entry
        given = [entry for entry in counted.values() if not is_imported(entry)]
        return given or list(counted.values())

    def _winner(self, doc: int) -> Entry | None:
        """The latest vote for the class with the most votes."""
        votes = self.standing(doc)
        if len(votes) < 2:
            return votes[0] if votes else None
        tally = Counter(self.classes.position(vote.class_id) for vote in votes)
        return max(votes, key=lambda vote: (tally[self.classes.position(vote.class_id)], vote.id))

    def of_kind(self, *kinds: str) -> Iterable[Entry]:
        return (entry for entry in self.others if entry.kind in kinds)

    @cached_property
    def audited(self) -> dict[int, Entry]:
        """Audit labels by doc. A doc that has since been taught no longer tests the model."""
        found = {entry.doc: entry for entry in self.of_kind("audit") if entry.doc is not None}
        return {doc: entry for doc, entry in found.items() if doc not in self.labels}

    @cached_property
    def rules(self) -> list[KnownRule]:
        """Accepted, rejected and disabled rules, oldest first."""
        known: dict[tuple[str, int], KnownRule] = {}
        for entry in self.of_kind("rule", "switch"):
            condition, of = parse_condition(entry.condition or ""), self.classes.of(entry.class_id)
            key = (condition.key, of.id)
            before = known.get(key)
            if entry.kind == "rule":
                first = before.id if before else entry.id
                known[key] = KnownRule(first, Rule(condition, of.name), of.id, entry, True)
            elif before and entry.verdict == "removed":
                del known[key]
            elif before:
                known[key] = KnownRule(
                    before.id, before.rule, of.id, before.entry, entry.verdict == "on"
                )
        return list(known.values())

    def rule(self, rule_id: int) -> KnownRule:
        for known in self.rules:
            if known.id == rule_id:
                return known
        raise NotFound(f"There is no rule {quote(rule_id)}. List the rules to see their ids.")

    @cached_property
    def seen_conditions(self) -> list[str]:
        """Every condition that was written, judged or skipped, and those they were edited from."""
        entries = list(self.of_kind("rule", "skip"))
        asked = [(entry.extra or {}).get("asked") for entry in entries]
        return list(dict.fromkeys(filter(None, [entry.condition for entry in entries] + asked)))

    @cached_property
    def function_votes(self) -> Votes:
        votes: dict[tuple[str, ...], Sequence[int]] = {}
        for entry in self.of_kind("function"):
            name: str = entry.extra["name"]
            outcomes: Mapping[str, list[int]] = entry.extra["votes"]
            votes |= {key: [] for key in votes if key[0] == name}
            votes |= {(name, outcome): docs for outcome, docs in outcomes.items()}
        return votes


def is_imported(entry: Entry) -> bool:
    return entry.kind == "label" and entry.session is None
