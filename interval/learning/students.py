"""Training the linear student on a teacher's soft labels."""

import numpy as np
from scipy import optimize, sparse

from interval.features.bag import Bag
from interval.features.pool import Pool
from interval.learning.answers import softmax
from interval.learning.belief import Belief
from interval.learning.evidence import Evidence
from interval.learning.student import Head, term_matrix
from interval.learning.terms import vocabulary
from interval.learning.votes import one_hot, shares, some_labels

MOST_TEXTS, MOST_TERMS = 20_000, 50_000
MOST_CELLS = 2_000_000  # texts × classes, and terms × classes
LABEL_WEIGHT = 3.0  # of an expert's label, against one of the teacher's
PENALTY, STEPS = 0.05, 40
BALANCE = 0.5  # 1 would treat all classes as equally common


def lessons(
    pool: Pool, evidence: Evidence, belief: Belief
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The docs that a student learns from, their soft labels and their weights."""
    classes = len(evidence.classes)
    most = min(MOST_TEXTS, max(MOST_CELLS // classes, 10 * classes))
    labelled, labels = some_labels(evidence, most)
    others = np.setdiff1d(np.arange(min(len(pool), most)), evidence.docs)[: most - len(labelled)]
    soft = belief.probs(others)
    # An even spread is a teacher's way of abstaining.
    sure = np.ptp(soft, axis=1) > 0
    seen = np.union1d(labels, soft[sure].argmax(1)).astype(int)
    if len(seen) == 1:
        # Or the student would learn that every text is of that class.
        soft[~sure, seen[0]] = 0
        soft, sure = shares(soft), np.ones_like(sure)
    weights = np.concatenate([np.full(len(labelled), LABEL_WEIGHT), sure])
    targets = np.vstack([one_hot(labels, classes), soft]).astype(np.float32)
    return np.concatenate([labelled, others]), targets, weights.astype(np.float32)


def fit_softmax(
    dense: np.ndarray, terms: sparse.csr_array, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Penalised logistic regression on soft labels: the dense weights, the terms' and the bias."""
    width, classes = dense.shape[1], targets.shape[1]
    # The optimiser needs far fewer steps where all directions curve alike.
    spread, axes = np.linalg.eigh(dense.T @ dense)
    stretch = (1 + np.append(spread.clip(0), len(dense)) / 10) ** -0.5
    turned = np.hstack([dense @ axes, np.ones((len(dense), 1), np.float32)]) * stretch.astype("f4")
    term_stretch = (1 + terms.power(2).sum(0) / 10) ** -0.5
    terms = terms @ sparse.diags_array(term_stretch)
    stretch = np.concatenate([stretch, term_stretch]).astype(np.float32)[:, None]
    penalty, transposed = PENALTY * stretch**2, terms.T

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        w = flat.astype(np.float32).reshape(-1, classes)
        probs = softmax(turned @ w[: width + 1] + terms @ w[width + 1 :])
        error = weights[:, None] * (probs - targets)
        value = -(weights @ (targets * np.log(probs + 1e-30))).sum() + (penalty * w * w).sum() / 2
        slope = np.vstack([turned.T @ error, transposed @ error]) + penalty * w
        return float(value), slope.ravel().astype(np.float64)

    options = {"maxiter": STEPS, "maxcor": 5, "ftol": 1e-4}
    found = optimize.minimize(
        loss, np.zeros(len(stretch) * classes), jac=True, method="L-BFGS-B", options=options
    )
    w = found.x.astype(np.float32).reshape(-1, classes) * stretch
    return axes @ w[:width], w[width + 1 :], w[width]


def train_head(
    pool: Pool, evidence: Evidence, belief: Belief, tokens: Bag, embedding: np.ndarray | None
) -> Head:
    """A student on the pool's tokens and, if given, its embedding."""
    docs, targets, weights = lessons(pool, evidence, belief)
    read = tokens.take(docs)
    codes, scales = vocabulary(read, min(MOST_TERMS, MOST_CELLS // targets.shape[1]))
    dense = np.zeros((len(docs), 0)) if embedding is None else embedding[docs]
    dense = dense.astype(np.float32)
    centre = dense.mean(0)
    size = max(float(np.linalg.norm(dense - centre)) / len(docs) ** 0.5, 0.05)
    matrix = term_matrix(read, codes, scales)
    on_dense, on_terms, bias = fit_softmax((dense - centre) / size, matrix, targets, weights)
    # Macro-F1 counts a rare class as much as a common one, so rare ones get the benefit of doubt.
    bias = bias - BALANCE * np.log(weights @ targets + 1)
    on_dense = on_dense / size
    return Head(on_dense, codes, scales, on_terms, bias - centre @ on_dense)
