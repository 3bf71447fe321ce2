"""What the unlabelled texts add to the teacher's prior mean, by self-training.

Confident guesses about the working set are regressed on the features, which keeps what many similar
texts agree on and drops the rest.
"""

import numpy as np

from interval import tuning
from interval.task import softmax
from interval.teachers.descriptions import Described, spread_of
from interval.teachers.evidence import Evidence
from interval.teachers.space import Space


def sharpened(scores: np.ndarray) -> np.ndarray:
    scores = scores - scores.mean(1, keepdims=True)
    # The floor keeps scores that say nothing from being magnified into guesses.
    return softmax(scores * (tuning.GUESS_SHARPNESS / max(scores.std(0).mean(), 0.3)))


def self_taught(
    space: Space, described: Described, guesses: np.ndarray, evidence: Evidence
) -> np.ndarray:
    """The weights and then the constants, moved from the descriptions towards the guesses.

    With many texts of each class, the guesses can be fitted closely. With few, that would only
    repeat them, so they at most refine the descriptions. That gives every class a like spread,
    which suits topics, but elsewhere swells a rare class."""
    (first, bar), classes = described.start, guesses.shape[1]
    counts = guesses.sum(0) + 1
    # Where one class is sought beside a catch-all, the smaller of the two is what counts.
    sought = classes == 2 and evidence.catch_all is not None
    typical = 1 / np.mean(1 / counts) if sought else counts.mean()
    trust = float(1 / (1 + (tuning.TEXTS_PER_CLASS / typical) ** 2))
    weights = space.regress(products := space.against(guesses), tuning.ANSWER_RIDGE)
    spread = space.spread(weights)
    # Classes that lie apart in the space are fitted well, and earn surer scores.
    fitted = min(float(spread @ spread / (guesses.var(0).sum() + 1e-6)), 0.9)
    gain = trust * tuning.SELF_TAUGHT_SPREAD * fitted / (1 - fitted)
    gain /= max(float(spread.mean()), 0.3 / classes)
    if evidence.topical or evidence.catch_all is not None or evidence.guesses:
        first = trust * first + (1 - trust) * described.refined(space, products)
    kept = spread_of(evidence) * (1 - trust * (1 - tuning.DESCRIPTION_KEPT))
    constant = guesses.mean(0) - 1 / classes
    return kept * np.vstack([first, bar]) + gain * np.vstack([weights, constant])
