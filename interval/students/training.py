"""Training the linear student on a teacher's soft labels."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from interval import tuning
from interval.features.encoder import Encoded
from interval.features.pool import Pool
from interval.features.terms import term_matrix, vocabulary
from interval.students import calibration
from interval.students.cascade import Cascade
from interval.students.distilling import distil
from interval.students.head import Head
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import Posterior
from interval.teachers.regression import regress
from interval.teachers.votes import coverage_of, shares, some_labels


def lessons(
    pool: Pool, evidence: Evidence, belief: Belief
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The docs that a student learns from, their soft labels and their weights."""
    classes = len(evidence.classes)
    most = min(tuning.STUDENT_TEXTS, max(tuning.STUDENT_CELLS // classes, 10 * classes))
    labelled, labels = some_labels(evidence, most)
    others = np.setdiff1d(np.arange(min(len(pool), most)), evidence.docs)[: most - len(labelled)]
    if evidence.working:  # most of a very rare class may be among the docs that were drawn
        others = np.union1d(others, np.setdiff1d(evidence.working.drawn, evidence.docs))
    soft = belief.probs(others)
    # An even spread is a teacher's way of abstaining.
    sure = np.ptp(soft, axis=1) > 0
    seen = np.union1d(labels, soft[sure].argmax(1)).astype(int)
    if evidence.task.multi_label:
        sure[:] = True
    elif len(seen) == 1:
        # Or the student would learn that every text is of that class.
        soft[~sure, seen[0]] = 0
        soft, sure = shares(soft), np.ones_like(sure)
    given, doubted = evidence.task.targets(labels, classes), evidence.trust_in(labelled) < 1
    given[doubted] = belief.probs(labelled[doubted])  # the teacher has weighed those labels
    weights = np.concatenate([np.where(doubted, 1, tuning.LABEL_WEIGHT), sure])
    targets = np.vstack([given, soft]).astype(np.float32)
    return np.concatenate([labelled, others]), targets, weights.astype(np.float32)


def true_chances(
    pool: Pool, evidence: Evidence, belief: Belief, docs: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of some lessons without a label, and their calibrated soft labels. There are
    none if too few lack a label, or for the papers' teachers, which are kept as published."""
    soft = np.flatnonzero(~np.isin(docs, evidence.docs))[: 2 * tuning.SAMPLE]
    if len(soft) < tuning.FEWEST_CALIBRATED or not isinstance(belief, Posterior):
        return soft[:0], targets[:0]
    return soft, calibration.believable(pool, evidence, targets[soft])


def _freedom(terms: sparse.csr_array, docs: np.ndarray, evidence: Evidence) -> np.ndarray:
    """How much larger than usual each term's weights may be. A term that occurs just where a policy
    holds is to carry that policy, or the embedding would, and take similar texts along."""
    freedom = np.ones(terms.shape[1], np.float32)
    if policies := [rule.docs for rule in evidence.judgements if rule.lift]:
        covers, present = coverage_of(policies, docs).T, (terms > 0).astype(np.float32)
        both = (covers @ present).tocoo()
        either = covers.sum(1)[both.row] + present.sum(0)[both.col] - both.data
        freedom[both.col[both.data >= tuning.NEAR_REPEAT * either]] = tuning.POLICY_FREEDOM
    return freedom


def train_cascade(
    pool: Pool, evidence: Evidence, full: Head, factors: np.ndarray
) -> Cascade | None:
    """On a fair sample of the pool, for its gate is to suit the texts to come."""
    docs = np.arange(min(len(pool), tuning.STUDENT_TEXTS, tuning.STUDENT_CELLS // len(full.bias)))
    if len(docs) < tuning.CASCADE_TEXTS:
        return None
    vectors, freedom = pool.encoder.token_vectors(), partial(_freedom, docs=docs, evidence=evidence)
    return distil(evidence.task, full, factors, *pool.encoded(docs), vectors, freedom)


def thresholds(pool: Pool, evidence: Evidence, belief: Belief) -> dict[str, float]:
    """Of each tag, from its teacher's."""
    probs = belief.probs(np.arange(min(len(pool), tuning.SAMPLE)))
    if (found := evidence.task.thresholds(probs)) is None:
        return {}
    found = found / (found + tuning.TAG_BOLDNESS * (1 - found))
    return dict(zip(evidence.classes, found.tolist(), strict=True))


def train_head(
    pool: Pool,
    evidence: Evidence,
    belief: Belief,
    encoded: Callable[[np.ndarray], Encoded] | None = None,
    without: tuple[int, int] | None = None,
) -> Head:
    """A student on the docs' tokens and embeddings: the pool's, or those that `encoded` gives.
    `without` is a fold to leave out, and the number of folds."""
    docs, targets, weights = lessons(pool, evidence, belief)
    if without and (kept := docs % without[1] != without[0]).any():
        docs, targets, weights = docs[kept], targets[kept], weights[kept]
    tokens, dense = (encoded or pool.encoded)(docs)
    codes, scales = vocabulary(
        tokens, min(tuning.STUDENT_TERMS, tuning.STUDENT_CELLS // targets.shape[1])
    )
    centre = dense.mean(0)
    size = max(float(np.linalg.norm(dense - centre)) / len(docs) ** 0.5, 0.05)
    terms = term_matrix(tokens, codes, scales)
    freedom = _freedom(terms, docs, evidence)
    features = (dense - centre) / size, terms @ sparse.diags_array(freedom)
    on_dense, on_terms, bias = regress(evidence.task, *features, targets, weights)
    log_counts, factor = np.log(weights @ targets + 1), 1.0
    balance = 0 if evidence.task.multi_label else tuning.BALANCE  # tags have thresholds instead
    soft, truth = true_chances(pool, evidence, belief, docs, targets)
    if len(soft):
        scores = features[0][soft] @ on_dense + features[1][soft] @ on_terms + bias
        balance, factor = calibration.adjustment(scores, truth, log_counts)
    on_dense, on_terms = on_dense * (factor / size), on_terms * (factor * freedom[:, None])
    bias = (bias - balance * log_counts) * factor - centre @ on_dense
    return Head(on_dense, codes, scales, on_terms, bias)
