"""The default recipe's choices: groups by batchBALD, then rules while they gain more per cost."""

import numpy as np

from interval.features.pool import Pool
from interval.learning.answers import USUALLY, doubt, softmax
from interval.learning.belief import Belief
from interval.learning.evidence import Evidence
from interval.learning.posterior import Posterior
from interval.learning.space import SAMPLE
from interval.selection.asking import open_docs, text_or_rule
from interval.selection.batchbald import batchbald
from interval.selection.clusters import GROUP, topics
from interval.selection.gain import Stakes
from interval.selection.mining import Candidates, Catalogue, repeats
from interval.selection.turn import AskRule, AskText, Fit, Group, Proposal, Turn

GROUPS, TEXTS, RULES, DRAWS = 10, 300, 48, 32
RULES_PER_TEXT = 3
RULE_WORTH = 1.0
LEAST_SHARE = 0.5


def ranked_texts(
    evidence: Evidence, belief: Posterior, docs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    probs = belief.sample_probs[docs] if docs[-1] < SAMPLE else belief.probs(docs)
    stakes = Stakes.of(belief)
    top = np.argsort(-doubt(probs) - 1e-3 * (1 - probs.max(1)), kind="stable")[:TEXTS]
    gains = stakes.of_texts(docs[top])
    order = np.argsort(-gains, kind="stable")
    return docs[top[order]], gains[order]


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    assert isinstance(belief, Posterior)
    Catalogue.of(pool)  # built here, so that nobody waits for it
    docs = open_docs(pool, closed)
    if not len(docs):
        return []
    return [(int(doc),) for doc in ranked_texts(evidence, belief, docs)[0][:GROUPS]]


def best_rule(fit: Fit, turn: Turn, doc: int, label: int, rival: int | None) -> AskRule | None:
    """The rule for this doc and class with the highest expected gain."""
    belief = fit.belief
    assert isinstance(belief, Posterior)
    own, stakes = belief.sample_probs[:, label], Stakes.of(belief)
    candidates = Candidates.around(fit.pool, doc, own)
    sizes = candidates.totals(np.ones_like(own))
    share = candidates.totals(own) / sizes
    spread = candidates.totals(own * (1 - own)) / sizes
    promise = (
        spread
        / (share * (1 - share) + 0.02)
        * sizes
        / (sizes + 20)
        * np.minimum(share / USUALLY, 1) ** 2
    )
    chosen = np.argsort(-promise, kind="stable")[:RULES]
    chosen = chosen[share[chosen] >= LEAST_SHARE * min(1, 4 / belief.weights.shape[1]) ** 0.5]
    if not len(chosen):
        return None
    gains = stakes.of_rules(candidates.covers(chosen), label)
    if rival is not None:
        per_cost = stakes.of_texts(np.array([rival]))[0] / turn.text_cost
        chosen, gains = (a[RULE_WORTH * gains > per_cost * turn.rule_cost] for a in (chosen, gains))
    return candidates.first_new(chosen[np.argsort(-gains, kind="stable")], label, turn)


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    return text_or_rule(fit, turn, best_rule, RULES_PER_TEXT)
