"""What the answer log amounts to: classes, labels and rules, after undos."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from interval.errors import Conflict, NotFound, quote
from interval.history import events as ev
from interval.history.classes import Classes
from interval.history.known import Key, KnownRule, fold
from interval.history.renumbering import renumbering
from interval.rules import parse_condition
from interval.rules.language import columns_of
from interval.rules.matching import Votes
from interval.task import Label
from interval.text.folding import spelling

E = TypeVar("E", bound=ev.Event)
Vote = ev.Labelled | ev.Settled
_TABLES = ("given", "votes", "labels", "answers", "others")


@dataclass(eq=False)
class State:
    """It is not changed once `after` has returned it, so threads may share it."""

    last: int = 0  # the id of the last event
    taught: tuple[int, float] = (0, 0)  # the id and time of the last that could change the model
    classes: Classes = field(default_factory=Classes)
    withdrawn: int = 0  # the id of the last event that removed texts
    recipe: str = "default"
    point: ev.PointChosen = field(default_factory=ev.PointChosen)
    given: dict[int, ev.Answer] = field(default_factory=dict)  # answers not undone, by id
    votes: dict[int, tuple[Vote, ...]] = field(default_factory=dict)  # by doc
    labels: dict[int, Vote] = field(default_factory=dict)  # by doc: the vote that stands
    answers: dict[int, tuple[ev.Answer, ...]] = field(default_factory=dict)  # by session
    others: dict[int, ev.Event] = field(default_factory=dict)  # all that stands but votes, by id

    def after(self, events: Sequence[ev.Event]) -> "State":
        tables = {name: dict(getattr(self, name)) for name in _TABLES}
        state, changed = replace(self, last=events[-1].id, **tables), set()  # type: ignore[arg-type]
        for event in events:
            said = state.given[event.target] if isinstance(event, ev.Undone) else event
            state._count(said, said is event)
            if said.teaches:
                state.taught = (event.id, event.at)
            if isinstance(said, Vote):
                changed.add(said.doc)
            elif isinstance(said, ev.Withdrawn):
                state._withdraw(said)
                changed = set(state.votes)
            elif isinstance(said, ev.RecipeChosen):
                state.recipe = said.recipe
            elif isinstance(said, ev.PointChosen):
                state.point = said
            elif isinstance(said, ev.ClassNamed | ev.Merged | ev.CatchAllChosen | ev.TagsChosen):
                state.classes = state.classes.after(said)
                changed |= set(state.votes if isinstance(said, ev.Merged) else ())
        for doc in changed:
            state.labels.pop(doc, None)
            if winner := state._winner(doc):
                state.labels[doc] = winner
        return state

    def events(self) -> list[ev.Event]:
        """All that stand, oldest first."""
        standing = [*self.others.values(), *chain(*self.votes.values())]
        return sorted(standing, key=lambda event: event.id)

    def _withdraw(self, removal: ev.Withdrawn) -> None:
        gone, standing, renumbered = set(removal.targets), self.events(), renumbering(removal)
        self.withdrawn = removal.id
        for name in _TABLES:
            getattr(self, name).clear()
        for event in standing:
            if event.id not in gone:
                self._count(renumbered(event), True)

    def _count(self, event: ev.Event, counts: bool) -> None:
        """Enter an event in the tables that it belongs in, or take it out of them."""

        def by_id(table: dict[int, Any]) -> None:
            if counts:
                table[event.id] = event
            else:
                del table[event.id]

        def listed(table: dict[int, Any], key: int) -> None:
            rest = [each for each in table.get(key, ()) if each is not event]
            table[key] = tuple(sorted(rest + [event] * counts, key=lambda each: each.place))

        if isinstance(event, Vote):
            listed(self.votes, event.doc)
        else:
            by_id(self.others)
        if isinstance(event, ev.Answer) and not isinstance(event, ev.Imported):
            by_id(self.given)
            if event.session is not None:
                listed(self.answers, event.session)

    def standing(self, doc: int) -> list[Vote]:
        """The votes that count on a doc: its settlement alone, or else each expert's latest.
        Imported labels count, once for each row, until an expert gives one. A program's count only
        where there is no other."""
        votes = self.votes.get(doc, ())
        if settlement := self.settlement(doc):
            if settlement.class_id is not None:
                return [settlement]
            votes = votes[votes.index(settlement) + 1 :]
        votes = tuple(vote for vote in votes if not vote.automatic) or votes
        own = {vote.expert: vote for vote in votes if not isinstance(vote, ev.Imported)}
        return list(own.values() or votes)

    def settlement(self, doc: int) -> ev.Settled | None:
        latest_first = reversed(self.votes.get(doc, ()))
        return next((vote for vote in latest_first if isinstance(vote, ev.Settled)), None)

    def _winner(self, doc: int) -> Vote | None:
        """The latest vote for the label with the most votes."""
        votes = self.standing(doc)
        if len(votes) < 2:
            return votes[0] if votes else None
        tally = Counter(map(self.name, votes))
        return max(votes, key=lambda vote: (tally[self.name(vote)], vote.id))

    def of_kind(self, kind: type[E]) -> Iterator[E]:
        return (event for event in self.others.values() if isinstance(event, kind))

    def name(self, said: ev.Label | ev.Judged | ev.Exemplified) -> Label:
        """What the class or the tags in an answer are called today."""
        return self.classes.label(said.class_id)

    def name_today(self, name: str) -> str | None:
        """Of the class that is called so, or that was before it was renamed or merged."""
        if found := self.classes.name_of(name):
            return found
        once = [
            each for each in self.of_kind(ev.ClassNamed) if spelling(each.name) == spelling(name)
        ]
        return self.classes.of(once[-1].class_id).name if once else None

    def require_classes(self) -> None:
        if len(self.classes) < 2:
            raise Conflict(
                f"The project has {len(self.classes)} of the two classes that it needs at least. "
                "Add classes in the web form or with 'interval classes add', or find some with "
                "'interval topics'."
            )

    @cached_property
    def described(self) -> list[str]:
        """The texts that stand for the classes: one each, and then the typed examples."""
        return [*self.classes.in_words, *(example.text for example in self.examples)]

    @cached_property
    def label_counts(self) -> Counter[int]:
        """How many texts are labelled with each class, by its id."""
        given = (self.classes.each(label.class_id) for label in self.labels.values())
        return Counter(each.id for each in chain(*given))

    @cached_property
    def guessed(self) -> dict[int, ev.Ids]:
        """By doc, the last guess from another system."""
        given = (zip(each.docs, each.class_ids, strict=True) for each in self.of_kind(ev.Guessed))
        return dict(chain(*given))

    @cached_property
    def examples(self) -> list[ev.Exemplified]:
        return list(self.of_kind(ev.Exemplified))

    @cached_property
    def by_people(self) -> dict[int, Vote]:
        """The labels that no program gave."""
        return {doc: label for doc, label in self.labels.items() if not label.automatic}

    @property
    def program_is_answering(self) -> bool:
        return next(reversed(self.given.values()), ev.Answer()).automatic

    @cached_property
    def audited(self) -> dict[int, ev.Audited]:
        """Audit labels by doc. A doc that was since taught or cleared no longer tests the model."""
        return {
            label.doc: label
            for label in self.of_kind(ev.Audited)
            if label.doc not in self.labels
            and (self.settlement(label.doc) or label).place <= label.place
        }

    @cached_property
    def tests(self) -> dict[int, ev.Audited]:
        """The audit labels that count: a program's may be as wrong as the model."""
        return {doc: label for doc, label in self.audited.items() if not label.automatic}

    @cached_property
    def _known(self) -> dict[Key, KnownRule]:
        return fold(self.others.values(), self.classes)

    @cached_property
    def rules(self) -> list[KnownRule]:
        """Accepted, rejected and switched-off rules, oldest first."""
        return list(self._known.values())

    @cached_property
    def columns(self) -> list[str]:
        """Those that binding rules read."""
        return columns_of(*(known.rule.condition for known in self.rules if known.binds))

    def rule(self, rule_id: int) -> KnownRule:
        for known in self.rules:
            if known.id == rule_id:
                return known
        raise NotFound(f"There is no rule {quote(rule_id)}. List the rules to see their ids.")

    def rule_of(self, judged: ev.Judged) -> KnownRule | None:
        """The known rule that a verdict is about."""
        key = parse_condition(judged.condition).key, self.classes.of(judged.class_id).id
        return self._known.get(key)

    def is_evidence(self, known: KnownRule) -> bool:
        """A rejection says nothing once its class has grown by a merge."""
        about, grown = known.judged.class_id, self.classes.grown_at.get(known.class_id, 0)
        lapsed = about != known.class_id or known.judged.id < grown
        return known.in_use or (known.enabled and not lapsed)

    @cached_property
    def seen_conditions(self) -> list[str]:
        """Every condition that was written, judged or skipped, and those they were edited from."""
        judged = (text for each in self.of_kind(ev.Judged) for text in (each.condition, each.asked))
        skipped = (skip.condition for skip in self.of_kind(ev.Skipped))
        return list(dict.fromkeys(filter(None, [*judged, *skipped])))

    @cached_property
    def passed(self) -> frozenset[Key]:
        """The rules that were on offer and were not taken up."""
        offers = (offer for answer in self.of_kind(ev.Answer) for offer in answer.passed)
        return frozenset((parse_condition(c).key, self.classes.of(of).id) for c, of in offers)

    @cached_property
    def function_votes(self) -> Votes:
        votes: dict[tuple[str, ...], Sequence[int]] = {}
        for event in self.of_kind(ev.FunctionVoted):
            votes |= {key: [] for key in votes if key[0] == event.name}
            votes |= {(event.name, outcome): rows for outcome, rows in event.votes.items()}
        return votes
