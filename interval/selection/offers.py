"""The default recipe's choice of rules around a labelled text.

A rule is offered for one of two reasons. The label was a surprise, and one of the text's phrases
may explain it. Or the rule probably holds, and its verdict would settle many texts in doubt.
"""

import numpy as np

from interval import tuning
from interval.rules import Condition
from interval.selection import gain, surprise
from interval.selection.catalogue import Catalogue
from interval.selection.mining import Candidates, adds, repeats, unasked
from interval.selection.turn import AskRule, Fit, Turn
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import Posterior


def _base_rate(fit: Fit, own: np.ndarray, label: int) -> float:
    """Labels count too: the teacher is slow to see that one class has nearly all the texts."""
    labels = fit.evidence.labels
    return max(own.mean(), (labels == label).sum() / (len(labels) + 1))


def _phrases(fit: Fit, turn: Turn, doc: int, label: int) -> tuple[list[Condition], float]:
    """The doc's new phrases that are most worth a verdict, best first, and their worth in all."""
    catalogue = Catalogue.of(fit.pool)
    rows = catalogue.holding(fit.pool, doc)
    rows = rows[catalogue.askable(rows) & (catalogue.lengths[rows] > 0)]
    rows = rows[adds(catalogue.matches[rows].astype(np.float32), label, turn)]
    worth, harm = surprise.of_phrases(fit, turn, rows, doc, label)
    chosen: dict[int, Condition] = {}
    for at in np.argsort(-worth, kind="stable")[: 4 * tuning.PHRASES]:
        earlier = [catalogue.matches[[rows[each]]].indices for each in chosen]
        new = unasked(condition := catalogue.predicate(rows[at]), label, turn)
        if new and len(chosen) < tuning.PHRASES and worth[at] > 0:
            if not repeats(catalogue.matches[[rows[at]]].astype(np.float32), earlier)[0]:
                chosen[at] = condition
    # A mistaken yes goes to the rule on show, which is the first.
    return list(chosen.values()), float(worth[list(chosen)].sum() - harm[list(chosen)[:1]].sum())


def _track_record(evidence: Evidence) -> float:
    """What to scale a rule's gain by: less than 1 where unusually many have been rejected."""
    accepted = [j.verdict != "no" for j in evidence.judgements if j.offered]
    return min(1, (sum(accepted) + 3) / (len(accepted) + 4) / tuning.USUAL_ACCEPTANCE)


def _shortlist(candidates: Candidates, own: np.ndarray, needed: bool) -> np.ndarray:
    """Rules that may well hold and cover many texts in doubt, given each text's chance of the
    class. If a rule is `needed`, the likeliest will do."""
    sizes = candidates.totals(np.ones_like(own))
    share, spread = (candidates.totals(values) / sizes for values in (own, own * (1 - own)))
    least = min(tuning.LEAST_SHARE, 0.8 * share.max(initial=0)) if needed else tuning.LEAST_SHARE
    earned = share >= candidates.of_better_part(share) + tuning.PAIR_MARGIN
    likely = np.flatnonzero((share >= least) & earned)
    promise = spread * sizes / (sizes + 30) * np.minimum(share / tuning.USUALLY, 1) ** 2
    return likely[
        np.argsort(-(promise * candidates.clarity)[likely], kind="stable")[: tuning.SCORED_RULES]
    ]


def _likely(fit: Fit, turn: Turn, doc: int, label: int, bar: float | None) -> Condition | None:
    """The best and clearest rule that is likely to hold, and gains more than `bar` if one is set."""
    belief, catalogue, needed = fit.belief, Catalogue.of(fit.pool), bar is None
    assert isinstance(belief, Posterior)
    own, parts = belief.sample_probs[:, label], catalogue.holding(fit.pool, doc)
    clear = (catalogue.lean(parts, own) >= tuning.LEAST_LEAN) | (catalogue.visible(parts) & needed)
    parts = parts[clear]
    candidates = Candidates.of(
        catalogue, parts[catalogue.coherent(parts, belief.design.space)], own
    )
    chosen = _shortlist(candidates, own, needed)
    if not needed:
        changing = candidates.totals(belief.sample_probs.argmax(1) != label)
        chosen = chosen[changing[chosen] >= tuning.LEAST_CHANGED]
    if not len(chosen):
        return None
    gains = gain.of_rules(belief, candidates.covers(chosen), label) * _track_record(fit.evidence)
    ranked = np.argsort(-gains * candidates.clarity[chosen], kind="stable")
    return candidates.first_new(chosen[ranked[gains[ranked] > (bar or -1)]], label, turn)


def mine(fit: Fit, turn: Turn, doc: int, label: int, instead: int | None) -> AskRule | None:
    """A rule that is worth more per cost than the text to ask `instead`, with its alternatives."""
    belief, dearness = fit.belief, turn.rule_cost / turn.text_cost
    assert isinstance(belief, Posterior)
    phrases, worth = _phrases(fit, turn, doc, label)
    enough = surprise.label_worth(fit) * dearness * tuning.ASK_WHY
    if (
        instead is not None
        and _base_rate(fit, belief.sample_probs[:, label], label) >= tuning.DOMINANT
    ):
        # "Usually" would say nothing of a class that most texts have, so only a policy is sought.
        return AskRule(phrases[0], label, doc, tuple(phrases[1:])) if worth > 10 * enough else None
    if worth > enough:
        return AskRule(phrases[0], label, doc, tuple(phrases[1:]))
    bar = (
        None
        if instead is None
        else gain.of_texts(belief, np.array([instead]))[0] * dearness * tuning.LIKELY_BAR
    )
    if likely := _likely(fit, turn, doc, label, bar):
        others = [phrase for phrase in phrases if phrase != likely]
        return AskRule(likely, label, doc, tuple(others[: tuning.PHRASES - 1]))
    return None
