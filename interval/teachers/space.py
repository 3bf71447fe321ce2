"""The teacher's features: the leading components of each view of a text."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache, cached
from scipy import linalg

from interval import tuning
from interval.features.pool import Pool
from interval.features.terms import term_matrix, vocabulary

T = TypeVar("T")

_KEPT = 12  # results of `of_sample`: all those of two projects

_recent: Any = LRUCache(_KEPT)
_RECALLING = threading.Lock()


def of_sample(pool: Pool, key: Hashable, compute: Callable[[Pool], T]) -> T:
    """Something derived from the pool's sample. It is kept as the pool grows past the sample, so it
    must not refer to the pool."""
    sample = pool.head(tuning.SAMPLE)

    def digest() -> bytes:
        hashed = hashlib.blake2b(repr((sample.settings, list(sample.prompt_states))).encode())
        hashed.update(sample.embedding.tobytes() + sample.words.ids.tobytes())
        return hashed.digest()

    @cached(_recent, lambda: (sample.memo("digest", digest), key), _RECALLING)
    def recall() -> T:
        return compute(sample)

    return sample.memo(key, recall)


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; zero rows stay zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)


View = Callable[[Pool, np.ndarray], np.ndarray]  # some docs' coordinates, each of length 1


def _axes(scatter: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues with their vectors, leaving out those that are only rounding."""
    values, vectors = linalg.eigh(scatter, driver="evd")
    kept = np.flatnonzero(values > 1e-5 * values.max(initial=0))[::-1][:width]
    return values[kept], vectors[:, kept]


def _dense_view(sample: Pool, template: str | None) -> View:
    """Of the embedding or, given a template's name, of the state at its blank."""

    def raw(pool: Pool) -> np.ndarray:
        return pool.prompt_states[template] if template else pool.embedding

    # The zero vector's share keeps a pool of one or two texts from centring itself away.
    centre = raw(sample).sum(0, np.float32) / (len(sample) + 0.01)
    rows = unit(raw(sample) - centre)
    spread, axes = _axes(rows.T @ rows, tuning.PROMPT_WIDTH if template else tuning.EMBEDDING_WIDTH)
    basis = axes * spread**tuning.LEANING

    def view(pool: Pool, docs: np.ndarray) -> np.ndarray:
        if not template:
            return unit((pool.encoded(docs)[1] - centre) @ basis)
        # A text that is not indexed has no state yet, and counts as an average one.
        indexed = docs < len(pool)
        return unit((raw(pool)[docs * indexed] - centre) @ basis) * indexed[:, None]

    return view


def _term_view(sample: Pool) -> View:
    """Of the tokens and token pairs, by a randomised SVD (Halko, Martinsson and Tropp 2011)."""
    codes, scales = vocabulary(sample.pieces, 20_000)
    terms = term_matrix(sample.pieces, codes, scales)
    centre = terms.sum(0) / np.float32(len(sample) + 0.01)
    basis = np.random.default_rng(0).standard_normal((len(codes), tuning.TERM_WIDTH), np.float32)
    for _ in range(2):
        rows = linalg.qr(terms @ basis - centre @ basis, mode="economic")[0]
        basis = terms.T @ rows - np.outer(centre, rows.sum(0))
    spread, axes = _axes(basis.T @ basis, tuning.TERM_WIDTH)
    basis = basis @ (axes / np.sqrt(spread))
    offset = centre @ basis

    def view(pool: Pool, docs: np.ndarray) -> np.ndarray:
        return unit(term_matrix(pool.encoded(docs)[0], codes, scales) @ basis - offset)

    return view


@dataclass(frozen=True, eq=False)
class Space:
    """The views side by side: the embedding, the terms, and then each template."""

    views: list[View]
    widths: list[int]
    features: np.ndarray  # sample × all widths; each row has length 1
    _inverses: dict[float, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, pool: Pool) -> "Space":
        def fit(sample: Pool) -> Space:
            views = [_dense_view(sample, None), _term_view(sample)]
            views += [_dense_view(sample, template) for template in sample.prompt_states]
            parts = [view(sample, np.arange(len(sample))) for view in views]
            return cls(views, [part.shape[1] for part in parts], _joined(parts))

        return of_sample(pool, "space", fit)

    def project(self, pool: Pool, docs: np.ndarray) -> np.ndarray:
        """The features of docs in any pool with the same settings."""
        return _joined([view(pool, docs) for view in self.views])

    def rows(self, pool: Pool, docs: np.ndarray) -> np.ndarray:
        """The features of docs in the pool that this space was made from."""
        beyond = docs >= len(self.features)
        rows = self.features[np.where(beyond, 0, docs)]
        if beyond.any():
            rows[beyond] = self.project(pool, docs[beyond])
        return rows

    @cached_property
    def _scatter(self) -> np.ndarray:
        return self.features.T @ self.features

    def regress(self, targets: np.ndarray, ridge: float) -> np.ndarray:
        """The weights of a ridge regression of the sample's targets, less their mean."""
        if ridge not in self._inverses:
            identity = np.eye(len(self._scatter), dtype=np.float32)
            self._inverses[ridge] = np.linalg.inv(self._scatter + ridge * identity)
        return self._inverses[ridge] @ (self.features.T @ (targets - targets.mean(0)))

    def spread(self, weights: np.ndarray) -> np.ndarray:
        """For each column of weights, the root mean square of its scores over the sample."""
        squares = ((self._scatter @ weights) * weights).sum(0)
        return np.sqrt(np.abs(squares) / len(self.features) + 1e-12)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    templates = len(parts) - 2
    shares = [1, tuning.TERM_SHARE, *(tuning.PROMPT_SHARE / templates for _ in range(templates))]
    return np.hstack([(s / sum(shares)) ** 0.5 * p for s, p in zip(shares, parts, strict=True)])
