"""Karamanolakis, Hsu and Gravano (2024): hierarchical sampling, and rules ranked on the labels."""

from typing import Any

import numpy as np
from scipy.special import entr

from interval import tuning
from interval.features.pool import Pool
from interval.selection.asking import open_docs, text_or_rule
from interval.selection.catalogue import Catalogue
from interval.selection.mining import Candidates
from interval.selection.turn import AskRule, Fit, Group, Proposal, Turn
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence
from interval.teachers.space import Space
from interval.teachers.working import of_sample

ROUND, PRECISION, BETA = 10, 0.75, 1  # the paper's texts per round, least precision, rules per text


def _tree(sample: Pool) -> tuple[Any, np.ndarray]:
    """Ward's tree of the texts, and the texts in the order of its leaves."""
    from scipy.cluster import hierarchy

    space = Space.of(sample)
    links = hierarchy.ward(space.features[:, : min(32, space.widths[0])])
    return hierarchy.to_tree(links), hierarchy.leaves_list(links)


def _branches(pool: Pool, entropy: np.ndarray) -> list[np.ndarray]:
    """The tree cut into a round's clusters, by splitting the one that holds the most entropy."""
    root, leaves = of_sample(pool, "ward", _tree)
    total = np.concatenate([[0], np.cumsum(entropy[leaves])])
    cut = [(0, root)]  # each node with the position of its first leaf
    while len(cut) < ROUND:
        cut.sort(key=lambda b: (b[1].count > 1, total[b[0] + b[1].count] - total[b[0]]))
        first, node = cut.pop()
        cut += [(first, node.left), (first + node.left.count, node.right)]
    return [leaves[first : first + node.count] for first, node in sorted(cut, key=lambda b: b[0])]


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    """One text from each cluster in turn, drawn in proportion to its entropy."""
    Catalogue.of(pool)  # built here, so that nobody waits for it
    docs = open_docs(pool, closed)
    if len(docs) <= ROUND or docs[0] >= tuning.SAMPLE:
        return [(doc,) for doc in docs[:ROUND].tolist()]
    entropy = np.zeros(min(len(pool), tuning.SAMPLE))
    entropy[docs] = entr(belief.probs(docs)).sum(1) + 1e-9
    rng = np.random.default_rng([evidence.seed, len(evidence.docs)])
    branches = [branch for branch in _branches(pool, entropy) if entropy[branch].any()]
    picks = [rng.choice(b, p=entropy[b] / entropy[b].sum()) for b in branches]
    return [(doc,) for doc in np.roll(picks, -len(evidence.docs)).tolist()]


def _mine(fit: Fit, turn: Turn, doc: int, label: int, _instead: int | None) -> AskRule | None:
    """By precision on the labelled texts, then their number, then coverage of the pool."""
    size = min(len(fit.pool), tuning.SAMPLE)
    known = np.full(max(len(fit.pool), fit.evidence.docs.max(initial=0) + 1), -1)
    known[fit.evidence.docs], known[doc] = fit.evidence.labels, label
    labelled, right = (mask[:size].astype(np.float32) for mask in (known >= 0, known == label))
    catalogue = Catalogue.of(fit.pool)
    parts = catalogue.holding(fit.pool, doc)
    candidates = Candidates.of(catalogue, parts, right - PRECISION * labelled, most=64)
    count, sizes = candidates.totals(labelled), candidates.totals(np.ones_like(right))
    precision = candidates.totals(right) / np.maximum(count, 1)
    ranked = np.lexsort((-sizes, -count, -precision))
    condition = candidates.first_new(ranked[precision[ranked] >= PRECISION], label, turn)
    return AskRule(condition, label, doc) if condition else None


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    return text_or_rule(fit, turn, _mine, BETA)
