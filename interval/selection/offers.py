"""The default recipe's choice of rules around a labelled text.

A rule is offered for one of two reasons. The label was a surprise, and one of the text's phrases
may explain it. Or the rule probably holds, and its verdict would clear up many texts in doubt.
Either way, the text's other phrases come with it as alternatives.
"""

import numpy as np

from interval import tuning
from interval.rules import Condition
from interval.selection import gain
from interval.selection.mining import Candidates, adds, unasked
from interval.selection.surprise import Surprise
from interval.selection.turn import AskRule, Fit, Turn
from interval.task import one_hot
from interval.teachers.evidence import Evidence
from interval.teachers.space import Space


def _phrases(now: Surprise, doc: int, label: int) -> tuple[np.ndarray, float]:
    """The rows of the doc's new phrases that are most worth a verdict, and their worth in all."""
    catalogue = now.catalogue
    rows = catalogue.holding(now.fit.pool, doc)
    rows = rows[catalogue.askable(rows) & (catalogue.lengths[rows] > 0)]
    rows = rows[adds(catalogue.matches[rows].astype(np.float32), label, now.turn)]
    worth, harm = now.of_phrases(rows, doc, label)
    ranked = (at for at in np.argsort(-worth, kind="stable") if worth[at] > 0)
    best = [at for at in ranked if unasked(catalogue.predicate(rows[at]), label, now.turn)]
    if not (best := best[: tuning.PHRASES]):
        return rows[:0], 0
    # "credit score" goes before "credit", if that is what most texts with "credit" say.
    covers = catalogue.matches[rows[best]].astype(np.float32)
    sizes, shared = catalogue.sizes[rows[best]], (covers @ covers[[0]].T).toarray()[:, 0]
    same = shared >= tuning.NEAR_REPEAT * np.maximum(sizes, sizes[0])
    best.insert(0, best.pop(int(np.argmax(same * catalogue.lengths[rows[best]]))))
    # Phrases of nearly the same texts count once. A mistaken yes goes to the one on show.
    total = worth[best].sum() - (same.sum() - 1) * worth[best[0]] - harm[best[0]]
    return rows[best], float(total)


def _track_record(evidence: Evidence) -> float:
    """What to scale a rule's gain by: less than 1 where unusually many have been rejected."""
    accepted = [j.verdict != "no" for j in evidence.judgements if j.offered]
    return min(1, (sum(accepted) + 3) / (len(accepted) + 4) / tuning.USUAL_ACCEPTANCE)


def _shortlist(candidates: Candidates, own: np.ndarray, least: float | None) -> np.ndarray:
    """Rules that cover many texts in doubt and are expected to have the `least` share, given each
    text's chance of the class. Without one, the likeliest will do."""
    sizes = candidates.totals(np.ones_like(own))
    share, spread = (candidates.totals(values) / sizes for values in (own, own * (1 - own)))
    least = least or min(tuning.LEAST_SHARE, 0.8 * share.max(initial=0))
    earned = share >= candidates.of_better_part(share) + tuning.PAIR_MARGIN
    likely = np.flatnonzero((share >= least) & earned)
    promise = spread * sizes / (sizes + 30) * np.minimum(share / tuning.USUALLY, 1) ** 2
    ranked = np.argsort(-(promise * candidates.clarity)[likely], kind="stable")
    return likely[ranked[: tuning.SCORED_RULES]]


def _likely(now: Surprise, doc: int, label: int, bar: float | None) -> Condition | None:
    """The best and clearest rule that is likely to hold, and gains more than `bar`, if any."""
    belief, catalogue = now.belief, now.catalogue
    own, parts = belief.working_probs[:, label], catalogue.holding(now.fit.pool, doc)
    leaning = catalogue.lean(parts, own) >= tuning.LEAST_LEAN
    plain = Space.of(now.fit.pool).over(now.fit.pool, belief.working)
    clear = leaning & catalogue.coherent(parts, plain)
    candidates = Candidates.of(
        catalogue, parts[clear | catalogue.visible(parts) & (bar is None)], own
    )
    chosen = _shortlist(candidates, own, None if bar is None else tuning.LEAST_SHARE)
    if bar is not None:  # never ask about what the model is sure of already
        changed = candidates.totals(belief.working_probs.argmax(1) != label)
        chosen = chosen[changed[chosen] >= tuning.LEAST_CHANGED]
    if not len(chosen):
        return None
    gains = gain.of_rules(belief, candidates.covers(chosen), label) * _track_record(
        now.fit.evidence
    )
    ranked = np.argsort(-gains * candidates.clarity[chosen], kind="stable")
    worthy = ranked if bar is None else ranked[gains[ranked] > bar]
    return candidates.first_new(chosen[worthy], label, now.turn)


def _first_rules(now: Surprise, rows: np.ndarray) -> list[tuple[int, int]]:
    """Of these catalogue rows, those that would make a first rule, best first, with their classes.
    A first rule shows the expert what rules are, so it need only be good, not beat a label."""
    turn, catalogue, probs = now.turn, now.catalogue, now.belief.working_probs
    early = turn.texts_asked in tuning.FIRST_RULE and turn.rule_cost <= turn.text_cost
    if not early or turn.accepted or len(turn.offered) > 1:
        return []
    rows = rows[(catalogue.lengths[rows] > 0) & catalogue.askable(rows)]
    covers = catalogue.matches[rows].astype(np.float32)
    agreeing = covers @ one_hot(probs.argmax(1), probs.shape[1]) * ~_dominant(now)
    labels, sizes = agreeing.argmax(1), catalogue.sizes[rows]
    doubt = sizes - (covers @ probs)[np.arange(len(rows)), labels]  # in texts that it could mend
    good = np.flatnonzero((agreeing.max(1) >= tuning.FIRST_SHARE * sizes) & (doubt >= 0.5))
    best = [
        (int(rows[at]), int(labels[at]))
        for at in good[np.argsort(-sizes[good], kind="stable")][:10]
    ]
    return [(row, label) for row, label in best if unasked(catalogue.predicate(row), label, turn)]


def _dominant(now: Surprise) -> np.ndarray:
    """Which class has most of the texts. Labels count half, for the teacher is slow to see it."""
    labels, expected = now.fit.evidence.labels, now.belief.shares
    labelled = np.bincount(labels, minlength=len(expected)) / (len(labels) + 0.4)
    return np.maximum(expected, (expected + labelled) / 2) >= tuning.DOMINANT


def mine(fit: Fit, turn: Turn, doc: int, label: int, instead: int | None) -> AskRule | None:
    """A rule that is worth more per cost than the text to ask `instead`, with its alternatives."""
    now, dearness = Surprise(fit, turn), turn.rule_cost / turn.text_cost
    catalogue, (rows, worth) = now.catalogue, _phrases(now, doc, label)
    # Most rules "usually" hold for a class that most texts have, so only a policy is of use there.
    dominant = instead is not None and _dominant(now)[label]
    if worth > now.label_worth * dearness * (tuning.DOMINANT_BAR if dominant else 1):
        first, *others = map(catalogue.predicate, rows)
        return AskRule(first, label, doc, tuple(others))
    if dominant:
        return None
    bar = None if instead is None else gain.of_texts(now.belief, np.array([instead]))[0] * dearness
    first_rules = _first_rules(now, catalogue.holding(fit.pool, doc))
    likely: Condition | None = next(
        (catalogue.predicate(row) for row, own in first_rules if own == label), None
    )
    if not (likely := likely or _likely(now, doc, label, bar)):
        return None
    rows = rows[catalogue.lean(rows, now.belief.working_probs[:, label]) >= tuning.LEAST_LEAN]
    others = [phrase for phrase in map(catalogue.predicate, rows) if phrase != likely]
    return AskRule(likely, label, doc, tuple(others[: tuning.PHRASES - 1]))


def leading_to_first(now: Surprise) -> int | None:
    """If the session has yet to find its first rule: a text with a phrase that would make one."""
    if now.turn.texts_asked < tuning.FIRST_RULE[2]:
        return None
    for row, label in _first_rules(now, np.arange(len(now.catalogue.sizes))):
        chance = now.belief.working_probs[:, label]
        docs, closed = now.belief.working.docs, now.turn.closed
        places = [at for at in now.catalogue.matches[[row]].indices if docs[at] not in closed]
        if places:  # neither doubtful nor sure
            return int(docs[places][np.argsort(chance[places])[len(places) // 2]])
    return None
