"""A budgeted run of queries to one expert."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from interval.engine import asking
from interval.engine.classes import checked_line
from interval.engine.core import Engine
from interval.engine.options import Options
from interval.engine.queries import Query, present
from interval.engine.state import State
from interval.errors import Conflict, IntervalError, quote, unknown
from interval.rules import Condition, Rule, parse_rule
from interval.rules.parsing import parse
from interval.store import Entry, sessions
from interval.store.sessions import QueryRow

VERDICTS = ("always", "usually", "no")
# A script answers faster than texts are indexed, and would otherwise spend its whole budget on the
# first few. It waits for this many more with each answer, which is slower than indexing for people.
_DOCS_PER_ANSWER = 40


class Session:
    """Iterate over it for queries, and answer or skip each. Everything is saved as it happens."""

    def __init__(self, engine: Engine, session_id: int) -> None:
        row = sessions.get_session(engine.store, session_id)
        self._engine, self._store = engine, engine.store
        self.id, self.expert, self.options = row.id, row.expert, Options(**row.options)

    @classmethod
    def start(cls, engine: Engine, expert: str, recipe: str | None, **given: Any) -> "Session":
        from interval.selection.recipes import choose_recipe

        if stray := given.keys() - Options.__dataclass_fields__:
            raise unknown("session option", min(stray), Options.__dataclass_fields__)
        options = Options(recipe=recipe or engine.require_classes().recipe, **given)
        expert = checked_line("expert's name", expert)
        choose_recipe(options.recipe)
        engine.require_classes()
        with engine.writing() as (state, entries):
            if options.recipe != state.recipe:
                entries.append(Entry("recipe", expert, extra=options.recipe))
            session_id = sessions.add_session(engine.store, expert, asdict(options))
        return cls(engine, session_id)

    def __repr__(self) -> str:
        return f"<Session {self.id} of {self.expert!r}: {self.spent:g} spent of {self.budget}>"

    @property
    def budget(self) -> float | None:
        return self.options.budget

    @property
    def spent(self) -> float:
        spent = asking.spent(self._engine.state(), self.id)
        return spent if spent % 1 else int(spent)

    @property
    def seconds_left(self) -> float | None:
        if self.options.minutes is None:
            return None
        started = sessions.get_session(self._store, self.id).started or time.time()
        return max(0, started + 60 * self.options.minutes - time.time())

    @property
    def finished(self) -> bool:
        """Whether the budget or the time is spent."""
        position = self._position(self._engine.state())
        return self.seconds_left == 0 or not any(map(position.affords, ("instance", "rule")))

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
        if self.finished:
            if sessions.get_session(self._store, self.id).current:
                sessions.show(self._store, self.id, None)
            return None
        engine = self._engine
        docs = (
            1
            if engine.live
            else 1 + _DOCS_PER_ANSWER * len(engine.state().answers.get(self.id, ()))
        )
        while True:
            row, seen = self._reserve(docs)
            if row or seen >= len(engine.library()):
                return row and present(engine, row, self.options.cost(row.kind))
            docs = seen + 1  # all that is indexed has been asked, so wait for more

    def _reserve(self, docs: int) -> tuple[QueryRow | None, int]:
        """A query, and the number of docs that it was sought among."""
        engine, fitted, fit = self._engine, None, None
        if not self.options.audit:
            if docs > 1:
                engine.pool(docs)
            fitted, fit = engine.fit(self.options.recipe, fresh=docs > 1)
        with engine.writing() as (state, _):
            if fitted and fitted.classes.by_id.keys() != state.classes.by_id.keys():
                return None, 0  # a class was added or merged just now
            position = self._position(state)
            current = sessions.get_session(self._store, self.id).current
            row = sessions.get_query(self._store, self.id, current) if current else None
            if not (row and position.still_open(row)):
                row = None if self.finished else position.choose(fit)
                row = row and sessions.add_query(self._store, row)
            sessions.show(self._store, self.id, row.id if row else None)
        return row, len(fit.pool if fit and not self.finished else engine.library())

    def _position(self, state: State) -> asking.Position:
        return asking.Position(self._engine, state, self.id, self.expert, self.options)

    def answer(
        self,
        query: Query | int,
        label: str | None = None,
        verdict: str | None = None,
        rule: str | Rule | Condition | None = None,
    ) -> None:
        """Give a text's `label`, or a rule's `verdict`. With a verdict, `label` names another class
        and `rule` an edited rule. A group takes a `rule`. The same answer twice is charged once."""
        self._record(query, lambda row, state: self._entry(row, state, label, verdict, rule))

    def skip(self, query: Query | int) -> None:
        """Pass over a query, free of charge. This expert is not asked it again."""

        def entry(row: QueryRow, _: State) -> Entry:
            doc = None if row.kind == "rule" else row.docs[0]
            return Entry("skip", self.expert, doc, condition=row.condition)

        self._record(query, entry)

    def write(self, rule: str | Rule, seconds: float | None = None) -> None:
        """Give a rule that was not asked for, at a rule's cost. The same rule twice is charged
        once. `seconds` is how long it took to write."""
        with self._engine.writing() as (state, entries):
            class_id = state.classes.named(parse_rule(rule).label).id
            condition = str(self._engine.condition(rule))
            entry = Entry("rule", self.expert, None, class_id, condition, "written")
            if any(_gist(e, state) == _gist(entry, state) for e in state.answers.get(self.id, ())):
                return
            if self.seconds_left == 0 or not self._position(state).affords("rule"):
                raise Conflict("This session has no budget for a rule. Start another session.")
            row = sessions.add_query(self._store, QueryRow(self.id, "written", [], condition))
            cost, extra = self.options.rule_cost, {"seconds": seconds}
            entries.append(entry._replace(session=self.id, query=row.id, cost=cost, extra=extra))

    def _entry(self, row: QueryRow, state: State, label: Any, verdict: Any, rule: Any) -> Entry:
        classes = state.classes
        if row.kind == "written":
            raise IntervalError(f"Query {row.id} was never asked. Write its rule again instead.")
        if row.kind == "instance":
            if label is None or verdict is not None or rule is not None:
                raise IntervalError(f"Query {row.id} asks for a text's class. Give a label alone.")
            kind = "audit" if self.options.audit else "label"
            return Entry(kind, self.expert, row.docs[0], classes.named(label).id)
        if row.kind == "group" and verdict is None:
            verdict = "written"
        elif verdict not in VERDICTS:
            raise unknown("verdict", verdict, VERDICTS)
        source = row.condition if rule is None else rule
        if source is None:
            raise IntervalError(f"Query {row.id} asks for a rule. Give one, or skip it.")
        label = parse(source)[1] if label is None else label
        # "No" is about the class that was offered, unless the rule itself was rewritten.
        keep = row.kind == "rule" and (label is None or (verdict == "no" and rule is None))
        class_id = classes.of(row.class_id).id if keep else classes.named(label).id
        extra = {"offered": row.class_id} if rule is None else {"asked": row.condition}
        condition = str(self._engine.condition(source))
        return Entry("rule", self.expert, None, class_id, condition, verdict, extra=extra)

    def _record(self, query: Query | int, make: Callable[[QueryRow, State], Entry]) -> None:
        with self._engine.writing() as (state, entries):
            row = sessions.get_query(self._store, self.id, _id(query))
            entry = make(row, state)
            if earlier := _answer_to(state, self.id, row.id):
                if _gist(earlier, state) == _gist(entry, state):
                    return
                raise Conflict(f"Query {row.id} already has another answer. Undo that one first.")
            cost = 0 if entry.kind == "skip" else self.options.cost(row.kind)
            if cost and not self._position(state).affords(row.kind):
                raise Conflict(f"The budget of {self.budget:g} is spent. Start another session.")
            extra = {**(entry.extra or {}), "seconds": round(time.time() - row.at, 1)}
            extra |= {"automatic": True} if self.options.automatic else {}
            entries.append(entry._replace(session=self.id, query=row.id, cost=cost, extra=extra))
            if sessions.get_session(self._store, self.id).current == row.id:
                sessions.show(self._store, self.id, None)

    def undo(self, query: Query | int | None = None) -> None:
        """Take back the last answer or skip, refund it and show its query again. Naming the query
        makes this safe to repeat: only its answer is taken back."""
        with self._engine.writing() as (state, entries):
            if query is not None:
                row = sessions.get_query(self._store, self.id, _id(query))
                last = _answer_to(state, self.id, row.id)
            elif not (last := (state.answers.get(self.id) or [None])[-1]):
                raise Conflict("There is nothing to undo in this session. Answer a query first.")
            if last:
                entries.append(Entry("undo", self.expert, target=last.id))
                if sessions.get_query(self._store, self.id, last.query or 0).kind != "written":
                    sessions.show(self._store, self.id, last.query)

    def run(self, expert: Callable[[Query], str | Rule | Mapping[str, Any] | None]) -> None:
        """Let a program answer every query; its answers are marked as automatic. It returns None to
        skip, the arguments of `answer` as a dict, or just the label, verdict or rule asked for."""
        proxy = Session(self._engine, self.id)
        proxy.options = replace(self.options, automatic=True)
        for query in proxy:
            reply = expert(query)
            if reply is None:
                proxy.skip(query)
            else:
                asked = {"instance": "label", "rule": "verdict", "group": "rule"}[query.kind]
                fields: Any = reply if isinstance(reply, Mapping) else {asked: reply}
                proxy.answer(query, **fields)


def _id(query: Any) -> int:
    if not isinstance(query, Query | int):
        raise IntervalError(f"{quote(query)} is not a query. Pass one that the session gave you.")
    return query.id if isinstance(query, Query) else query


def _answer_to(state: State, session: int, query: int) -> Entry | None:
    return next((entry for entry in state.answers.get(session, ()) if entry.query == query), None)


def _gist(entry: Entry, state: State) -> tuple[Any, ...]:
    class_id = None if entry.class_id is None else state.classes.of(entry.class_id).id
    return entry.kind, class_id, entry.condition, entry.verdict
