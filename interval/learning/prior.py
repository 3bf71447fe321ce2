"""What the class descriptions say before any answer."""

import numpy as np

from interval.features.pool import Pool
from interval.learning.space import Space, unit


def described(space: Space, descriptions: Pool) -> np.ndarray:
    """Weights, features × classes, whose scores have a spread of 1 over the sample."""

    def compute() -> np.ndarray:
        weights = space.project(descriptions, np.arange(len(descriptions)))
        weights[:, space.widths[0] :] = 0
        weights = unit(weights - weights.mean(0)).T
        return weights / max(float((space.features @ weights).std()), 1e-3)

    return descriptions.memo(("prior", space), compute)
