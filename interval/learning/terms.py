"""Choosing the tokens and token pairs that a model gives weights to."""

import numpy as np

from interval.features.bag import Bag
from interval.learning.student import term_codes


def vocabulary(tokens: Bag, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The commonest terms, and their inverse document frequencies."""
    codes, owners = term_codes(tokens)
    pairs = np.sort(codes * len(tokens) + owners)
    codes, counts = np.unique(
        pairs[np.diff(pairs, prepend=-1) > 0] // len(tokens), return_counts=True
    )
    # In a small pool a term seen once may be all that marks a class.
    known = np.flatnonzero(counts >= (2 if len(tokens) > 200 else 1))
    known = np.sort(known[np.argsort(-counts[known], kind="stable")[:most]])
    return codes[known], (1 + np.log((1 + len(tokens)) / (1 + counts[known]))).astype(np.float32)
