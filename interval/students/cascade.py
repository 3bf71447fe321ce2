"""Words first: a student on tokens alone decides the texts that it is sure of, and the encoder
reads only the others.

Axes: n texts, k classes.
"""

from dataclasses import dataclass

import numpy as np

from interval.corpus.bag import Bag
from interval.students.head import Head


def margins(logits_n_k: np.ndarray) -> np.ndarray:
    """How far the likeliest class leads the next."""
    second, first = np.partition(logits_n_k, -2, axis=1)[:, -2:].T
    return first - second


@dataclass(frozen=True, eq=False)
class Cascade:
    head: Head  # it has no weights on the embedding
    gate: float  # the least margin at which it decides

    def decide(self, tokens: Bag, factors_k: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its scores, and which texts they settle, with the operating point's factors or not."""
        logits = self.head.logits(tokens, np.zeros((len(tokens), 0), np.float32))
        return logits, np.minimum(margins(logits), margins(logits + np.log(factors_k))) >= self.gate
