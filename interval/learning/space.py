"""The teacher's features: the leading components of each view of a text."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy import linalg

from interval.features.pool import Pool

T = TypeVar("T")

SAMPLE = 3_000  # teachers and selectors read this many texts, however large the pool
EMBEDDING_WIDTH, PROMPT_WIDTH = 192, 64
_KEPT = 12

_recent: dict[Hashable, Any] = {}


def of_sample(pool: Pool, key: Hashable, compute: Callable[[Pool], T]) -> T:
    """Something derived from the pool's sample. It is kept as the pool grows past the sample, so it
    must not refer to the pool."""
    sample = pool.head(SAMPLE)

    def digest() -> bytes:
        hashed = hashlib.blake2b(repr((sample.settings, list(sample.prompt_states))).encode())
        hashed.update(sample.embedding.tobytes() + sample.words.ids.tobytes())
        return hashed.digest()

    def recall() -> T:
        name = (sample.memo("digest", digest), key)
        value = _recent.pop(name) if name in _recent else compute(sample)
        _recent[name] = value
        for old in list(_recent)[:-_KEPT]:
            _recent.pop(old, None)
        return value

    return sample.memo(key, recall)


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; zero rows stay zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)


@dataclass(frozen=True, eq=False)
class View:
    """A projection of the embedding or, given a template's name, of the state at its blank."""

    template: str | None
    centre: np.ndarray
    basis: np.ndarray

    @classmethod
    def fit(cls, sample: Pool, template: str | None) -> "View":
        raw = _raw(sample, template).astype(np.float32)
        # The zero vector's share keeps a pool of one or two texts from centring itself away.
        centre = raw.sum(0) / (len(raw) + 0.01)
        rows = unit(raw - centre)
        width = min(PROMPT_WIDTH if template else EMBEDDING_WIDTH, *rows.shape)
        vectors = linalg.eigh(rows.T @ rows, driver="evd")[1]
        return cls(template, centre, np.ascontiguousarray(vectors[:, ::-1][:, :width]))

    def project(self, pool: Pool, docs: np.ndarray) -> np.ndarray:
        return unit((_raw(pool, self.template)[docs] - self.centre) @ self.basis)


def _raw(pool: Pool, template: str | None) -> np.ndarray:
    return pool.prompt_states[template] if template else pool.embedding


@dataclass(frozen=True, eq=False)
class Space:
    """All views side by side. The embedding comes first."""

    views: list[View]
    features: np.ndarray  # sample × width

    @classmethod
    def of(cls, pool: Pool, prompts: bool = True) -> "Space":
        def fit(sample: Pool) -> Space:
            views = [
                View.fit(sample, t) for t in [None, *(sample.prompt_states if prompts else ())]
            ]
            docs = np.arange(len(sample))
            return cls(views, np.hstack([view.project(sample, docs) for view in views]))

        return of_sample(pool, ("space", prompts), fit)

    @property
    def widths(self) -> list[int]:
        return [view.basis.shape[1] for view in self.views]

    def project(self, pool: Pool, docs: np.ndarray) -> np.ndarray:
        """The features of docs in any pool with the same settings."""
        return np.hstack([view.project(pool, docs) for view in self.views])

    def rows(self, pool: Pool, docs: np.ndarray) -> np.ndarray:
        """The features of docs in the pool that this space was made from."""
        beyond = docs >= len(self.features)
        rows = self.features[np.where(beyond, 0, docs)]
        if beyond.any():
            rows[beyond] = self.project(pool, docs[beyond])
        return rows
