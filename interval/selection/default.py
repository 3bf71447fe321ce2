"""The default recipe's choices: groups by batchBALD, then rules while they gain more per cost."""

from math import isqrt

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.selection import gain
from interval.selection.asking import open_docs, text_or_rule
from interval.selection.batchbald import batchbald
from interval.selection.catalogue import Catalogue
from interval.selection.clusters import topics
from interval.selection.mining import Candidates
from interval.selection.turn import AskRule, Fit, Group, Proposal, Turn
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


def _search(evidence: Evidence, belief: Belief, docs: np.ndarray) -> list[Group]:
    """Now and then, the likeliest texts of a class not yet seen. Ever more rarely, for the pool
    may have none."""
    unseen = sorted(set(range(len(evidence.classes))) - supported(evidence))
    turn = isqrt(2 * len(evidence.docs))
    if not unseen or turn < 2 or turn == isqrt(2 * len(evidence.docs) - 2):
        return []
    chance = belief.probs(docs)[:, unseen[turn % len(unseen)]]
    return [tuple(docs[np.argsort(-chance, kind="stable")[: tuning.GROUP]].tolist())]


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    assert isinstance(belief, Posterior)
    Catalogue.of(pool)  # built here, so that nobody waits for it
    docs = open_docs(pool, closed)
    if not len(docs):
        return []
    rng = np.random.default_rng([evidence.seed, len(evidence.docs), len(evidence.judgements)])
    return _search(evidence, belief, docs) + _groups(belief, _clusters(pool, belief, docs), rng)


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


def _mine(fit: Fit, turn: Turn, doc: int, label: int, instead: int | None) -> AskRule | None:
    """The best and clearest rule that gains more per cost than the text to ask `instead`."""
    belief = fit.belief
    assert isinstance(belief, Posterior)
    own = belief.sample_probs[:, label]
    catalogue = Catalogue.of(fit.pool)
    parts = catalogue.holding(fit.pool, doc)
    needed = instead is None
    clear = (catalogue.lean(parts, own) >= tuning.LEAST_LEAN) | (catalogue.visible(parts) & needed)
    candidates = Candidates.of(catalogue, parts[clear], own)
    chosen = _shortlist(candidates, own, needed)
    if not len(chosen):
        return None
    gains = gain.of_rules(belief, candidates.covers(chosen), label)
    gains *= _track_record(fit.evidence) / turn.rule_cost
    bar = -1 if instead is None else gain.of_texts(belief, np.array([instead]))[0] / turn.text_cost
    ranked = np.argsort(-gains * candidates.clarity[chosen], kind="stable")
    return candidates.first_new(chosen[ranked[gains[ranked] > bar]], label, turn)


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    return text_or_rule(fit, turn, _mine, tuning.RULES_PER_TEXT)
