"""How each rule is doing: what it covers, whom it overlaps, and what the labels say of it."""

from collections import defaultdict

import numpy as np
from scipy.special import betainc, betaincinv

from interval.engine.state import KnownRule
from interval.learning.answers import USUALLY
from interval.project import Project
from interval.review.views import View, in_words, usable_pool
from interval.rules import matching
from interval.rules.wording import Segment

# What a verdict is worth before any label is seen, as so many right and wrong matches.
_PRIORS = {"always": (11, 0.5), "usually": (8, 1.5), "written": (4, 1), "no": (1.5, 2)}
# Texts are picked for labelling because they are hard, so one or two exceptions mean little.
_LEAST_AGAINST, _SURE = 3, 0.95


class Precision(View):
    """From the verdict and the labelled matches, with a 90% credible interval."""

    value: float
    low: float
    high: float


class RuleRow(View):
    id: int
    rule: str
    condition: str
    label: str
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
    low, high = betaincinv(a, b, [0.05, 0.95])
    return Precision(value=a / (a + b), low=low, high=high)


def is_contradicted(right: int, wrong: int) -> bool:
    return wrong >= _LEAST_AGAINST and bool(betainc(right + 1, wrong + 1, USUALLY) > _SURE)


def rule_report(project: Project) -> list[RuleRow]:
    """Every known rule: contradicted ones first, then those in use, each lot newest first."""
    engine = project.engine
    state, library = engine.state(), engine.library()
    if not state.rules:
        return []
    pool = usable_pool(engine)
    found = matching.match_all([k.rule.condition for k in state.rules], pool, state.function_votes)
    given = np.full(len(pool), -1)
    for doc, entry in state.labels.items():
        if doc < len(pool):
            given[doc] = state.classes.of(entry.class_id).id
    votes = np.zeros(len(pool), np.int32)
    by_class: dict[int, list[tuple[KnownRule, np.ndarray]]] = defaultdict(list)
    for known, docs in zip(state.rules, found, strict=True):
        votes[docs] += known.in_use
        by_class[known.class_id].append((known, docs))

    def row(known: KnownRule, docs: np.ndarray, own_votes: np.ndarray) -> RuleRow:
        labelled, right = int((given[docs] >= 0).sum()), int((given[docs] == known.class_id).sum())
        coverage = library.coverage(docs, len(pool))
        return RuleRow(
            id=known.id,
            rule=str(known.rule),
            condition=str(known.rule.condition),
            label=known.rule.label,
            sentence=in_words(engine, known.rule.condition, known.rule.label),
            verdict=known.verdict,
            enabled=known.enabled,
            expert=known.entry.expert,
            seconds=(known.entry.extra or {}).get("seconds"),
            coverage=coverage,
            share=min(1, coverage / len(library.docs.of_row)),
            estimated=len(pool) < len(library),
            overlap=(votes[docs] > known.in_use).sum() / max(1, len(docs)),
            conflicts=(votes[docs] > own_votes[docs]).sum() / max(1, len(docs)),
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
