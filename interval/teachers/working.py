"""The working set: the texts that the default teacher reads, and that questions come from."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache, cached
from scipy import sparse

from interval import tuning
from interval.features.pool import Pool

T = TypeVar("T")

_KEPT = 16  # results of `of_sample`: all those of two projects
_RULES_KEPT = 4_096

_recent: Any = LRUCache(_KEPT)
_RECALLING = threading.Lock()


def of_sample(pool: Pool, key: Hashable, compute: Callable[[Pool], T]) -> T:
    """Something derived from the pool's sample. It is kept as the pool grows past the sample, so it
    must not refer to the pool."""
    sample = pool.head(tuning.SAMPLE)

    def digest() -> bytes:
        inputs = sample.settings, list(sample.blocks), sample.topics is None
        hashed = hashlib.blake2b(repr(inputs).encode())
        hashed.update(sample.embedding.tobytes() + sample.words.ids.tobytes())
        return hashed.digest()

    @cached(_recent, lambda: (sample.memo("digest", digest), key), _RECALLING)
    def recall() -> T:
        return compute(sample)

    return sample.memo(key, recall)


class WorkingSet:
    """The pool's sample, and then the docs `drawn` from the rest. A doc's place is its position in
    `docs`, which in the sample is its own number."""

    def __init__(self, pool: Pool, drawn: Sequence[int] | np.ndarray = ()) -> None:
        self.sample = min(len(pool), tuning.SAMPLE)
        self.docs = np.union1d(np.arange(self.sample), np.array(drawn, int))
        self.drawn = self.docs[self.sample :]
        self.texts = pool.take(self.docs) if len(self.drawn) else pool.head(self.sample)
        self._within: Any = LRUCache(_RULES_KEPT)

    def __len__(self) -> int:
        return len(self.docs)

    def places(self, docs: np.ndarray) -> np.ndarray:
        """Each doc's place, or -1."""
        at = self.docs.searchsorted(docs).clip(max=len(self) - 1)
        return np.where(self.docs[at] == docs, at, -1)

    def within(self, docs: np.ndarray) -> np.ndarray:
        """The places of those of these ascending docs that have one. Every rule's matches are asked
        for at every turn, so the answers are kept."""
        if not len(self.drawn):
            return docs[: docs.searchsorted(self.sample)]
        with _RECALLING:
            kept = self._within.get(id(docs))
        if kept is None:
            kept = docs, self._places_among(docs)  # holding `docs` keeps its id from being reused
            with _RECALLING:
                self._within[id(docs)] = kept
        return kept[1]

    def _places_among(self, docs: np.ndarray) -> np.ndarray:
        split = docs.searchsorted(self.sample)
        if split == len(docs):
            return docs[:split]
        rest = docs[split:]
        found = rest[rest.searchsorted(self.drawn).clip(max=len(rest) - 1)] == self.drawn
        return np.append(docs[:split], self.sample + np.flatnonzero(found))

    def coverage(self, matches: Sequence[np.ndarray]) -> sparse.csr_array:
        return coverage(list(map(self.within, matches)), len(self))

    def derived(self, key: Hashable, compute: Callable[[Pool], T]) -> T:
        """Something computed once from `texts`."""
        if len(self.drawn):
            return self.texts.memo(key, lambda: compute(self.texts))
        return of_sample(self.texts, key, compute)


def coverage(matches: Sequence[np.ndarray], size: int) -> sparse.csr_array:
    """Rules × the first `size` docs, with a 1 where the rule matches."""
    kept = [docs[: docs.searchsorted(size)] for docs in matches]
    docs = np.concatenate([np.zeros(0, np.int32), *kept])
    starts = np.cumsum([0, *map(len, kept)])
    return sparse.csr_array((np.ones(len(docs), np.float32), docs, starts), (len(kept), size))
