"""Where the default teacher looks: in which space, by which descriptions, and at which texts
beyond the sample.

These choices are costly, so they are made from the labels up to the last of a series of steps, and
kept until the next.
"""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.teachers.descriptions import reread
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import bayesian
from interval.teachers.space import Space
from interval.teachers.views import bridge
from interval.teachers.working import WorkingSet

_BATCH = 8_192


def last_steps(labels: int) -> tuple[int, int]:
    """The labels to choose by, and to draw by. At first these are renewed at every second and
    eighth label, then at every tenth and twentieth, and so on."""
    later = 10 ** max(len(str(labels // 2)) - 1, 1)
    choose, draw = (2, 8) if labels < 20 else (later, 2 * later)
    return labels // choose * choose, labels // draw * draw


def _leaning(pool: Pool, evidence: Evidence) -> float:
    """The log odds that the classes are topics, before any label."""
    if evidence.catch_all is not None:
        return tuning.TOPICAL_CATCH_ALL
    view, told = Space.of(pool, True).views[1], np.arange(len(evidence.classes))
    sample = view(pool, np.arange(min(len(pool), tuning.SAMPLE)))
    likeness = np.sort(sample @ view(evidence.descriptions, told).T, axis=0)[-len(sample) // 100 :]
    return float(likeness.mean() - tuning.TOPICAL_LIKENESS) * 10 * tuning.TOPICAL_SLOPE


def _log_chance(pool: Pool, evidence: Evidence) -> float:
    """One round has no self-training, through which each label would help to foresee itself."""
    return bayesian(pool, evidence, 1).foreseen.log_chance


def _likeliest(pool: Pool, evidence: Evidence) -> Evidence:
    """With the space and the reading in which the teacher foresees the labels best. The topical
    space helps where classes are topics, and misleads where they are tones or kinds of question."""
    odds = {evidence: 0.0}  # each choice's log odds before any label
    if pool.topics is not None:
        odds[replace(evidence, topical=True)] = _leaning(pool, evidence)
    if evidence.catch_all is not None:
        odds |= {replace(each, rare=False): o - tuning.RARE_ODDS for each, o in odds.items()}
    if len(odds) > 1:
        evidence = max(odds, key=lambda each: odds[each] + _log_chance(pool, each))
    reading, plain_gain = reread(pool, evidence)
    if moved := tuple(at for at, own in enumerate(reading) if own != at):
        other = replace(evidence, reading=reading)
        gain = _log_chance(pool, other) - _log_chance(pool, evidence)
        # Labels come to foresee each other despite a wrong description, so `gain` falls again.
        if gain > tuning.CONTRADICTION or (gain > 0 and plain_gain > tuning.PLAIN_CONTRADICTION):
            return other
        if gain > tuning.SUSPICION:
            return replace(evidence, suspects=moved)
    return evidence


def _draw(pool: Pool, evidence: Evidence) -> np.ndarray:
    """Docs beyond the sample that may be of a rare class, are in doubt, or are new. They are judged
    by the embedding alone, which is many times quicker than by all the features."""
    if len(rest := np.arange(tuning.SAMPLE, len(pool))) <= tuning.DRAWN:
        return rest
    belief, view = bayesian(pool, evidence), Space.of(pool).views[0]
    sample, scores = view(pool, belief.working.docs), belief.working_scores / belief.scale
    weights, shares = bridge(sample, scores - scores.mean(0)), belief.shares
    scarcest = np.argsort(shares, kind="stable")[: min(len(shares) - 1, 20)]
    spread = np.square(sample).mean(0) + 1e-6

    def judged(docs: np.ndarray) -> np.ndarray:
        rows = view(pool, docs)
        probs = belief.task.probabilities(rows @ weights + scores.mean(0))
        strange = np.square(rows) @ (1 / spread)
        return np.column_stack([probs[:, scarcest], belief.task.doubt(probs), strange])

    batches = np.array_split(rest, len(rest) // _BATCH + 1)
    *rare, doubt, strange = np.vstack(list(map(judged, batches))).T
    for_rare, *quotas = np.array(tuning.DRAWN_SHARES) * tuning.DRAWN
    rarity = 1 / (shares[scarcest] + 1e-3)
    quotas = [*(for_rare * rarity / rarity.sum()), *quotas]
    evenly = np.random.default_rng(0).random(len(rest))
    free = np.ones(len(rest), bool)
    for merit, quota in zip([*rare, doubt, strange, rest, evenly], quotas, strict=True):
        free[np.argpartition(np.where(free, -merit, np.inf), int(quota))[: int(quota)]] = False
    return rest[~free]


def _known(evidence: Evidence, labels: int) -> tuple[Evidence, Hashable]:
    """The evidence with its first labels alone, and a key that changes whenever that does."""
    known = replace(evidence.with_labels(slice(labels)), judgements=[], trust={})
    arrays = (array.tobytes() for array in (known.docs, known.labels, *known.guesses))
    return known, (*arrays, *known.descriptions.texts, known.examples, known.catch_all)


def _chosen(pool: Pool, evidence: Evidence, labels: int) -> Evidence:
    known, key = _known(evidence, labels)
    return pool.latest("focus", key, lambda: _likeliest(pool, known))


def _working(pool: Pool, evidence: Evidence, labels: int) -> WorkingSet:
    """It also has the labelled docs, and some matches of written rules that the sample lacks."""
    known, key = _known(evidence, labels)
    scarce = (
        rule.docs[: tuning.RULE_WITNESSES]
        for rule in evidence.judgements
        if rule.docs.searchsorted(tuning.SAMPLE) < tuning.LEAST_MATCHES and not rule.offered
    )
    needed = np.concatenate([known.docs[-tuning.DRAWN // 2 :], *scarce])
    needed = np.unique(needed[(needed >= tuning.SAMPLE) & (needed < len(pool))])[: tuning.DRAWN]

    def draw() -> WorkingSet:
        return WorkingSet(pool, np.append(needed, _draw(pool, _chosen(pool, evidence, labels))))

    return pool.latest("working set", (key, needed.tobytes()), draw)


def focused(pool: Pool, evidence: Evidence) -> Evidence:
    """The evidence with its space, its reading of the descriptions and its working set."""
    choosing, drawing = last_steps(len(evidence.docs))
    working = _working(pool, evidence, drawing) if len(pool) > tuning.SAMPLE else None
    return replace(evidence, **replace(_chosen(pool, evidence, choosing), working=working).focus)
