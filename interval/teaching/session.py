"""A budgeted run of queries to one expert."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from interval.errors import Conflict, IntervalError, quote, unknown
from interval.history import events as ev
from interval.history.classes import checked_line
from interval.history.state import State
from interval.rules import Condition, Rule, parse_rule
from interval.rules.parsing import parse
from interval.store import sessions
from interval.store.sessions import QueryRow
from interval.teaching import asking, batches
from interval.teaching.current import Current
from interval.teaching.options import Options
from interval.teaching.queries import Query, present
from interval.teaching.snapshot import Snapshot


class Session:
    """Iterate over it for queries, and answer or skip each. Everything is saved as it happens."""

    def __init__(self, current: Current, session_id: int) -> None:
        row = sessions.get_session(current.store, session_id)
        self._current, self._store, self._log = current, current.store, current.log
        self.id, self.expert, self.options = row.id, row.expert, Options(**row.options)

    @classmethod
    def start(cls, current: Current, expert: str, recipe: str | None, **given: Any) -> "Session":
        from interval.selection.recipes import choose_recipe

        if stray := given.keys() - Options.__dataclass_fields__:
            raise unknown("session option", min(stray), Options.__dataclass_fields__)
        if given.get("batch") is not None:
            given["batch"] = batches.find(current.snapshot().corpus.batches, given["batch"]).name
        options = Options(recipe=recipe or current.log.state().recipe, **given)
        expert = checked_line("expert's name", expert)
        choose_recipe(options.recipe, current.log.state().classes.task)
        with current.log.writing() as (state, said):
            state.require_classes()
            if options.recipe != state.recipe:
                said.append(ev.RecipeChosen(expert=expert, recipe=options.recipe))
            session_id = sessions.add_session(current.store, expert, asdict(options))
        return cls(current, session_id)

    def __repr__(self) -> str:
        return f"<Session {self.id} of {self.expert!r}: {self.spent:g} spent of {self.budget}>"

    @property
    def budget(self) -> float | None:
        return self.options.budget

    @property
    def answers(self) -> tuple[ev.Answer, ...]:
        """Those that were not undone, skips included, oldest first."""
        return self._log.state().answers.get(self.id, ())

    @property
    def spent(self) -> float:
        spent = asking.spent(self._log.state(), self.id)
        return spent if spent % 1 else int(spent)

    @property
    def started(self) -> float | None:
        """When its first query was shown, in Unix time."""
        return sessions.get_session(self._store, self.id).started

    @property
    def seconds_left(self) -> float | None:
        if self.options.minutes is None:
            return None
        return max(0, (self.started or time.time()) + 60 * self.options.minutes - time.time())

    @property
    def finished(self) -> bool:
        """Whether the budget or the time is spent."""
        return self.seconds_left == 0 or not any(map(self._affords, ("instance", "rule")))

    def _affords(self, kind: str) -> bool:
        return self.options.affords(kind, self.spent)

    def __iter__(self) -> Iterator[Query]:
        last, repeats = None, 0
        while query := self.next():
            last, repeats = query.id, (repeats + 1) * (query.id == last)
            if repeats > 100:
                raise IntervalError(f"Query {query.id} is still open. Answer or skip each query.")
            yield query

    def __next__(self) -> Query:
        return next(iter(self))

    def next(self) -> Query | None:
        """The query on show or else a new one; None once the budget is spent or all is asked."""
        docs = 1
        while not self.finished:
            if self.options.audit:
                now = self._current.for_audit()
            else:
                now = self._current.for_query(self.options.recipe, len(self.answers), docs)
            with self._current.choosing:
                position = self._position(now)
                row = position and (self._on_show(position) or position.next_query())
                reserved = row and self._reserve(now, row)
            if reserved:
                return present(self._seen(now), reserved, self.options.cost(reserved.kind))
            if position and not row:
                if self.options.audit or not now.partial:
                    break
                docs = len(now.pool or ()) + 1  # all that is indexed has been asked: wait for more
        if sessions.get_session(self._store, self.id).current:
            sessions.show(self._store, self.id, None)
        return None

    def _seen(self, now: Snapshot) -> Snapshot:
        """The snapshot with all that has been said since, if its fit still suits that."""
        latest = self._current.snapshot()
        return replace(now, state=latest.state, corpus=latest.corpus) if now.suits(latest) else now

    def _position(self, now: Snapshot) -> asking.Position | None:
        """None if a class was added or merged since the snapshot was taken."""
        if (seen := self._seen(now)) is now:
            return None
        reserved = sessions.reserved(self._store, self.id)
        return asking.Position(seen, self.id, self.expert, self.options, reserved)

    def _on_show(self, position: asking.Position) -> QueryRow | None:
        shown = sessions.get_session(self._store, self.id).current
        row = sessions.get_query(self._store, self.id, shown) if shown else None
        return row if row and position.still_open(row) else None

    def _reserve(self, now: Snapshot, row: QueryRow) -> QueryRow | None:
        """Put a query on show, unless someone else has got there while it was being chosen."""
        with self._store.writing():
            if not (position := self._position(now)):
                return None
            shown = self._on_show(position)
            if not shown and not row.id and position.still_open(row):
                shown = sessions.add_query(self._store, row)
            sessions.show(self._store, self.id, shown.id if shown else None)
            return shown

    def answer(
        self,
        query: Query | int,
        label: str | int | Sequence[str | int] | None = None,
        verdict: str | None = None,
        rule: str | Rule | Condition | None = None,
    ) -> None:
        """Give a text's `label`, which for tags is a list, or a rule's `verdict`. With a verdict,
        `label` names another class and `rule` an alternative or an edited rule; "none" says that
        no phrase on offer decided the text. A group takes a `rule`. The same answer twice is
        charged once."""
        row = self._row(query)
        self._record(row, self._answer(self._current.snapshot(), row, label, verdict, rule))

    def skip(self, query: Query | int) -> None:
        """Pass over a query, free of charge. This expert is not asked it again."""
        row = self._row(query)
        doc = None if row.kind == "rule" else row.docs[0]
        skip = ev.Skipped(doc=doc, condition=row.condition, passed=_offers(row))
        self._record(row, replace(skip, audit=self.options.audit))

    def write(
        self, rule: str | Rule, seconds: float | None = None, label: str | int | None = None
    ) -> None:
        """Give a rule that was not asked for, at a rule's cost. One that is in use already is not
        charged. `seconds` is how long it took to write."""
        now = self._current.snapshot()
        class_id = now.state.classes.named(parse_rule(rule).label if label is None else label).id
        judged = ev.Judged(condition=str(now.condition(rule)), class_id=class_id, verdict="written")
        with self._log.writing() as (state, said):
            if _verdict_so_far(state, judged):
                return
            if self.seconds_left == 0 or not self._affords("rule"):
                raise Conflict("This session has no budget for a rule. Start another session.")
            row = sessions.add_query(
                self._store, QueryRow(self.id, "written", [], judged.condition)
            )
            said.append(self._signed(judged, row, self.options.rule_cost, seconds))

    def _row(self, query: Any) -> QueryRow:
        if not isinstance(query, Query | int):
            raise IntervalError(
                f"{quote(query)} is not a query. Pass one that the session gave you."
            )
        row = sessions.get_query(
            self._store, self.id, query.id if isinstance(query, Query) else query
        )
        if row.kind == "gone":
            raise Conflict(f"The text of query {row.id} has been removed. Ask for the next query.")
        return row

    def _answer(
        self, now: Snapshot, row: QueryRow, label: Any, verdict: Any, rule: Any
    ) -> ev.Answer:
        named = now.state.classes.named
        if row.kind == "instance":
            if label is None or verdict is not None or rule is not None:
                raise IntervalError(f"Query {row.id} asks for a text's class. Give a label alone.")
            meant = now.state.classes.meant(label)
            if self.options.audit:
                name = self.options.batch
                batch = None if name is None else batches.find(now.corpus.batches, name).id
                return ev.Audited(doc=row.docs[0], class_id=meant, weight=row.weight, batch=batch)
            return ev.Labelled(doc=row.docs[0], class_id=meant)
        if verdict == "none" and row.kind == "rule" and row.docs and rule is None:
            return ev.Unexplained(doc=row.docs[0], class_id=row.class_id or 0, passed=_offers(row))
        if not (row.kind == "group" and verdict is None):
            now.state.classes.check_verdict(verdict, ev.GRADES)
        source = row.condition if rule is None else rule
        if source is None:
            raise IntervalError(f"Query {row.id} asks for a rule. Give one, or skip it.")
        label = parse(source)[1] if label is None else label
        # "No" is about the class that was offered, unless the rule itself was rewritten.
        keep = row.kind == "rule" and (label is None or (verdict == "no" and rule is None))
        condition = str(now.condition(source))
        offered = condition in (row.condition, *row.alternatives)
        judged = ev.Judged(
            condition=condition,
            class_id=row.class_id or 0 if keep else named(label).id,
            verdict=verdict or "written",
            offered=row.class_id if offered else None,
            asked=None if offered else row.condition,
            # Taking one rule says nothing against the alternatives, which may come again.
            passed=_offers(row)[: None if verdict == "no" else 1],
        )
        return replace(judged, verdict=verdict or _verdict_so_far(now.state, judged) or "written")

    def _signed(
        self, answer: ev.Answer, row: QueryRow, cost: float, seconds: float | None
    ) -> ev.Answer:
        who: Any = {"expert": self.expert, "session": self.id, "automatic": self.options.automatic}
        return replace(answer, **who, query=row.id, cost=cost, seconds=seconds)

    def _record(self, row: QueryRow, answer: ev.Answer) -> None:
        if row.kind == "written":
            raise IntervalError(f"Query {row.id} was never asked. Write its rule again instead.")
        with self._log.writing() as (state, said):
            if self._row(row.id).docs != row.docs:
                raise Conflict("A batch was removed just now. Give the answer again.")
            if earlier := self._answer_to(row):
                if _gist(earlier, state) == _gist(answer, state):
                    return
                raise Conflict(f"Query {row.id} already has another answer. Undo that one first.")
            cost = 0 if isinstance(answer, ev.Skipped) else self.options.cost(row.kind)
            if cost and not self._affords(row.kind):
                raise Conflict(f"The budget of {self.budget:g} is spent. Start another session.")
            said.append(self._signed(answer, row, cost, round(time.time() - row.at, 1)))
            if sessions.get_session(self._store, self.id).current == row.id:
                sessions.show(self._store, self.id, None)

    def _answer_to(self, row: QueryRow) -> ev.Answer | None:
        return next((answer for answer in self.answers if answer.query == row.id), None)

    def undo(self, query: Query | int | None = None) -> None:
        """Take back the last answer or skip, refund it and show its query again. Naming the query
        makes this safe to repeat: only its answer is taken back."""
        with self._log.writing() as (_, said):
            if query is None and not self.answers:
                raise Conflict("There is nothing to undo in this session. Answer a query first.")
            row = self._row(self.answers[-1].query if query is None else query)
            if last := self._answer_to(row):
                if self.seconds_left == 0:
                    raise Conflict(
                        "The time is up, so that query would not come again. Change its answer "
                        "among the answers instead."
                    )
                said.append(ev.Undone(expert=self.expert, target=last.id))
                if row.kind != "written":
                    sessions.show(self._store, self.id, row.id)

    def run(self, expert: Callable[[Query], Any]) -> None:
        """Let a program answer every query; its answers are marked as automatic. It returns None to
        skip, the arguments of `answer` as a dict, or just the label, verdict or rule asked for."""
        proxy = Session(self._current, self.id)
        proxy.options = replace(self.options, automatic=True)
        for query in proxy:
            reply = expert(query)
            if reply is None:
                proxy.skip(query)
            else:
                asked = {"instance": "label", "rule": "verdict", "group": "rule"}[query.kind]
                fields: Any = reply if isinstance(reply, Mapping) else {asked: reply}
                proxy.answer(query, **fields)


def _offers(row: QueryRow) -> tuple[tuple[str, int], ...]:
    conditions = filter(None, (row.condition, *row.alternatives))
    return tuple((condition, row.class_id or 0) for condition in conditions)


def _verdict_so_far(state: State, written: ev.Judged) -> str | None:
    """Writing a rule that is known leaves its verdict and its switch as they are."""
    known = state.rule_of(written)
    if known and not known.in_use:
        raise Conflict(
            f"The rule {known.rule} is known already, and was "
            f"{'rejected' if known.enabled else 'switched off'}. Change that among the rules."
        )
    return known and known.verdict  # type: ignore[return-value]


def _gist(answer: ev.Answer, state: State) -> tuple[Any, ...]:
    """Equal for two answers that say the same."""
    name = state.name(answer) if isinstance(answer, ev.Label | ev.Judged) else None
    return (
        type(answer),
        name,
        *((answer.condition, answer.verdict) if isinstance(answer, ev.Judged) else ()),
    )
