"""Terms: the tokens and token pairs that a model gives weights to."""

import numpy as np
from scipy import sparse

from interval.corpus.bag import Bag

PAIR_STRIDE = 1 << 20  # above any vocabulary's size, so a pair's code never equals a token's
_SCATTER = 0x9E3779B97F4A7C1  # a large odd multiplier, which spreads codes over a hash table


def term_codes(tokens: Bag) -> tuple[np.ndarray, np.ndarray]:
    """A number for each token and each pair of neighbours, and the text that it occurs in."""
    ids, owners = tokens.ids.astype(np.int64), tokens.owners
    paired = owners[:-1] == owners[1:]
    pairs = (ids[:-1][paired] + 1) * PAIR_STRIDE + ids[1:][paired]
    return np.concatenate([ids, pairs]), np.concatenate([owners, owners[1:][paired]])


def _look_up(codes: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each found code is among `codes`, and whether it is there at all. A hash table settles
    most, several times faster than the binary search that settles those that share a slot."""
    size, listed = 8 << len(codes).bit_length(), np.append(codes, -1)
    table = np.full(size, len(codes), np.int32)
    table[codes * _SCATTER >> 20 & size - 1] = np.arange(len(codes))
    columns = table[found * _SCATTER >> 20 & size - 1]
    known = listed[columns] == found
    shared = np.flatnonzero(~known & (columns < len(codes)))
    columns[shared] = np.searchsorted(codes, found[shared])
    known[shared] = listed[columns[shared]] == found[shared]
    return columns, known


def term_matrix(tokens: Bag, codes: np.ndarray, scales: np.ndarray) -> sparse.csr_array:
    """Texts × known terms: `scales` where a term is present, each row scaled to unit length."""
    found, owners = term_codes(tokens)
    columns, known = _look_up(codes, found)
    cells = np.sort((owners.astype(np.int64) << 32 | columns)[known])
    cells = cells[np.diff(cells, prepend=-1) > 0]  # a term counts once in a text
    rows, columns = cells >> 32, cells.astype(np.int32)
    values = scales[columns]
    values /= np.sqrt(np.bincount(rows, values * values)).astype(np.float32)[rows]
    starts = rows.searchsorted(np.arange(len(tokens) + 1)).astype(np.int32)
    return sparse.csr_array((values, columns, starts), (len(tokens), len(codes)))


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
