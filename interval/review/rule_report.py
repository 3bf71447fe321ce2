"""How each rule is doing: what it covers, whom it overlaps, and what the labels say of it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv

from interval import tuning
from interval.history.known import KnownRule
from interval.project import Project
from interval.rules.wording import Segment

# What a verdict is worth before any label is seen, as so many right and wrong matches.
_PRIORS = {"always": (11, 0.5), "usually": (8, 1.5), "written": (4, 1), "no": (1.5, 2)}
# Texts are picked for labelling because they are hard, so one or two exceptions mean little.
_LEAST_AGAINST, _SURE = 3, 0.95


@dataclass(frozen=True)
class Precision:
    """From the verdict and the labelled matches, with a 90% credible interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class RuleRow:
    id: int
    rule: str
    condition: str
    label: str
    class_id: int
    sentence: list[Segment]
    verdict: str
    enabled: bool
    expert: str
    seconds: float | None  # how long it took to write or to judge
    coverage: int  # rows matched
    share: float  # of all rows
    estimated: bool  # scaled up from the texts indexed so far
    overlap: float  # the share of its matches that another rule in use also matches
    conflicts: float  # the share that a rule in use gives another class
    labelled: int  # matches with a label
    agreeing: int  # of those, the ones with the rule's class
    precision: Precision
    contradicted: bool  # in use, though the labels say that it does not usually hold


def estimate_precision(verdict: str, right: int, wrong: int) -> Precision:
    prior = (1, 1) if is_contradicted(right, wrong) else _PRIORS[verdict]
    a, b = np.add(prior, (right, wrong))
    low, high = betaincinv(a, b, [0.05, 0.95]).tolist()
    return Precision(value=float(a / (a + b)), low=low, high=high)


def is_contradicted(right: int, wrong: int) -> bool:
    return wrong >= _LEAST_AGAINST and bool(betainc(right + 1, wrong + 1, tuning.USUALLY) > _SURE)


def rule_report(project: Project) -> list[RuleRow]:
    """Every known rule: contradicted ones first, then those in use, each lot newest first."""
    now = project.current.able(*(known.rule.condition for known in project.rules.known))
    state = now.state
    found = now.match_all([known.rule.condition for known in state.rules])
    given, votes = np.full(len(now.corpus), -1), np.zeros(len(now.corpus), np.int32)
    given[list(state.labels)] = [
        state.classes.of(each.class_id).id for each in state.labels.values()
    ]
    by_class: dict[int, list[tuple[KnownRule, np.ndarray]]] = defaultdict(list)
    for known, docs in zip(state.rules, found, strict=True):
        votes[docs] += known.in_use
        by_class[known.class_id].append((known, docs))

    def row(known: KnownRule, docs: np.ndarray, own_votes: np.ndarray) -> RuleRow:
        labelled, right = int((given[docs] >= 0).sum()), int((given[docs] == known.class_id).sum())
        return RuleRow(
            id=known.id,
            rule=str(known.rule),
            condition=str(known.rule.condition),
            label=known.rule.label,
            class_id=known.class_id,
            sentence=now.sentence(known.rule.condition, known.rule.label),
            verdict=known.verdict,
            enabled=known.enabled,
            expert=known.judged.author,
            seconds=known.judged.seconds,
            **now.coverage(known.rule.condition),
            overlap=int((votes[docs] > known.in_use).sum()) / max(1, len(docs)),
            conflicts=int((votes[docs] > own_votes[docs]).sum()) / max(1, len(docs)),
            labelled=labelled,
            agreeing=right,
            precision=estimate_precision(known.verdict, right, labelled - right),
            contradicted=known.in_use and is_contradicted(right, labelled - right),
        )

    rows = []
    for rules in by_class.values():  # a class at a time, so that no texts × classes array is made
        own_votes = np.zeros_like(votes)
        for known, docs in rules:
            own_votes[docs] += known.in_use
        rows += [row(known, docs, own_votes) for known, docs in rules]
    return sorted(rows, key=lambda r: (not r.contradicted, r.verdict == "no", -r.id))
