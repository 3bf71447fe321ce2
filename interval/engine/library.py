"""A project's texts with their settings and features, as of one revision."""

import threading
from functools import cached_property
from pathlib import Path

import numpy as np

from interval.engine.classes import Classes
from interval.features.bag import Bag
from interval.features.index import Index
from interval.features.pool import Corpus, Pool
from interval.features.settings import Settings
from interval.store import Store
from interval.store.docs import Docs

GROWTH = 1.5  # loading a pool costs time in its size, so a larger one is taken only in such steps


class _Cached(Corpus):
    """All of a library's texts, with their words from its cache."""

    def __init__(self, library: "Library") -> None:
        super().__init__(library.docs.texts)
        self._library = library

    @cached_property
    def words(self) -> Bag:
        return self._library.index.words()


class Library:
    def __init__(self, store: Store, revision: int) -> None:
        self.revision = revision  # raised when texts are added or the settings change
        self.folder: Path = store.file.parent / "cache" / "features"
        self.settings = Settings.from_json(store.get("settings"))
        self.docs = Docs.load(store)
        self.corpus: Corpus = _Cached(self)
        self.loaded: Pool | None = None
        self._described: Pool | None = None
        self._loading = threading.Lock()

    def __len__(self) -> int:
        return len(self.docs.texts)

    @cached_property
    def index(self) -> Index:
        return Index(self.folder, self.docs.texts, self.settings)

    @property
    def complete(self) -> bool:
        return self.loaded is not None and len(self.loaded) == len(self)

    def indexed(self) -> int:
        """How many docs have their features."""
        return len(self) if self.complete else self.index.ready()

    def next_size(self, at_least: int = 1) -> int:
        """The size of the pool that `pool` would return."""
        have, ready = len(self.loaded or ()), self.indexed()
        worth_it = have < at_least or ready >= min(have * GROWTH, len(self))
        return max(ready, have) if worth_it else have

    def pool(self, at_least: int = 1) -> Pool:
        """The features computed so far."""
        with self._loading:
            size = max(self.next_size(at_least), self.index.chunks[0].stop)
            if self.loaded is None or len(self.loaded) < size:
                self.loaded = self.index.load(size)
            return self.loaded

    def descriptions(self, classes: Classes) -> Pool:
        """The features of the classes' descriptions."""
        texts, described = [each.in_words for each in classes.all], self._described
        if described is None or described.texts != texts:
            described = Index(self.folder, texts, self.settings, tagged=False).load()
            self._described = described
        return described

    def coverage(self, docs: np.ndarray, among: int) -> int:
        """How many rows these matches stand for, if they were sought among the first docs only."""
        return round(int(self.docs.repeats[docs].sum()) * len(self) / among)
