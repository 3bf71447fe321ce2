"""The teacher's prior mean: what the descriptions and the unlabelled texts say.

Both rest on self-training. Confident guesses about the whole sample are regressed on the features,
which keeps what many similar texts agree on and drops the rest.
"""

import numpy as np

from interval.features.pool import Pool
from interval.learning.answers import softmax
from interval.learning.space import Space

SHARPNESS = 4.0  # of the guesses, for scores with a spread of 1
DESCRIPTION_RIDGE, ANSWER_RIDGE = 20.0, 3.0
ASIDE = 0.25  # a description is not a text of the pool, so only its embedding counts in full
STEPS, ANCHOR = 3, 0.5
DESCRIBED, SELF_TAUGHT = 2.0, 1.8  # the spread of the scores from each source
ENOUGH = 150  # with fewer texts per class, the regression mostly repeats its own guesses


def _standard(space: Space, weights: np.ndarray) -> np.ndarray:
    weights = weights - weights.mean(1, keepdims=True)
    return weights / np.maximum(space.spread(weights), 1e-4)


def described(space: Space, descriptions: Pool) -> np.ndarray:
    """Weights, features × classes: similarity to each description, refined on the sample."""

    def compute() -> np.ndarray:
        rows = space.project(descriptions, np.arange(len(descriptions)))
        rows[:, space.widths[0] :] *= ASIDE
        weights = first = _standard(space, rows.T)
        for _ in range(STEPS):
            guesses = softmax(SHARPNESS * (space.features @ weights))
            fitted = _standard(space, space.regress(guesses, DESCRIPTION_RIDGE))
            weights = _standard(space, fitted + ANCHOR * first)
        return weights

    return DESCRIBED * descriptions.memo(("described", space), compute)


def self_taught(
    space: Space, first: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights `first`, moved towards what the sample's scores have in common; and a constant
    for each class."""
    scores = scores - scores.mean(1, keepdims=True)
    # The floor keeps scores that say nothing from being magnified into guesses.
    guesses = softmax(scores * (SHARPNESS / max(scores.std(0).mean(), 0.3)))
    weights = space.regress(guesses, ANSWER_RIDGE)
    spread = space.spread(weights)
    # Classes that lie apart in the space are fitted well, and earn surer scores.
    fitted = min(float(spread @ spread / (guesses.var(0).sum() + 1e-6)), 0.9)
    trust = 1 / (1 + (ENOUGH * scores.shape[1] / len(scores)) ** 2)
    gain = (
        trust
        * SELF_TAUGHT
        * fitted
        / (1 - fitted)
        / max(float(spread.mean()), 0.3 / scores.shape[1])
    )
    constant = guesses.mean(0) - 1 / scores.shape[1]
    return (1 - trust * (1 - ANCHOR)) * first + gain * weights, gain * constant
