"""A session's next query: a pure function of a snapshot and the session. The recipe chooses, and
this works out what it may choose from."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from interval.history.events import (
    Answer,
    Imported,
    Judged,
    Labelled,
    Settled,
    Skipped,
    Unexplained,
)
from interval.history.state import State
from interval.rules import parse_condition
from interval.selection.turn import AskRule, AskText, Proposal, Turn
from interval.store.sessions import QueryRow
from interval.students import audit
from interval.teaching.jobs import one_core
from interval.teaching.options import Options
from interval.teaching.snapshot import Fitted, Snapshot


def spent(state: State, session: int) -> float:
    return round(math.fsum(answer.cost for answer in state.answers.get(session, ())), 9)


@dataclass(frozen=True)
class Position:
    """Where one session stands."""

    now: Snapshot
    session: int
    expert: str
    options: Options
    reserved: list[QueryRow]  # the queries on show in other sessions

    @cached_property
    def answers(self) -> tuple[Answer, ...]:
        return self.now.state.answers.get(self.session, ())

    @cached_property
    def skips(self) -> list[Skipped]:
        return [skip for skip in self.now.state.of_kind(Skipped) if skip.expert == self.expert]

    @cached_property
    def closed(self) -> frozenset[int]:
        taken = (query.docs[0] for query in self.reserved if query.kind != "rule")
        options = self.options
        return self.now.closed(self.skips, options.audit, options.automatic).union(taken)

    @cached_property
    def conditions(self) -> list[str]:
        """Those that may not be offered."""
        taken = (c for query in self.reserved for c in (query.condition, *query.alternatives) if c)
        return [*self.now.state.seen_conditions, *taken]

    def affords(self, kind: str) -> bool:
        return self.options.affords(kind, spent(self.now.state, self.session))

    def still_open(self, query: QueryRow) -> bool:
        """Whether a query is still worth an answer from this session."""
        if not self.affords(query.kind):
            return False
        if query.kind == "rule":
            return query.condition not in self.conditions
        return query.docs[0] not in self.closed or self._may_recheck(query.docs[0])

    def next_query(self) -> QueryRow | None:
        if not isinstance(self.now, Fitted):
            return self._for_audit()
        with one_core:
            proposal = self._second_opinion() or self._propose(self.now)
        if proposal is None:
            return None
        if isinstance(proposal, AskRule):
            rule = str(proposal.condition), self.now.state.classes.all[proposal.label].id
            more = list(map(str, proposal.alternatives))
            return QueryRow(self.session, "rule", [int(proposal.doc)], *rule, more)
        kind = "instance" if isinstance(proposal, AskText) else "group"
        return QueryRow(self.session, kind, list(map(int, proposal.group)))

    def _for_audit(self) -> QueryRow | None:
        """Texts that no model has classified yet are drawn as a class of their own."""
        now, docs = self.now, np.arange(len(self.now.corpus))
        among = now.corpus.docs_of(
            each for each in now.corpus.batches if self.options.batch in (None, each.name)
        )
        if not (free := among & ~np.isin(docs, list(self.closed))).any():
            return None
        predicted, overview = np.zeros(len(docs), int), getattr(now, "overview", None)
        if overview and len(overview.positions) == len(now.corpus.of_row):
            predicted = audit.strata(overview.positions[now.corpus.first_row])
        unlabelled = among & ~np.isin(docs, [*now.state.labels, *now.corpus.empty])
        rng = np.random.default_rng([now.seed, 1, len(self.closed)])
        doc, weight = audit.draw(predicted, unlabelled, free, rng)
        return QueryRow(self.session, "instance", [doc], weight=weight)

    def _may_recheck(self, doc: int) -> bool:
        """Whether this session's vote is wanted on a text that someone else has labelled."""
        state = self.now.state
        if not self.options.overlap or self.options.audit or doc not in state.labels:
            return False
        if isinstance(state.labels[doc], Imported | Settled):
            return False
        voted = any(vote.expert == self.expert for vote in state.standing(doc))
        return not voted and all(skip.doc != doc for skip in self.skips)

    def _second_opinion(self) -> AskText | None:
        """For the share of queries that should overlap."""
        if not (self.options.overlap and self.affords("instance")):
            return None
        state, own = self.now.state, [each for each in self.answers if isinstance(each, Labelled)]
        shared = sum(state.votes[label.doc][0] is not label for label in own)
        if shared + 1 > self.options.overlap * (len(own) + 1):
            return None
        return next((AskText((doc,)) for doc in state.labels if self._may_recheck(doc)), None)

    @cached_property
    def _anchor(self) -> tuple[tuple[int, Any] | None, int]:
        """The last text that this session labelled, with its label, and the rules asked since."""
        rules = 0
        for answer in reversed(self.answers):
            if isinstance(answer, Labelled):
                return (
                    answer.doc,
                    self.now.state.classes.answers([answer.class_id]).tolist()[0],
                ), rules
            rules += not isinstance(answer, Skipped) or answer.condition is not None
        return None, rules

    def _propose(self, now: Fitted) -> Proposal | None:
        from interval.selection.recipes import choose_recipe

        options = self.options
        ask = choose_recipe(options.recipe, now.state.classes.task).ask
        conditions = list(map(parse_condition, self.conditions))
        (anchor, rules_on_anchor), position = self._anchor, now.state.classes.position
        used = [known for known in now.state.rules if known.in_use]
        matches = now.match_all([known.rule.condition for known in used], teaching=True)
        turn = Turn(
            closed=self.closed,
            offered=frozenset(condition.key for condition in conditions),
            covered=now.match_all(conditions, teaching=True),
            accepted=[(position(k.class_id), docs) for k, docs in zip(used, matches, strict=True)],
            decided=now.decided,
            passed=frozenset((key, position(of)) for key, of in now.state.passed),
            anchor=anchor if anchor and anchor[0] < len(now.pool) else None,
            rules_on_anchor=rules_on_anchor,
            texts_asked=sum(isinstance(answer, Labelled) for answer in self.answers),
            rules_asked=sum(isinstance(answer, Judged | Unexplained) for answer in self.answers),
            text_cost=options.instance_cost,
            rule_cost=options.rule_cost,
            rules_wanted=self.affords("rule"),
            may_ask_text=self.affords("instance"),
            may_ask_rule=self.affords("rule") and rules_on_anchor < (options.beta or math.inf),
            beta=options.beta,
        )
        due = turn.may_ask_rule and turn.rules_asked < self._rules_due(turn.rules_asked)
        return (due and ask(now.fit, replace(turn, may_ask_text=False))) or ask(now.fit, turn)

    def _rules_due(self, asked: int) -> int:
        """How many of `min_rules` should have been asked by now. They are spread over the first
        four fifths of the texts that the rest of the budget buys."""
        options = self.options
        on_texts = spent(self.now.state, self.session) - asked * options.rule_cost
        for_texts = (options.budget or 100) - options.min_rules * options.rule_cost
        done = (on_texts + options.instance_cost) / max(0.8 * for_texts, options.instance_cost)
        return math.floor(options.min_rules * min(done, 1) * (on_texts > 0))
