"""A trained student: a linear model on a text's embedding and on its tokens and token pairs."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from interval.features.bag import Bag

PAIR_STRIDE = 1 << 20  # above any vocabulary's size, so a pair's code never equals a token's


def term_codes(tokens: Bag) -> tuple[np.ndarray, np.ndarray]:
    """A number for each token and each pair of neighbours, and the text that it occurs in."""
    ids, owners = tokens.ids.astype(np.int64), tokens.owners
    paired = owners[:-1] == owners[1:]
    pairs = (ids[:-1][paired] + 1) * PAIR_STRIDE + ids[1:][paired]
    return np.concatenate([ids, pairs]), np.concatenate([owners, owners[1:][paired]])


def term_matrix(tokens: Bag, codes: np.ndarray, scales: np.ndarray) -> sparse.csr_array:
    """Texts × known terms: `scales` where a term is present, each row scaled to unit length."""
    found, owners = term_codes(tokens)
    columns = np.searchsorted(codes, found)
    known = np.append(codes, -1)[columns] == found
    ones = np.ones(known.sum(), np.float32)
    matrix = sparse.csr_array((ones, (owners[known], columns[known])), (len(tokens), len(codes)))
    matrix.data = scales[matrix.indices]
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix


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
