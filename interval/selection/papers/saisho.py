"""Saisho's choice of five texts for the expert to write a rule about, and its two ablations."""

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.selection import clusters as clustering
from interval.selection.asking import next_group, open_docs
from interval.selection.batchbald import batchbald
from interval.selection.turn import AskText, AskWritten, Fit, Group, Proposal, Turn
from interval.teachers.attention import Attention
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence

GROUPS = 20


def _unvoted(pool: Pool, belief: Belief, closed: frozenset[int]) -> np.ndarray:
    """The open docs that no rule covers, while there are any."""
    assert isinstance(belief, Attention)
    docs = open_docs(pool, closed)
    voted = belief.rules.tally(docs).any(1)
    return docs if voted.all() else docs[~voted]


def _clusters(pool: Pool, docs: np.ndarray) -> list[np.ndarray]:
    """The paper's fourth step: the unvoted docs are clustered anew after each rule. If all is
    noise, they are one cluster."""
    if not len(docs):
        return []
    found = clustering.density_clusters(clustering.points_of(pool, docs), leaves=False)
    return [docs[found == cluster] for cluster in range(found.max() + 1)] or [docs]


def _by_information(clusters: list[np.ndarray], belief: Belief, seed: int) -> list[Group]:
    """BatchBALD in each cluster (equation 6), best first (equation 7)."""
    assert isinstance(belief, Attention)
    if not clusters:
        return []
    ends = np.cumsum([len(cluster) for cluster in clusters])
    rng, scored = np.random.default_rng(seed), []
    for docs, draws in zip(
        clusters, np.split(belief.draws(np.hstack(clusters)), ends), strict=False
    ):
        picks, information = batchbald(draws, tuning.GROUP, rng, exact=1_296)
        scored.append((-information, tuple(docs[picks].tolist())))
    return [group for _, group in sorted(scored)[:GROUPS]]


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    return _by_information(_clusters(pool, _unvoted(pool, belief, closed)), belief, evidence.seed)


def active(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    """BatchBALD without the clusters."""
    docs = _unvoted(pool, belief, closed)
    return _by_information([docs] if len(docs) else [], belief, evidence.seed)


def semantic(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    """Random texts of random clusters."""
    rng = np.random.default_rng([evidence.seed, len(evidence.docs), len(evidence.judgements)])
    clusters = _clusters(pool, _unvoted(pool, belief, closed))
    drawn = rng.permutation(len(clusters))[:GROUPS]
    return [tuple(rng.permutation(clusters[at])[: tuning.GROUP].tolist()) for at in drawn]


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    group = next_group(fit, turn)
    if group and turn.may_ask_rule:
        return AskWritten(group)
    return AskText(group) if group and turn.may_ask_text else None
