"""What to ask in a project of tags: a text, which teaches every tag, or a rule for one of them.

Axes: n texts, k tags, r phrases, d features.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from interval import tuning
from interval.features.pool import Pool
from interval.selection.asking import in_working_set, open_docs, text_or_rule
from interval.selection.batchbald import systematic
from interval.selection.catalogue import Catalogue
from interval.selection.mining import adds, unasked
from interval.selection.turn import AskRule, Fit, Group, Proposal, Turn
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence
from interval.teachers.tags.belief import Tagged
from interval.teachers.votes import some_labels
from interval.teachers.working import WorkingSet


def _doubt(belief: Tagged, probs_n_k: np.ndarray) -> np.ndarray:
    """Macro-F1 counts a mistake in a rare tag for more."""
    return (probs_n_k * (1 - probs_n_k)) @ (belief.shares + 0.01) ** -0.5 + 1e-6


def focused(pool: Pool, evidence: Evidence) -> Evidence:
    """With a working set that also has the texts beyond the sample that are most like each tag's
    description, where a rare tag would otherwise never be asked about."""
    if len(pool) <= tuning.SAMPLE:
        return evidence
    told, rest = evidence.descriptions, np.arange(tuning.SAMPLE, len(pool))

    def draw() -> WorkingSet:
        each = max(tuning.DRAWN // len(told), 1)
        own = told.embedding - told.embedding.mean(0, np.float32)
        own = own[np.random.default_rng(0).permutation(len(own))[: tuning.DRAWN]]
        parts = np.array_split(pool.embedding[tuning.SAMPLE :], len(rest) // 4096 + 1)
        likeness = np.hstack([(own @ part.astype("f4").T).astype("f2") for part in parts])
        return WorkingSet(pool, rest[np.argsort(-likeness, kind="stable")[:, :each].ravel()])

    return replace(evidence, working=pool.latest("working set", tuple(told.texts), draw))


def select(pool: Pool, evidence: Evidence, belief: Belief, closed: frozenset[int]) -> list[Group]:
    """Texts in doubt whose answers would reach the most others in doubt, each with its nearest.
    The longest texts are the most doubtful, so doubt alone would never ask about a short one."""
    assert isinstance(belief, Tagged)
    Catalogue.of(pool, belief.working)  # so that `ask` need not wait for it
    if not len(docs := open_docs(pool, closed, belief.working)):
        return []
    space, rng = belief.space, np.random.default_rng([evidence.seed, len(evidence.docs)])
    rows, doubt = space.rows(pool, docs), _doubt(belief, belief.probs(docs))
    seeds = systematic(doubt, tuning.TAG_CANDIDATES, rng.random())[0]
    stand_ins, shares = systematic(doubt, tuning.STAND_INS, rng.random())
    # The covariance of scores that a Gaussian process has left after the labelled texts.
    known = space.rows(pool, some_labels(evidence, tuning.TAG_CANDIDATES)[0])
    root = np.linalg.cholesky(known @ known.T + tuning.TAG_NOISE * np.eye(len(known), dtype="f4"))
    explained = np.linalg.solve(root, known).T
    ours, theirs = rows[seeds] @ explained, rows[stand_ins] @ explained
    squares = np.square(rows[seeds] @ rows[stand_ins].T - ours @ theirs.T) * shares
    variance = np.square(rows[seeds]).sum(1) - np.square(ours).sum(1)
    reach = (squares.sum(1) - squares.max(1)) / (variance + tuning.TAG_NOISE)
    gains, groups = (reach + 1e-9) * np.sqrt(doubt[seeds]), []
    for _ in range(min(tuning.GROUPS, len(seeds))):
        likeness = rows @ rows[seed := seeds[best := gains.argmax()]]
        gains *= 1 - 0.9 * likeness[seeds].clip(0, 1)
        gains[best], likeness[seed] = -np.inf, np.inf
        groups.append(tuple(docs[np.argsort(-likeness, kind="stable")[: tuning.GROUP]].tolist()))
    return groups


def _mine(fit: Fit, turn: Turn, doc: int, answer: Any, instead: int | None) -> AskRule | None:
    """For the one of the doc's tags where its phrases promise most, if that is more than a text
    does. A phrase promises the share of the tag's texts that it would add, should it hold."""
    belief, evidence = fit.belief, fit.evidence
    assert isinstance(belief, Tagged)
    catalogue, tags = Catalogue.of(fit.pool, belief.working), np.flatnonzero(answer)
    rows = catalogue.holding(fit.pool, doc)
    rows = rows[catalogue.whole[rows] & (catalogue.lengths[rows] > 0)]
    rows = rows[catalogue.sizes[rows] >= min(catalogue.least, tuning.TAG_MATCHES)]
    if not (len(rows) and len(tags)):
        return None
    covers_r_n, probs_n_k = catalogue.matches[rows].astype("f4"), belief.working_probs[:, tags]
    places = belief.working.places(evidence.docs)
    others = (places >= 0) & (evidence.docs != doc)  # the fit may not know of `doc` yet
    labelled_r_n, given_n_k = covers_r_n[:, places[others]], probs_n_k >= belief.thresholds[tags]
    expected_r_k = covers_r_n @ probs_n_k / catalogue.sizes[rows, None]
    agreeing_r_k = 1 + labelled_r_n @ evidence.labels[others][:, tags]
    share_r_k = (agreeing_r_k + 2 * expected_r_k) / (labelled_r_n.sum(1)[:, None] + 3)
    holds_r_k = expit((share_r_k - tuning.USUALLY) * 12)
    added_r_k = covers_r_n @ (~given_n_k * (1 - probs_n_k))
    worth_r_k = holds_r_k * added_r_k / (given_n_k.sum(0) + added_r_k + 1) / len(evidence.classes)
    bar = tuning.TAG_LABEL_WORTH / (len(evidence.docs) + 10) * turn.rule_cost / turn.text_cost
    for at in np.argsort(-worth_r_k.max(0), kind="stable"):
        tag, worth = int(tags[at]), worth_r_k[:, at] * adds(covers_r_n, int(tags[at]), turn)
        ranked = [r for r in np.argsort(-worth, kind="stable") if worth[r] > worth.max() / 10]
        ranked = [r for r in ranked if unasked(catalogue.predicate(rows[r]), tag, turn)]
        if ranked and (instead is None or worth[ranked[0]] > bar):
            first, *more = map(catalogue.predicate, rows[ranked[: tuning.PHRASES]])
            return AskRule(first, tag, doc, tuple(more))
    return None


def ask(fit: Fit, turn: Turn) -> Proposal | None:
    assert isinstance(fit.belief, Tagged)
    return text_or_rule(fit, in_working_set(turn, fit.belief.working), _mine, tuning.RULES_PER_TEXT)
