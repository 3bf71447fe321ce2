"""Texts with their features, in memory."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from interval.features.bag import Bag
from interval.features.encoder import Encoder, load_encoder
from interval.features.settings import Settings
from interval.features.text import words

T = TypeVar("T")
_MEMO_LOCK = threading.Lock()


@dataclass(eq=False)
class Corpus:
    """Texts with the features that need no model. A text's position here is its `doc` number."""

    texts: Sequence[str]
    # Bounded, since every draft of a rule leaves its matches here.
    _memo: Any = field(default_factory=lambda: LRUCache(8192), init=False, repr=False)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def words(self) -> Bag:
        return Bag.of_names(map(words, self.texts))

    def has_memo(self, key: Hashable) -> bool:
        return key in self._memo

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something derived from these texts alone, computed once."""
        with _MEMO_LOCK:
            if key in self._memo:
                return self._memo[key]
        value = compute()
        with _MEMO_LOCK:
            return self._memo.setdefault(key, value)


@dataclass(eq=False, repr=False)
class Pool(Corpus):
    """The distinct texts indexed so far. They are in shuffled order, so any head is a sample."""

    settings: Settings
    words: Bag = field(default=None)  # type: ignore[assignment]
    embedding: np.ndarray = field(kw_only=True)  # texts × width, float16, unit length
    pieces: Bag = field(kw_only=True)  # the encoder's token ids
    tags: Bag = field(kw_only=True)  # "entity:MONEY", "pos:NUM"
    tag_spans: np.ndarray = field(kw_only=True)  # start and end for each of tags.ids
    prompt_words: dict[str, Bag] = field(kw_only=True)  # by template; best word first
    prompt_states: dict[str, np.ndarray] = field(kw_only=True)  # by template; float16

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.settings.encoder)

    def head(self, size: int) -> "Pool":
        """The first `size` texts, sharing this pool's arrays."""
        if size >= len(self):
            return self
        return self.memo(
            ("head", size),
            lambda: Pool(
                self.texts[:size],
                self.settings,
                self.words.head(size),
                embedding=self.embedding[:size],
                pieces=self.pieces.head(size),
                tags=self.tags.head(size),
                tag_spans=self.tag_spans,
                prompt_words={name: bag.head(size) for name, bag in self.prompt_words.items()},
                prompt_states={name: state[:size] for name, state in self.prompt_states.items()},
            ),
        )

    def similarity(self, vector: np.ndarray) -> np.ndarray:
        """Each text's cosine with `vector`, after the direction that all texts share is removed."""

        def centred() -> tuple[np.ndarray, np.ndarray]:
            # The zero vector's share keeps a pool of one or two texts from centring itself away.
            sample = self.embedding[:1024].astype(np.float32)
            centre = sample.sum(0) / (len(sample) + 0.01)
            rows = self.embedding - centre
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
            return centre, rows

        centre, rows = self.memo("centred", centred)
        return rows @ ((vector - centre) / np.linalg.norm(vector - centre))
