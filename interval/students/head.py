"""A trained student: a linear model on a text's embedding and on its tokens and token pairs."""

from dataclasses import dataclass

import numpy as np

from interval.corpus.bag import Bag
from interval.features.terms import term_matrix


@dataclass(frozen=True, eq=False)
class Head:
    """All that a student has learned, as float32 arrays (`codes` is int64 and ascending)."""

    dense: np.ndarray  # embedding width × classes; no rows for a student without an encoder
    codes: np.ndarray
    scales: np.ndarray
    terms: np.ndarray  # known terms × classes
    bias: np.ndarray

    def logits(self, tokens: Bag, embedding: np.ndarray) -> np.ndarray:
        matrix = term_matrix(tokens, self.codes, self.scales)
        return embedding @ self.dense + matrix @ self.terms + self.bias
