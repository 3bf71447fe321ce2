"""Which features are computed for which texts, in what order, and loading them as a pool.

Every text gets its words and its embedding. The slow families are for the sample, and for other
texts only once a rule that reads them is to be matched there.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from interval import tuning
from interval.corpus.bag import Bag
from interval.features.chunks import Chunk, Chunked
from interval.features.encoder import Encoded
from interval.features.families import FOR_ALL, TOPIC, Block
from interval.features.pool import Pool
from interval.features.settings import Settings

_EARLY_TEXTS = 200  # enough to teach on while the words of all the others are split
_GROWTH = 1.5  # loading a pool costs time in its size, so a larger one is taken only in such steps
# Up to each of these docs, one family is finished before the next begins. So only one large model
# need be in memory at a time, and it is loaded only a few times.
_STAGES = (_EARLY_TEXTS, 700, 1_500)


class FeatureCache(Chunked):
    """The features of a list of texts, `without` some families. So that the first questions need
    not wait for it, a pool of the `first` texts lacks the topic family."""

    def __init__(
        self,
        folder: Path,
        texts: Sequence[str],
        settings: Settings,
        without: Sequence[str] = (),
        first: int = _EARLY_TEXTS,
    ) -> None:
        super().__init__(folder, texts, settings)
        slow = (name for name, family in self.families.items() if family.taught)
        self._slow = [name for name in slow if name not in (*FOR_ALL, TOPIC, *without)]
        self._first = first if TOPIC in self.families and TOPIC not in without else None
        self.loaded: Pool | None = None
        self.early: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # docs encoded out of turn
        self.details: dict[str, Bag] = {}  # slow families, as far as rules have needed them
        self.check_open: Callable[[], None] = lambda: None  # raises to end a long wait
        self.fetch: Callable[[list[int]], list[str]] = lambda docs: [texts[doc] for doc in docs]
        self._ready = 0  # chunks
        self._dense: dict[str, np.ndarray] = {}  # by family; each larger pool fills more rows
        self._described: tuple[object, Pool] | None = None
        self._loading = threading.Lock()

    def _with_topics(self, last: Chunk) -> list[Chunk]:
        """The chunks whose topic family is in a pool that ends with this one."""
        wanted = self._first is not None and last.start >= self._first
        return self.covering(min(last.stop, tuning.SAMPLE) * wanted)

    def _missing(self, chunk: Chunk) -> list[tuple[Chunk, str]]:
        """What a pool lacks to end with this chunk, if it has those before it."""
        needed = [(chunk, family) for family in FOR_ALL]
        if chunk.start < tuning.SAMPLE:
            needed += [(chunk, family) for family in self._slow]
            needed += [(each, TOPIC) for each in self._with_topics(chunk)]
        return [pair for pair in needed if not self.file(*pair).exists()]

    def wanted(self, docs: int | None = None, asked: Iterable[str] = ()) -> list[tuple[Chunk, str]]:
        """What the first so many docs lack, most urgent first: some to teach on, words to search,
        the others. The families that were `asked` for come last, and are for every text."""

        def urgency(pair: tuple[Chunk, str]) -> tuple[int, ...]:
            (chunk, family), edges = pair, sorted([*_STAGES, tuning.SAMPLE])
            stage = max(int(np.searchsorted(edges, chunk.start, "right")), family == TOPIC)
            # Each stage starts with the model that the one before it ended with.
            turn = (family == TOPIC) == (stage % 2 == 1)
            return (
                min(stage, 1) if family == "words" else stage,
                family != "words",
                turn,
                chunk.start,
            )

        needed = dict.fromkeys(chain(*map(self._missing, self.covering(docs or len(self.texts)))))
        more = [(c, f) for f in asked for c in self.chunks if not self.file(c, f).exists()]
        return list(dict.fromkeys([*sorted(needed, key=urgency), *more]))

    def computed(self, family: str) -> int:
        """How many texts, from the first on, have this family on disk."""
        lacking = (chunk.start for chunk in self.chunks if not self.file(chunk, family).exists())
        return next(lacking, len(self.texts))

    def indexed(self) -> int:
        """How many texts, from the first on, have all their features."""
        if len(self.loaded or ()) == len(self.texts):
            return len(self.texts)
        # Asked on every request, so it carries on from last time, unless the cache was deleted.
        at = self._ready if self._ready and not self._missing(self.chunks[self._ready - 1]) else 0
        while at < len(self.chunks) and not self._missing(self.chunks[at]):
            at += 1
        self._ready = at
        return self.chunks[at - 1].stop if at else 0

    def pool_size(self, at_least: int = 1) -> int:
        """The size of the pool that `pool` would return."""
        have, ready = len(self.loaded or ()), self.indexed()
        worth_it = have < at_least or ready >= min(have * _GROWTH, len(self.texts))
        return max(ready, have) if worth_it or have < tuning.SAMPLE <= ready else have

    def pool(self, at_least: int = 1) -> Pool:
        """The texts indexed so far. Any more that it takes to have that many are computed here."""
        with self._loading:
            size = max(self.pool_size(at_least), min(at_least, len(self.texts)))
            if self.loaded is None or len(self.loaded) < size:
                fresh = [c for c in self.covering(size) if len(self.loaded or ()) <= c.start]
                sampled = [chunk for chunk in fresh if chunk.start < tuning.SAMPLE]
                blocks = {family: self._extended(family, fresh) for family in FOR_ALL}
                blocks |= {family: self._extended(family, sampled) for family in self._slow}
                parts = [self.read(chunk, TOPIC).dense for chunk in self._with_topics(fresh[-1])]
                topics = np.vstack(parts) if parts else None  # type: ignore[arg-type]
                texts = self.texts[: fresh[-1].stop]
                self.loaded = Pool(texts, self.settings, blocks, self.encode, topics)
            return self.loaded

    def _extended(self, family: str, chunks: list[Chunk]) -> Block:
        """The loaded block with these chunks after it. Earlier pools share its array."""

        def bag(chunk: Chunk) -> Bag:
            if (block := self.read(chunk, family)).dense is not None:
                if family not in self._dense:  # pages that are not written to take no memory
                    self._dense[family] = np.empty((len(self.texts), block.dense.shape[1]), "f2")
                self._dense[family][chunk.start : chunk.stop] = block.dense
            return block.bag

        known = [self.loaded.blocks[family].bag] if self.loaded else []
        joined = Bag.joined(chain(known, map(bag, chunks)))
        return Block(joined, self._dense.get(family)).head(len(joined))

    def bare_pool(self) -> Pool:
        """The first chunk without any slow family, which is enough for a first question."""
        first = self.chunks[0]
        # Saving them is left to the indexer, which may be at them too.
        blocks = {family: self.read(first, family, keep=False) for family in FOR_ALL}
        return Pool(self.texts[: first.stop], self.settings, blocks, self.encode)

    def _blocks(
        self, docs: np.ndarray, family: str, progress: Callable[[int, int], None] | None = None
    ) -> Iterator[tuple[np.ndarray, Block]]:
        """Ascending docs with their block, a chunk at a time. What is missing is computed here."""
        for chunk in self.chunks:
            start, stop = docs.searchsorted([chunk.start, chunk.stop])
            if start < stop:
                self.check_open()
                own = docs[start:stop]
                yield own, self.read(chunk, family).take(own - chunk.start)
                if progress:
                    progress(int(stop), len(docs))

    def embeddings(
        self, docs: np.ndarray, progress: Callable[[int, int], None] | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Of ascending docs, some at a time, without waiting for any slow family."""
        blocks = self._blocks(docs, "embedding", progress)
        return ((some, np.asarray(block.dense)) for some, block in blocks)

    def embedded(
        self, docs: np.ndarray, progress: Callable[[int, int], None] | None = None
    ) -> Pool:
        """The same as a pool of their own, with their words."""
        words = Bag.joined(block.bag for _, block in self._blocks(docs, "words"))
        parts = [block for _, block in self._blocks(docs, "embedding", progress)]
        vectors = np.vstack([np.asarray(part.dense) for part in parts])
        blocks = {
            "words": Block(words),
            "embedding": Block(Bag.joined(p.bag for p in parts), vectors),
        }
        return Pool([self.texts[doc] for doc in docs], self.settings, blocks)

    def detail(self, family: str, docs: int) -> None:
        """Put a slow family of the first so many docs in `details`, computing what is missing."""
        known = [self.details[family]] if family in self.details else []
        if fresh := [chunk for chunk in self.covering(docs) if chunk.start >= sum(map(len, known))]:
            bags = (self.check_open() or self.read(chunk, family).bag for chunk in fresh)
            self.details = self.details | {family: Bag.joined(chain(known, bags))}

    def encode(self, docs: np.ndarray) -> Encoded:
        """Of docs that are not in the pool."""
        new = sorted(set(docs.tolist()) - self.early.keys())
        for batch in (new[at : at + _EARLY_TEXTS] for at in range(0, len(new), _EARLY_TEXTS)):
            self.check_open()
            block = self.families["embedding"].compute(self.fetch(batch))
            rows = zip(block.bag.rows(), np.asarray(block.dense), strict=True)
            self.early.update(zip(batch, rows, strict=True))
        pieces, vectors = zip(*(self.early[doc] for doc in docs.tolist()), strict=True)
        return Bag.of_ids(pieces), np.array(vectors)

    def descriptions(self, texts: list[str], like: Pool) -> Pool:
        """The features of the classes' descriptions, in the families that this pool has. Leaving
        out tags spares importing spaCy."""
        without = [name for name in self._slow if name == "tags" or name not in like.blocks]
        without += [TOPIC] * (like.topics is None)
        if self._described is None or self._described[0] != (texts, without):
            described = FeatureCache(self.folder, texts, self.settings, without, 0)
            self._described = (texts, without), described.pool(len(texts))
        return self._described[1]
