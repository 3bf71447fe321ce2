"""The one interface of all teachers."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from interval.features.pool import Pool
from interval.teachers.evidence import Evidence


class Belief(Protocol):
    """A fitted teacher. It never changes, so several threads may read it."""

    def probs(self, docs: np.ndarray) -> np.ndarray:
        """Soft labels, docs × classes. A labelled doc gets the model's view, not its label."""
        ...


# The same pool and evidence give the same belief.
Teacher = Callable[[Pool, Evidence], Belief]
