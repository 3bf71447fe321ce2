"""Making a student's confidence honest, from the answers alone.

Labels that the teacher is not shown say how far its probabilities can be believed. Corrected by
that, they say how often the student is right on the unlabelled texts.

Axes: n texts, k classes.
"""

import numpy as np
from scipy import optimize

from interval import tuning
from interval.features.pool import Pool
from interval.task import softmax
from interval.teachers.evidence import Evidence
from interval.teachers.posterior import bayesian

_BOUNDS = (-2, 2)  # of the log of a factor on scores


def _sharpness(pool: Pool, evidence: Evidence) -> float:
    """What to multiply the teacher's scores by. Each fold is a whole refit: through self-training,
    any shortcut would let a label help to foresee itself."""
    folds, trusted = np.arange(len(evidence.docs)) % tuning.FOLDS, evidence.trust_in(evidence.docs)
    logs, labels = [np.zeros((0, len(evidence.classes)))], np.zeros(0, int)
    for fold in np.unique(folds[trusted == 1]):
        if len(labels) < tuning.HELD_OUT:
            held = np.flatnonzero((folds == fold) & (trusted == 1))[: tuning.HELD_OUT]
            others = evidence.with_labels(~np.isin(np.arange(len(folds)), held))
            probs = bayesian(pool, others, tuning.FOLD_ROUNDS).probs(evidence.docs[held])
            logs.append(np.log(probs + 1e-9))
            labels = np.append(labels, evidence.labels[held])

    def surprise(log: float) -> float:
        chances = softmax(np.vstack(logs) * np.exp(log))[np.arange(len(labels)), labels]
        return (log / tuning.SHARPNESS_SPREAD) ** 2 / 2 - np.log(chances + 1e-3).sum()

    found = optimize.minimize_scalar(surprise, bounds=_BOUNDS, method="bounded")
    return float(np.exp(found.x) * tuning.SHARPNESS_GAIN)


def believable(pool: Pool, evidence: Evidence, soft_n_k: np.ndarray) -> np.ndarray:
    """The default teacher's probabilities for a fair sample of texts, corrected."""
    sharpness = pool.latest("sharpness", evidence, lambda: _sharpness(pool, evidence))
    probs = softmax(np.log(soft_n_k + 1e-30) * sharpness)
    if evidence.catch_all is not None and evidence.rare:
        # The teacher gives every text some chance of a rare class, since it never asks about the
        # unlikely ones. Those chances would add up to more texts than the class has.
        floor = np.quantile(probs, tuning.TYPICAL, axis=0)
        probs = np.maximum(probs - floor * (np.arange(len(floor)) != evidence.catch_all), 1e-9)
    return probs / probs.sum(1, keepdims=True)


def adjustment(
    scores_n_k: np.ndarray, truth_n_k: np.ndarray, log_counts_k: np.ndarray
) -> tuple[float, float]:
    """How far to move a student's bias towards equal classes, and what to multiply its scores by
    then, given each text's true chances."""
    texts, classes = np.arange(len(scores_n_k)), scores_n_k.shape[1]

    def macro_f1(balance: float) -> float:
        best = (scores_n_k - balance * log_counts_k).argmax(1)
        both = np.bincount(best, minlength=classes) + truth_n_k.sum(0)
        return float(np.mean(np.bincount(best, truth_n_k[texts, best], classes) / (both + 1e-9)))

    # Halfway, because the teacher cannot see the classes that it misses.
    balance = (max(np.linspace(0, 1, 6), key=macro_f1) + tuning.BALANCE) / 2
    scores = scores_n_k - balance * log_counts_k
    accuracy = truth_n_k[texts, scores.argmax(1)].mean()

    def gap(log: float) -> float:
        return abs(softmax(scores * np.exp(log)).max(1).mean() - accuracy)

    found = optimize.minimize_scalar(gap, bounds=_BOUNDS, method="bounded")
    return float(balance), float(np.exp(found.x))
