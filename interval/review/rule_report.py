"""How each rule is doing: what it covers, whom it overlaps, and what the labels say of it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betainc, betaincinv

from interval import tuning
from interval.history.known import KnownRule
from interval.project import Project
from interval.rules.binding import can_bind
from interval.rules.wording import Segment
from interval.teaching.training import Trained

# What a verdict is worth before any label is seen, as so many right and wrong matches.
_PRIORS = {"always": (11, 0.5), "usually": (8, 1.5), "written": (4, 1), "no": (1.5, 2)}
_PRIORS["never"] = _PRIORS["always"]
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
    can_bind: bool  # an exported model can check it
    binds: bool  # every match gets its class; otherwise it guides
    expert: str
    seconds: float | None  # how long it took to write or to judge
    coverage: int  # rows matched
    share: float  # of all rows
    estimated: bool  # scaled up from the texts indexed so far
    overlap: float  # the share of its matches that another rule in use also matches
    conflicts: float  # the share that a rule in use gives another class, or the tag's opposite
    labelled: int  # matches with a label
    agreeing: int  # of those, the ones with the rule's class
    overruled: int | None  # rows matched that get another class; None until there is a model
    outranked: int | None  # of those, the ones that a binding rule decides
    stale: bool  # the model behind those two has yet to learn the latest answers, or to read more
    precision: Precision | None  # None while no match has a label
    contradicted: bool  # in use, though the labels say that it does not usually hold


def estimate_precision(verdict: str, right: int, wrong: int) -> Precision:
    prior = (1, 1) if is_contradicted(right, wrong) else _PRIORS[verdict]
    a, b = np.add(prior, (right, wrong))
    low, high = betaincinv(a, b, [0.05, 0.95]).tolist()
    return Precision(value=float(a / (a + b)), low=low, high=high)


def is_contradicted(right: int, wrong: int) -> bool:
    return wrong >= _LEAST_AGAINST and bool(betainc(right + 1, wrong + 1, tuning.USUALLY) > _SURE)


def _overruled(trained: Trained | None, rows: np.ndarray, known: KnownRule) -> dict[str, Any]:
    if not (trained and trained.overview and rows.max(initial=0) < len(trained.overview.labels)):
        return {"overruled": None, "outranked": None, "stale": True}
    overview = trained.overview
    against = trained.model.gives(overview, known.rule.label)[rows] == known.forbids
    other = rows[against & ~np.isnan(overview.confidence[rows])]
    outranked = int((overview.rules[other] >= 0).sum())
    return {
        "overruled": len(other),
        "outranked": outranked,
        "stale": trained.stale or trained.partial,
    }


def rule_report(project: Project) -> list[RuleRow]:
    """Every known rule: contradicted ones first, then those in use, each lot newest first."""
    if not project.rules.known:
        return []
    trained = project.current.surveyed(wait=False)
    now = project.current.able(*(known.rule.condition for known in project.rules.known))
    state = now.state
    found = now.match_all([known.rule.condition for known in state.rules])
    places, votes = np.full(len(now.corpus), -1), np.zeros(len(now.corpus), np.int32)
    places[list(state.labels)] = np.arange(len(state.labels))
    classes, task = state.classes, state.classes.task
    answers = classes.answers(label.class_id for label in state.labels.values())
    by_class: dict[int, list[tuple[KnownRule, np.ndarray]]] = defaultdict(list)
    for known, docs in zip(state.rules, found, strict=True):
        votes[docs] += known.in_use
        by_class[known.class_id].append((known, docs))

    def row(known: KnownRule, docs: np.ndarray, against: np.ndarray) -> RuleRow:
        given = answers[places[docs][places[docs] >= 0]]
        have = task.have(given, classes.position(known.class_id))
        labelled, right = len(given), int((have != known.forbids).sum())
        return RuleRow(
            id=known.id,
            rule=str(known.rule),
            condition=str(known.rule.condition),
            label=known.rule.label,
            class_id=known.class_id,
            sentence=now.sentence(known.rule.condition, known.rule.label, known.forbids),
            verdict=known.verdict,
            enabled=known.enabled,
            can_bind=can_bind(known.rule.condition),
            binds=known.binds,
            expert=known.judged.author,
            seconds=known.judged.seconds,
            **now.coverage(known.rule.condition),
            overlap=int((votes[docs] > known.in_use).sum()) / max(1, len(docs)),
            conflicts=int((against > 0).sum()) / max(1, len(docs)),
            labelled=labelled,
            agreeing=right,
            **_overruled(trained, now.rows(known.rule.condition), known),
            precision=estimate_precision(known.verdict, right, labelled - right)
            if labelled
            else None,
            contradicted=known.in_use and is_contradicted(right, labelled - right),
        )

    rows = []
    for rules in by_class.values():  # a class at a time, so that no texts × classes array is made
        own = np.zeros((2, len(votes)), np.int32)  # the votes that give it, and that forbid it
        for known, docs in rules:
            own[int(known.forbids), docs] += known.in_use
        for known, docs in rules:
            rivals = (
                own[1 - known.forbids, docs] if task.multi_label else votes[docs] - own[0, docs]
            )
            rows.append(row(known, docs, rivals))
    return sorted(rows, key=lambda r: (not r.contradicted, r.verdict == "no", -r.id))
