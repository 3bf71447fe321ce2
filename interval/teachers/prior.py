"""The teacher's prior mean: what the descriptions and the unlabelled texts say.

Both rest on self-training. Confident guesses about the whole sample are regressed on the features,
which keeps what many similar texts agree on and drops the rest.
"""

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.task import softmax
from interval.teachers.space import Space


def _standard(space: Space, weights: np.ndarray) -> np.ndarray:
    weights = weights - weights.mean(1, keepdims=True)
    return weights / np.maximum(space.spread(weights), 1e-4)


def described(space: Space, descriptions: Pool) -> np.ndarray:
    """Weights, features × classes: similarity to each description, refined on the sample."""

    def compute() -> np.ndarray:
        rows = space.project(descriptions, np.arange(len(descriptions)))
        rows[:, space.widths[0] :] *= tuning.DESCRIPTION_WORDING
        weights = first = _standard(space, rows.T)
        for _ in range(tuning.DESCRIPTION_STEPS):
            guesses = softmax(tuning.GUESS_SHARPNESS * (space.features @ weights))
            fitted = _standard(space, space.regress(guesses, tuning.DESCRIPTION_RIDGE))
            weights = _standard(space, fitted + tuning.DESCRIPTION_KEPT * first)
        return weights

    return tuning.DESCRIBED_SPREAD * descriptions.memo(("described", space), compute)


def self_taught(
    space: Space, first: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights `first`, moved towards what the sample's scores have in common; and a constant
    for each class."""
    scores = scores - scores.mean(1, keepdims=True)
    # The floor keeps scores that say nothing from being magnified into guesses.
    guesses = softmax(scores * (tuning.GUESS_SHARPNESS / max(scores.std(0).mean(), 0.3)))
    weights = space.regress(guesses, tuning.ANSWER_RIDGE)
    spread = space.spread(weights)
    # Classes that lie apart in the space are fitted well, and earn surer scores.
    fitted = min(float(spread @ spread / (guesses.var(0).sum() + 1e-6)), 0.9)
    trust = 1 / (1 + (tuning.TEXTS_PER_CLASS * scores.shape[1] / len(scores)) ** 2)
    gain = (
        trust
        * tuning.SELF_TAUGHT_SPREAD
        * fitted
        / (1 - fitted)
        / max(float(spread.mean()), 0.3 / scores.shape[1])
    )
    constant = guesses.mean(0) - 1 / scores.shape[1]
    return (1 - trust * (1 - tuning.DESCRIPTION_KEPT)) * first + gain * weights, gain * constant
