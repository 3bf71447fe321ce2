"""The default recipe's choices: groups by batchBALD, then rules while they gain more per cost."""

from math import isqrt

import numpy as np

from interval.features.pool import Pool
from interval.learning import posterior
from interval.learning.answers import USUALLY, doubt, softmax
from interval.learning.belief import Belief
from interval.learning.evidence import Evidence
from interval.learning.posterior import Posterior
from interval.learning.votes import supported
from interval.selection import gain
from interval.selection.asking import open_docs, text_or_rule
from interval.selection.batchbald import batchbald
from interval.selection.clusters import GROUP, topics
from interval.selection.mining import Candidates, Catalogue
from interval.selection.turn import AskRule, Fit, Group, Proposal, Turn

GROUPS, CLUSTER, DRAWS, RIVALS = 10, 10, 64, 4
TEXTS, RULES = 300, 48  # how many get their gain worked out
RULES_PER_TEXT = 3
RULE_WORTH = 1.0
LEAST_SHARE = 0.6
SEARCH, LEAD = 1, 0


def _clusters(pool: Pool, belief: Posterior, docs: np.ndarray) -> list[np.ndarray]:
    """The clusters that hold the most promising texts, each cut down to such a text's neighbours.

    A cluster is a topic's texts of one likely class, so that it follows what the teacher learns.
    One too small for a group is filled with the nearest texts of its class.
    """
    probs, known = belief.probs(docs), topics(pool)
    doubted = np.argsort(-doubt(probs) + 1e-3 * probs.max(1), kind="stable")[:TEXTS]
    ranked = doubted[np.argsort(-gain.of_texts(belief, docs[doubted]), kind="stable")]
    likeliest = probs.argmax(1)
    cluster = (known[docs] if docs[-1] < len(known) else 0) * probs.shape[1] + likeliest
    seeds = ranked[np.sort(np.unique(cluster[ranked], return_index=True)[1])[:GROUPS]]
    rows = belief.design.space.rows(pool, docs)
    found = []
    for seed, nearness in zip(seeds, rows[seeds] @ rows.T, strict=True):
        inside = cluster == cluster[seed]
        nearness += 2 * inside + 2 * (likeliest == likeliest[seed])
        size = min(np.clip(inside.sum(), GROUP, CLUSTER), len(docs))
        found.append(docs[np.argpartition(-nearness, size - 1)[:size]])
    return found


def _groups(belief: Posterior, clusters: list[np.ndarray], rng: np.random.Generator) -> list[Group]:
    """BatchBALD in each cluster, with a text's information weighed by how far it reaches."""
    docs = np.concatenate(clusters)
    rows = belief.design.rows(docs)
    scores, covariance = (
        rows @ belief.weights * posterior.SHARP,
        belief.times_covariance(rows) @ rows.T,
    )
    worth = gain.reach(belief, rows) / (np.abs(covariance.diagonal()) + 1e-6)
    groups = []
    for at in np.split(np.arange(len(docs)), np.cumsum([len(c) for c in clusters])[:-1]):
        mean = scores[at][:, np.argsort(-scores[at].mean(0), kind="stable")[:RIVALS]]
        root = np.linalg.cholesky(covariance[np.ix_(at, at)] + 1e-2 * np.eye(len(at)))
        half = (root @ rng.standard_normal((len(at), DRAWS // 2 * mean.shape[1]))).astype("f4")
        noise = np.hstack([half, -half]).reshape(len(at), DRAWS, -1)
        picks, _ = batchbald(softmax(mean[:, None] + noise), GROUP, rng, worth[at])
        groups.append(tuple(docs[at[picks]].tolist()))
    gains = gain.of_texts(belief, np.array([group[0] for group in groups]))
    return [groups[at] for at in np.argsort(-gains, kind="stable")]


def _search(evidence: Evidence, belief: Belief, docs: np.ndarray) -> list[Group]:
    """Now and then, the likeliest texts of a class not yet seen. Ever more rarely, for the pool
    may have none."""
    unseen = sorted(set(range(len(evidence.classes))) - supported(evidence))
    turn = isqrt(2 * len(evidence.docs))
    if not unseen or turn < 2 or turn == isqrt(2 * len(evidence.docs) - 2) or not SEARCH:
        return []
    chance = belief.probs(docs)[:, unseen[turn % len(unseen)]]
    return [tuple(docs[np.argsort(-chance, kind="stable")[:GROUP]].tolist())]


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    assert isinstance(belief, Posterior)
    Catalogue.of(pool)  # built here, so that nobody waits for it
    docs = open_docs(pool, closed)
    if not len(docs):
        return []
    rng = np.random.default_rng([evidence.seed, len(evidence.docs), len(evidence.judgements)])
    if LEAD:
        probs = belief.probs(docs)
        top = docs[np.argsort(-doubt(probs) + 1e-3 * probs.max(1), kind="stable")[:TEXTS]]
        return _search(evidence, belief, docs) + [
            (
                int(
                    top[
                        (
                            gain.of_texts(belief, top) * np.exp(0.1 * rng.standard_normal(len(top)))
                        ).argmax()
                    ]
                ),
            )
        ]
    return _search(evidence, belief, docs) + _groups(belief, _clusters(pool, belief, docs), rng)


def _mine(fit: Fit, turn: Turn, doc: int, label: int, rival: int | None) -> AskRule | None:
    """Of the rules that may well hold, the one with the highest gain, if it beats the rival's."""
    belief = fit.belief
    assert isinstance(belief, Posterior)
    own = belief.sample_probs[:, label]
    candidates = Candidates.around(fit.pool, doc, own)
    sizes = candidates.totals(np.ones_like(own))
    share, spread = (candidates.totals(values) / sizes for values in (own, own * (1 - own)))
    least = min(LEAST_SHARE, 0.8 * share.max(initial=0)) if rival is None else LEAST_SHARE
    promise = spread * sizes / (sizes + 30) * np.minimum(share / USUALLY, 1) ** 2 * (share >= least)
    chosen = np.argsort(-promise, kind="stable")[: min(RULES, (share >= least).sum())]
    if not len(chosen):
        return None
    gains = RULE_WORTH * gain.of_rules(belief, candidates.covers(chosen), label) / turn.rule_cost
    bar = -1 if rival is None else gain.of_texts(belief, np.array([rival]))[0] / turn.text_cost
    ranked = np.argsort(-gains, kind="stable")[: (gains > bar).sum()]
    return candidates.first_new(chosen[ranked], label, turn)


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    return text_or_rule(fit, turn, _mine, RULES_PER_TEXT)
