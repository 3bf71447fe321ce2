"""The default recipe's choice of texts: groups by batchBALD. `offers.py` chooses its rules."""

from math import isqrt

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.selection import gain, offers
from interval.selection.asking import open_docs, text_or_rule
from interval.selection.batchbald import batchbald
from interval.selection.catalogue import Catalogue
from interval.selection.clusters import topics
from interval.selection.surprise import Surprise
from interval.selection.turn import AskText, Fit, Group, Proposal, Turn
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import Posterior
from interval.teachers.votes import supported


def _clusters(pool: Pool, belief: Posterior, docs: np.ndarray) -> list[np.ndarray]:
    """The clusters that hold the most promising texts, each cut down to such a text's neighbours.

    A cluster is a topic's texts of one likely class, so that it follows what the teacher learns.
    One too small for a group is filled with the nearest texts of its class.
    """
    probs, known = belief.probs(docs), topics(pool)
    doubted = np.argsort(-belief.task.doubt(probs) + 1e-3 * probs.max(1), kind="stable")[
        : tuning.SCORED_TEXTS
    ]
    ranked = doubted[np.argsort(-gain.of_texts(belief, docs[doubted]), kind="stable")]
    likeliest = probs.argmax(1)
    cluster = (known[docs] if docs[-1] < len(known) else 0) * probs.shape[1] + likeliest
    firsts = np.sort(np.unique(cluster[ranked], return_index=True)[1])
    rows, free = belief.design.space.rows(pool, docs), np.ones(len(docs), bool)
    found: list[np.ndarray] = []
    for seed in [*ranked[firsts], *ranked]:  # a cluster comes again only if there are too few
        if free[seed] and len(found) < tuning.GROUPS:
            inside = free & (cluster == cluster[seed])
            kin = free & (likeliest == likeliest[seed])
            near = np.flatnonzero(next((m for m in (inside, kin) if m.sum() >= tuning.GROUP), free))
            order = np.argsort(-(rows[near] @ rows[seed]) - 2 * inside[near], kind="stable")
            found.append(near[order[: np.clip(inside.sum(), tuning.GROUP, tuning.CLUSTER_TEXTS)]])
            free[found[-1]] = False
    return [docs[members] for members in found]


def _groups(belief: Posterior, clusters: list[np.ndarray], rng: np.random.Generator) -> list[Group]:
    """BatchBALD in each cluster, with a text's information weighed by how far it reaches."""
    docs = np.concatenate(clusters)
    rows = belief.design.rows(docs)
    scores, covariance = rows @ belief.weights, belief.times_covariance(rows) @ rows.T
    worth = gain.reach(belief, rows) / (np.abs(covariance.diagonal()) + 1e-6)
    groups = []
    for at in np.split(np.arange(len(docs)), np.cumsum([len(c) for c in clusters])[:-1]):
        mean = scores[at][:, np.argsort(-scores[at].mean(0), kind="stable")[: tuning.RIVAL_CLASSES]]
        root = np.linalg.cholesky(covariance[np.ix_(at, at)] + 1e-2 * np.eye(len(at)))
        half = (root @ rng.standard_normal((len(at), tuning.DRAWS // 2 * mean.shape[1]))).astype(
            "f4"
        )
        noise = np.hstack([half, -half]).reshape(len(at), tuning.DRAWS, -1)
        draws = belief.task.probabilities(mean[:, None] + noise)
        picks, _ = batchbald(draws, tuning.GROUP, rng, worth[at])
        groups.append(tuple(docs[at[picks]].tolist()))
    gains = gain.of_texts(belief, np.array([group[0] for group in groups]))
    return [groups[at] for at in np.argsort(-gains, kind="stable")]


def _sought(evidence: Evidence) -> int | None:
    """Now and then, a class not yet seen. Ever more rarely, for the pool may have none of it."""
    unseen = sorted(set(range(len(evidence.classes))) - supported(evidence))
    turn = isqrt(2 * len(evidence.docs))
    if not unseen or turn < 2 or turn == isqrt(2 * len(evidence.docs) - 2):
        return None
    return unseen[turn % len(unseen)]


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    assert isinstance(belief, Posterior)
    Catalogue.of(pool)  # built here, so that nobody waits for it
    docs = open_docs(pool, closed)
    if not len(docs):
        return []
    rng = np.random.default_rng([evidence.seed, len(evidence.docs), len(evidence.judgements)])
    groups = _groups(belief, _clusters(pool, belief, docs), rng)
    if (sought := _sought(evidence)) is not None:
        likeliest = np.argsort(-belief.probs(docs)[:, sought], kind="stable")[: tuning.GROUP]
        groups.insert(0, tuple(docs[likeliest].tolist()))
    return groups


def _probe(fit: Fit, turn: Turn, group: Group) -> Group:
    """The group or, if one is worth more, a text that is asked for the sake of a rule."""
    now = Surprise(fit, turn)
    if (leading := offers.leading_to_first(now)) is not None:
        return (leading,)
    worth = now.of_texts() / now.label_worth
    docs = open_docs(fit.pool, turn.closed)
    if docs[-1] >= len(worth) or group[0] >= len(worth):
        return group
    docs = np.append(
        group[0], docs[np.argsort(-worth[docs], kind="stable")[: tuning.SCORED_PROBES]]
    )
    gains = gain.of_texts(now.belief, docs)
    best = docs[np.argmax(np.minimum(gains / (gains[0] + 1e-12), 1) + worth[docs])]
    return group if best == group[0] else (int(best),)


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    proposal = text_or_rule(fit, turn, offers.mine, tuning.RULES_PER_TEXT)
    if isinstance(proposal, AskText) and turn.rules_wanted and _sought(fit.evidence) is None:
        return AskText(_probe(fit, turn, proposal.group))
    return proposal
