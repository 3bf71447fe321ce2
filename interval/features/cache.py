"""Computing features a chunk of texts at a time, and keeping them on disk.

Each chunk has one file per family of features. A file's name is a hash of the chunk's texts and of
all else that the family depends on, so a stale file is never read and a new template costs only its
own files. Files are written whole; a damaged or missing one is simply computed again.
"""

import hashlib
import json
import threading
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from interval import tuning
from interval.atomic import replacing
from interval.corpus.bag import Bag
from interval.features.encoder import READ_CHARACTERS, Encoded
from interval.features.families import TOPIC, Block, families
from interval.features.pool import Pool
from interval.features.settings import Settings

VERSION = 2  # raise it when what a family computes changes
# A chunk's work, in characters. The first is small so that the first question comes soon.
_FIRST_CHUNK, _LARGEST_CHUNK, _PER_TEXT = 12_000, 100_000, 40
_EARLY_TEXTS = 200  # enough to teach on while the words of all the others are split
_GROWTH = 1.5  # loading a pool costs time in its size, so a larger one is taken only in such steps


@dataclass(frozen=True)
class Chunk:
    start: int
    stop: int
    digest: str


def _digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()


class FeatureCache:
    """The features of a list of texts under given settings, `without` some families. So that the
    first question need not wait for it, a pool of the `first` texts lacks the topic family."""

    def __init__(
        self,
        folder: Path,
        texts: Sequence[str],
        settings: Settings,
        without: Sequence[str] = (),
        first: int = _EARLY_TEXTS,
    ) -> None:
        self.folder, self.texts, self.settings, self._first = folder, texts, settings, first
        self.families = {f.name: f for f in families(settings) if f.name not in without}
        self.loaded: Pool | None = None
        self.early: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # docs encoded out of turn
        self.check_open: Callable[[], None] = lambda: None  # raises to end a long wait
        self._keys = {n: _digest([VERSION, repr(f.inputs)]) for n, f in self.families.items()}
        self._ready = 0  # chunks
        self._dense: dict[str, np.ndarray] = {}  # by family; each larger pool fills more rows
        self._described: Pool | None = None
        self._loading = threading.Lock()

    @cached_property
    def chunks(self) -> list[Chunk]:
        texts, chunks, start = self.texts, [], 0
        work = np.cumsum([0, *(min(len(text), READ_CHARACTERS // 4) + _PER_TEXT for text in texts)])
        while start < len(texts):
            size = np.clip(work[start] // 2, _FIRST_CHUNK, _LARGEST_CHUNK)
            stop = min(max(int(np.searchsorted(work, work[start] + size)), start + 24), len(texts))
            chunks.append(Chunk(start, stop, _digest(list(texts[start:stop]))))
            start = stop
        return chunks

    def file(self, chunk: Chunk, family: str) -> Path:
        return self.folder / f"{chunk.digest}-{self._keys[family]}.npz"

    @cached_property
    def _whole(self) -> list[str]:
        """The families that every text gets."""
        return [family for family in self.families if family != TOPIC]

    def _with_topics(self, last: Chunk) -> list[Chunk]:
        """The chunks whose topic family is in a pool that ends with this one."""
        wanted = TOPIC in self.families and last.start >= self._first
        limit = min(last.stop, tuning.SAMPLE) * wanted
        return list(takewhile(lambda chunk: chunk.start < limit, self.chunks))

    def _missing(self, chunk: Chunk) -> list[tuple[Chunk, str]]:
        """What a pool lacks to end with this chunk, if it has those before it."""
        needed = [(chunk, family) for family in self._whole]
        if chunk.start < tuning.SAMPLE:
            needed += [(each, TOPIC) for each in self._with_topics(chunk)]
        return [pair for pair in needed if not self.file(*pair).exists()]

    def wanted(self) -> list[tuple[Chunk, str]]:
        """What is missing, most urgent first: a sample to teach on, words to search, the rest."""

        def urgency(pair: tuple[Chunk, str]) -> int:
            early = pair[0].start < _EARLY_TEXTS and pair[1] != TOPIC
            return 0 if early else 1 if pair[1] == "words" else 2

        return sorted(dict.fromkeys(chain(*map(self._missing, self.chunks))), key=urgency)

    def save(self, chunk: Chunk, family: str, block: Block) -> None:
        arrays = block.bag.to_arrays() | ({} if block.dense is None else {"dense": block.dense})
        with replacing(self.file(chunk, family)) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def read(self, chunk: Chunk, family: str) -> Block:
        try:
            with self.file(chunk, family).open("rb") as file, np.load(file) as saved:
                return Block(Bag.from_arrays(saved), saved.get("dense"))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            block = self.families[family].compute(self.texts[chunk.start : chunk.stop])
            self.save(chunk, family, block)
            return block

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
        return max(ready, have) if worth_it else have

    def pool(self, at_least: int = 1) -> Pool:
        """The texts indexed so far. Any more that it takes to have that many are computed here."""
        with self._loading:
            size = max(self.pool_size(at_least), min(at_least, len(self.texts)))
            if self.loaded is None or len(self.loaded) < size:
                fresh = [c for c in self.chunks if len(self.loaded or ()) <= c.start < size]
                blocks = {family: self._extended(family, fresh) for family in self._whole}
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

    def words(self) -> Bag:
        """The words of all the texts, which are ready long before their other features."""
        return Bag.joined(self.read(chunk, "words").bag for chunk in self.chunks)

    def encode(self, docs: np.ndarray) -> Encoded:
        """Of docs whose turn to be indexed has not come."""
        new = sorted(set(docs.tolist()) - self.early.keys())
        for batch in (new[at : at + _EARLY_TEXTS] for at in range(0, len(new), _EARLY_TEXTS)):
            self.check_open()
            block = self.families["embedding"].compute([self.texts[doc] for doc in batch])
            rows = zip(block.bag.rows(), np.asarray(block.dense), strict=True)
            self.early.update(zip(batch, rows, strict=True))
        pieces, vectors = zip(*(self.early[doc] for doc in docs.tolist()), strict=True)
        return Bag.of_ids(pieces), np.array(vectors)

    def descriptions(self, texts: list[str], topics: bool) -> Pool:
        """The features of the classes' descriptions. Leaving out tags spares importing spaCy."""
        described = self._described
        if described is None or described.texts != texts or (topics and described.topics is None):
            without = ["tags"] if topics else ["tags", TOPIC]
            described = FeatureCache(self.folder, texts, self.settings, without, 0).pool(len(texts))
            self._described = described
        return described
