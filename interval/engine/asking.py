"""A session's next query. The recipe chooses; this works out what it may choose from."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from interval.engine.core import Engine
from interval.engine.jobs import one_core
from interval.engine.options import Options
from interval.engine.state import State, is_imported
from interval.rules import matching, parse_condition
from interval.selection.turn import AskRule, AskText, Fit, Proposal, Turn
from interval.store import Entry, sessions
from interval.store.sessions import QueryRow


def spent(state: State, session: int) -> float:
    return round(math.fsum(entry.cost for entry in state.answers.get(session, ())), 9)


@dataclass
class Position:
    """Where one session stands, inside a transaction."""

    engine: Engine
    state: State
    session: int
    expert: str
    options: Options

    @cached_property
    def answers(self) -> tuple[Entry, ...]:
        return self.state.answers.get(self.session, ())

    @cached_property
    def reserved(self) -> list[QueryRow]:
        return sessions.reserved(self.engine.store, self.session)

    @cached_property
    def closed(self) -> frozenset[int]:
        skips = (entry for entry in self.state.of_kind("skip") if entry.expert == self.expert)
        taken = (query.docs[0] for query in self.reserved if query.kind != "rule")
        return self.engine.closed(self.state, skips).union(taken)

    @cached_property
    def conditions(self) -> list[str]:
        """Those that may not be offered."""
        return self.state.seen_conditions + [q.condition for q in self.reserved if q.condition]

    def affords(self, kind: str) -> bool:
        allowed = kind == "instance" or self.options.asks_rules
        return allowed and self.options.affords(kind, spent(self.state, self.session))

    def still_open(self, query: QueryRow) -> bool:
        """Whether a query that was on show is still worth an answer from this session."""
        if not self.affords(query.kind):
            return False
        if query.kind == "rule":
            return query.condition not in self.conditions
        return bool(self.options.overlap) or query.docs[0] not in self.closed

    def choose(self, fit: Fit | None) -> QueryRow | None:
        """A new query. An audit needs no fit."""
        with one_core:
            proposal = self._second_opinion() or (self._propose(fit) if fit else self._at_random())
        if proposal is None:
            return None
        if isinstance(proposal, AskRule):
            docs = [self._anchor[0][0]] if self._anchor[0] else []
            class_id = self.state.classes.all[proposal.label].id
            return QueryRow(self.session, "rule", docs, str(proposal.condition), class_id)
        kind = "instance" if isinstance(proposal, AskText) else "group"
        return QueryRow(self.session, kind, list(map(int, proposal.group)))

    def _at_random(self) -> AskText | None:
        order = np.random.default_rng([self.engine.seed, 1]).permutation(len(self.engine.library()))
        return next((AskText((doc,)) for doc in map(int, order) if doc not in self.closed), None)

    def _second_opinion(self) -> AskText | None:
        """A text that someone else has labelled, for the share of queries that should overlap."""
        if not self.options.overlap or self.options.audit or not self.affords("instance"):
            return None
        own = [entry for entry in self.answers if entry.kind == "label"]
        shared = sum(self.state.votes[entry.doc or 0][0] is not entry for entry in own)
        if shared + 1 > self.options.overlap * (len(own) + 1):
            return None
        skipped = {e.doc for e in self.state.of_kind("skip") if e.expert == self.expert}
        for doc, winner in self.state.labels.items():
            voters = {vote.expert for vote in self.state.votes[doc]}
            if not (is_imported(winner) or self.expert in voters or doc in skipped):
                return AskText((doc,))
        return None

    @cached_property
    def _anchor(self) -> tuple[tuple[int, int] | None, int]:
        """The last text that this session labelled, with its class, and the rules asked since."""
        rules = 0
        for entry in reversed(self.answers):
            if entry.kind == "label" and entry.doc is not None:
                return (entry.doc, self.state.classes.position(entry.class_id)), rules
            rules += entry.condition is not None
        return None, rules

    def _propose(self, fit: Fit) -> Proposal | None:
        from interval.selection.recipes import choose_recipe

        options, ask = self.options, choose_recipe(self.options.recipe).ask
        conditions = list(map(parse_condition, self.conditions))
        anchor, rules_on_anchor = self._anchor
        turn = Turn(
            closed=self.closed,
            offered=frozenset(condition.key for condition in conditions),
            covered=matching.match_all(conditions, fit.pool, self.state.function_votes),
            anchor=anchor if anchor and anchor[0] < len(fit.pool) else None,
            rules_on_anchor=rules_on_anchor,
            texts_asked=sum(entry.kind == "label" for entry in self.answers),
            rules_asked=sum(entry.kind == "rule" for entry in self.answers),
            text_cost=options.instance_cost,
            rule_cost=options.rule_cost,
            may_ask_text=self.affords("instance"),
            may_ask_rule=self.affords("rule") and rules_on_anchor < (options.beta or math.inf),
            beta=options.beta,
        )
        if turn.may_ask_rule and turn.rules_asked < self._rules_due(turn.rules_asked):
            forced = ask(fit, replace(turn, may_ask_text=False))
            if forced:
                return forced
        return ask(fit, turn)

    def _rules_due(self, asked: int) -> int:
        """How many of `min_rules` should have been asked by now. They are spread over the first
        four fifths of the texts that the rest of the budget buys."""
        options = self.options
        on_texts = spent(self.state, self.session) - asked * options.rule_cost
        for_texts = (options.budget or 100) - options.min_rules * options.rule_cost
        done = (on_texts + options.instance_cost) / max(0.8 * for_texts, options.instance_cost)
        return math.floor(options.min_rules * min(done, 1) * (on_texts > 0))
