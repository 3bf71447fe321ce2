"""What passes between a session and a recipe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from interval.features.pool import Pool
from interval.rules import Condition
from interval.teachers.belief import Belief, Teacher
from interval.teachers.evidence import Evidence

Group = tuple[int, ...]  # up to five similar docs; the first is the one to ask about


@dataclass(frozen=True, eq=False)
class Fit:
    """A teacher's belief with what it was fitted on, and the groups to ask about next."""

    pool: Pool
    evidence: Evidence
    belief: Belief
    groups: list[Group]  # best first


@dataclass(frozen=True, eq=False)
class Turn:
    """A session's position. The fit may be a few answers behind it; this is up to date."""

    closed: frozenset[int]  # docs not to ask about: labelled, skipped, empty or with someone else
    offered: frozenset[str]  # keys of conditions not to offer
    covered: list[np.ndarray]  # the matches of each of those conditions
    accepted: list[tuple[int, np.ndarray]]  # the class and the matches of each rule in use
    decided: np.ndarray  # the docs that binding rules decide
    passed: frozenset[tuple[str, int]]  # keys and classes of rules that were offered beside one
    anchor: tuple[int, Any] | None  # the doc that this session last labelled, and its answer
    rules_on_anchor: int  # rule queries put to the expert since
    texts_asked: int  # in this session
    rules_asked: int
    text_cost: float
    rule_cost: float
    rules_wanted: bool  # the session asks about rules, though perhaps not this turn
    may_ask_text: bool  # the budget and the session's options allow it
    may_ask_rule: bool
    beta: int | None  # the most rules to ask about per text; None leaves it to the recipe


@dataclass(frozen=True)
class AskText:
    group: Group


@dataclass(frozen=True)
class AskRule:
    condition: Condition
    label: int
    doc: int  # the text that it was found in
    alternatives: tuple[Condition, ...] = ()  # other phrases of that text, for the same class


@dataclass(frozen=True)
class AskWritten:
    """Show a group, and have the expert write a rule for it."""

    group: Group


Proposal = AskText | AskRule | AskWritten


@dataclass(frozen=True)
class Recipe:
    """A way of teaching, made of shared parts. Each is a pure function of its arguments."""

    teacher: Teacher
    # Runs with each refit, away from the person. The set holds docs not to ask about.
    select: Callable[[Pool, Evidence, Belief, frozenset[int]], list[Group]]
    # Runs while the person waits. None means that nothing is left to ask.
    ask: Callable[[Fit, Turn], Proposal | None]
    graded: bool = True  # always/usually/no and a free choice of class, rather than yes/no
    focus: Callable[[Pool, Evidence], Evidence] = lambda _, evidence: evidence  # before the teacher
    doubting: bool = True  # whether policies, and a program's labels, are weighed before that
