"""Teaching the cascade's first stage to copy the full student, and setting its gate.

Axes: n texts, k classes, v tokens of the vocabulary.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import optimize, sparse

from interval import tuning
from interval.corpus.bag import Bag
from interval.features.terms import term_matrix
from interval.students.cascade import Cascade
from interval.students.head import Head
from interval.task import Task, softmax
from interval.teachers.regression import regress
from interval.vectors import unit

_FOLDS = 3


def _with_every_token(head: Head, vocabulary: int) -> tuple[np.ndarray, np.ndarray]:
    """The head's terms and their scales, with the tokens that it lacks as the rarest."""
    codes = np.union1d(np.arange(vocabulary), head.codes)
    scales = np.full(len(codes), head.scales.max(initial=1), np.float32)
    scales[codes.searchsorted(head.codes)] = head.scales
    return codes, scales


def _gate(task: Task, quick_n_k: np.ndarray, probs_n_k: np.ndarray, factors_k: np.ndarray) -> float:
    """The least margin from which the first stage is expected to cost next to nothing, in micro-F1
    and in macro-F1, taking the full student's probabilities at their word."""
    margin, classes, gate = task.margins(quick_n_k, factors_k), len(factors_k), np.inf
    quick, full = (
        task.targets(task.decision(probs, factors_k)[0], classes)
        for probs in (task.probabilities(quick_n_k), probs_n_k)
    )
    truth, right = probs_n_k.sum(0), (full * probs_n_k).sum(0)
    changed = np.flatnonzero((quick != full).any(1))

    def scores(least: float) -> np.ndarray:
        moved = (quick - full)[at := changed[margin[changed] >= least]]
        found, both = right + (moved * probs_n_k[at]).sum(0), truth + full.sum(0) + moved.sum(0)
        return 2 * np.array([found.sum() / both.sum(), np.mean(found / (both + 1e-9))])

    enough = scores(gate) - tuning.CASCADE_LOSS
    for lower in np.quantile(margin, np.arange(0.9, tuning.LEAST_READ - 1e-6, -0.01)):
        if (scores(lower) < enough).any():
            break
        gate = lower
    return float(gate)


def _sharpness(task: Task, quick_n_k: np.ndarray, probs_n_k: np.ndarray) -> float:
    """What makes it as confident of these texts as the full student is of the same classes. The
    thresholds of tags hold only for scores as they are."""
    wanted = probs_n_k[np.arange(len(quick_n_k)), quick_n_k.argmax(1)].mean()

    def gap(log: float) -> float:
        return abs(softmax(quick_n_k * np.exp(log)).max(1).mean() - wanted)

    found = optimize.minimize_scalar(gap, bounds=(-1, 1), method="bounded")
    return 1 if task.multi_label else float(np.exp(found.x))


def distil(
    task: Task,
    full: Head,
    factors_k: np.ndarray,
    tokens: Bag,
    embedding: np.ndarray,
    vectors_v_d: np.ndarray | None,
    freedom: Callable[[sparse.csr_array], np.ndarray],
) -> Cascade | None:
    """None where words settle too few texts. The encoder's own `vectors` for its tokens let a word
    that was never seen count like those that were."""
    texts, classes = len(tokens), len(full.bias)
    if vectors_v_d is None or len(vectors_v_d) * classes > tuning.CASCADE_CELLS:
        vectors_v_d = np.zeros((0, 0), np.float32)
    vectors_v_d = unit(vectors_v_d - vectors_v_d.sum(0) / max(len(vectors_v_d), 1))
    codes, scales = _with_every_token(full, len(vectors_v_d))
    terms, own = term_matrix(tokens, codes, scales), codes.searchsorted(full.codes)
    dense = terms[:, : len(vectors_v_d)] @ vectors_v_d
    centre = dense.mean(0)
    size = max(float(np.linalg.norm(dense - centre)) / texts**0.5, 1e-6) / tuning.TOKEN_VECTOR_SHARE
    dense, free = (dense - centre) / size, freedom(terms[:, own])
    known = sparse.csr_array(terms[:, own] @ sparse.diags_array(free))
    probs = task.probabilities(full.logits(tokens, embedding))

    # Each fold is foreseen by a model that has not seen it, and their mean is the first stage.
    folds = np.arange(texts) % max(_FOLDS, texts // tuning.GATE_TEXTS)
    fits, quick = [], np.zeros_like(probs)
    for fold in range(1 if texts >= _FOLDS * tuning.GATE_TEXTS else _FOLDS):
        taught, out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        fit = regress(task, dense[taught], known[taught], probs[taught], np.ones(len(taught), "f4"))
        quick[out] = dense[out] @ fit[0] + known[out] @ fit[1] + fit[2]
        fits.append(fit)
    quick, probs = quick[folds < len(fits)], probs[folds < len(fits)]
    if (gate := _gate(task, quick, probs, factors_k)) == np.inf:
        return None
    settled = task.margins(quick, factors_k) >= gate
    factor = _sharpness(task, quick[settled], probs[settled])
    on_dense, on_known, bias = (np.mean(each, 0) * factor for each in zip(*fits, strict=True))
    weights = np.zeros((len(codes), classes), np.float32)
    weights[: len(vectors_v_d)] = vectors_v_d @ on_dense / size
    weights[own] += on_known * free[:, None]
    head = replace(full, codes=codes, scales=scales, terms=weights)
    bias = (bias - centre @ on_dense / size).astype(np.float32)
    return Cascade(replace(head, dense=full.dense[:0], bias=bias), gate * factor)
