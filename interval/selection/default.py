"""The default recipe's choice of texts: groups by batchBALD. `offers.py` chooses its rules."""

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.selection import gain, offers, seeking
from interval.selection.asking import in_working_set, open_docs, text_or_rule
from interval.selection.batchbald import batchbald
from interval.selection.catalogue import Catalogue
from interval.selection.clusters import topics
from interval.selection.surprise import Surprise
from interval.selection.turn import AskText, Fit, Group, Proposal, Turn
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import Posterior
from interval.teachers.space import Space


def _clusters(pool: Pool, belief: Posterior, docs: np.ndarray) -> list[np.ndarray]:
    """The clusters that hold the most promising texts, each cut down to such a text's neighbours.

    A cluster is a topic's texts of one likely class, so that it follows what the teacher learns.
    One too small for a group is filled with the nearest texts of its class.
    """
    probs, places = belief.probs(docs), belief.working.places(docs)
    most = np.clip(
        tuning.SCORED_PER_CLASS * probs.shape[1], tuning.SCORED_TEXTS, 3 * tuning.SCORED_TEXTS
    )
    doubted = np.argsort(-belief.task.doubt(probs) + 1e-3 * probs.max(1), kind="stable")[:most]
    ranked = doubted[np.argsort(-gain.of_texts(belief, docs[doubted]), kind="stable")]
    likeliest = probs.argmax(1)
    cluster = topics(pool, belief.working)[places] * (places >= 0) * probs.shape[1] + likeliest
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


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    assert isinstance(belief, Posterior)
    # What `ask` reads is built here, so that nobody waits for it.
    Catalogue.of(pool, belief.working).common_words  # noqa: B018
    Space.of(pool).over(pool, belief.working)
    docs = open_docs(pool, closed, belief.working)
    if not len(docs):
        return []
    rng = np.random.default_rng([evidence.seed, len(evidence.docs), len(evidence.judgements)])
    groups = _groups(belief, _clusters(pool, belief, docs), rng)
    sought = seeking.sought(evidence, belief)
    return (
        groups if sought is None else [seeking.group_for(sought, evidence, belief, docs), *groups]
    )


def _probe(fit: Fit, turn: Turn, group: Group) -> Group:
    """The group or, if one is worth more, a text that is asked for the sake of a rule."""
    now = Surprise(fit, turn)
    if (leading := offers.leading_to_first(now)) is not None:
        return (leading,)
    worth, working = now.of_texts() / now.label_worth, now.belief.working
    places = working.places(np.append(group[0], open_docs(fit.pool, turn.closed, working)))
    if (places < 0).any():
        return group
    best_first = np.argsort(-worth[places[1:]], kind="stable")[: tuning.SCORED_PROBES]
    places = np.append(places[0], places[1:][best_first])
    gains = gain.of_texts(now.belief, docs := working.docs[places])
    best = docs[np.argmax(np.minimum(gains / (gains[0] + 1e-12), 1) + worth[places])]
    return group if best == group[0] else (int(best),)


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    assert isinstance(fit.belief, Posterior)
    turn = in_working_set(turn, fit.belief.working)
    proposal = text_or_rule(fit, turn, offers.mine, tuning.RULES_PER_TEXT)
    free = seeking.sought(fit.evidence, fit.belief) is None
    if isinstance(proposal, AskText) and turn.rules_wanted and free:
        return AskText(_probe(fit, turn, proposal.group))
    return proposal
